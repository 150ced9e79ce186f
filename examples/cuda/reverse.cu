#include "check.h"

constexpr int count = 32;

__global__ void reverse(int *values) {
  __shared__ volatile int copy[count];
  copy[threadIdx.x] = threadIdx.x;
  // The planted bug: no __syncthreads() stands here. One warp mostly runs in
  // step, so the test does not notice.
  values[threadIdx.x] = copy[count - 1 - threadIdx.x];
}

int main() {
  int *values, first;
  check(cudaMalloc(&values, count * sizeof(int)));
  reverse<<<1, count>>>(values);
  check(cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost));
  check(cudaFree(values));
  return first == count - 1 ? 0 : 1;
}
