on: [push, pull_request]
jobs:
  test:
    project: cmake
    matrix:
      toolchain: [gcc, clang]
      sanitizer: [asan+ubsan, tsan]
