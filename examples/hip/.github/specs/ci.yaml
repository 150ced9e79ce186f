on: [push, pull_request] # specc: ignore specs-in-subfolder
targets:
  mi300:
    runs-on: [self-hosted, mi300]
    gpu: {vendor: amd, arch: gfx942}
    container: rocm/dev-ubuntu-24.04:6.4-complete
jobs:
  # Any machine can compile the kernel, and test the host's code.
  host:
    project:
      system: cmake
      defines: {AMDGPU_TARGETS: gfx90a}
    matrix: {toolchain: rocm}
    steps:
      - build
      - test: {exclude-labels: gpu}

  # The cell fails unless the machine has the GPU that its target declares.
  device:
    project: cmake
    matrix:
      target: mi300
      toolchain: rocm
      sanitizer: [none, asan]
