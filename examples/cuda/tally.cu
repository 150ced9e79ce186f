#include "check.h"

__global__ void tally(int *total) {
  // The planted bug: nothing has set the total to 0. New device memory mostly is.
  *total += 7;
}

int main() {
  int *total, result;
  check(cudaMalloc(&total, sizeof(int)));
  tally<<<1, 1>>>(total);
  check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  check(cudaFree(total));
  return result == 7 ? 0 : 1;
}
