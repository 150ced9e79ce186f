#include "check.h"

constexpr int voters = 16;

__global__ void vote(int *votes, unsigned mask) {
  // The planted bug: <= lets in one thread that the mask leaves out.
  if (threadIdx.x <= voters) {
    votes[threadIdx.x] = 1;
    __syncwarp(mask);
  }
}

int main() {
  int *votes, first;
  check(cudaMalloc(&votes, 32 * sizeof(int)));
  vote<<<1, 32>>>(votes, (1u << voters) - 1);
  check(cudaMemcpy(&first, votes, sizeof first, cudaMemcpyDeviceToHost));
  check(cudaFree(votes));
  return first == 1 ? 0 : 1;
}
