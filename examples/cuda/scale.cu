#include <vector>

#include "check.h"

constexpr int block_size = 256;

__global__ void scale(const float *in, float *out, float factor, int count) {
  int i = blockIdx.x * block_size + threadIdx.x;
  if (i < count)
    out[i] = factor * in[i];
  // The planted bug: a terminator, for which `out` has no room. cudaMalloc
  // rounds sizes up, so the write harms nothing that the test can see.
  if (i == 0)
    out[count] = 0;
}

int main() {
  const int count = 1000;
  const std::size_t bytes = count * sizeof(float);
  std::vector<float> values(count, 2);
  float *in, *out;
  check(cudaMalloc(&in, bytes));
  check(cudaMalloc(&out, bytes));
  check(cudaMemcpy(in, values.data(), bytes, cudaMemcpyHostToDevice));
  scale<<<(count + block_size - 1) / block_size, block_size>>>(in, out, 3, count);
  check(cudaGetLastError());
  check(cudaMemcpy(values.data(), out, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(in));
  check(cudaFree(out));
  return values == std::vector<float>(count, 6) ? 0 : 1;
}
