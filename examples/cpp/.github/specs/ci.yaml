on: [push, pull_request] # specc: ignore specs-in-subfolder
jobs:
  sanitizers:
    project: cmake
    matrix:
      toolchain: [gcc, clang]
      sanitizer: [asan+ubsan, tsan]

  # The wire format must not depend on the machine's byte order; s390x is big-endian.
  portability:
    project: cmake
    matrix:
      target: [qemu-aarch64, qemu-s390x, macos-15, windows-2025]

  coverage:
    project: cmake
    coverage: {include: src/**, min: 90}
