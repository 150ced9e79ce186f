# Each .cu file has a planted bug that its test does not notice. So the cell
# without a sanitizer is green, and each of the four tools finds one bug.
on: [push, pull_request] # specc: ignore specs-in-subfolder
targets:
  h100:
    runs-on: [self-hosted, h100]
    gpu: {vendor: nvidia, arch: sm_90}
    container: nvidia/cuda:12.6.3-devel-ubuntu24.04
jobs:
  # Any machine can compile the kernels.
  compile:
    project:
      system: cmake
      defines: {CMAKE_CUDA_ARCHITECTURES: 90}
    matrix: {toolchain: cuda}
    steps: [build]

  device:
    project: cmake
    matrix:
      target: h100
      toolchain: cuda
      sanitizer: [none, cuda-memcheck, cuda-racecheck, cuda-initcheck, cuda-synccheck]
