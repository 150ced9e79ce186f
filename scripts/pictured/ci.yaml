on: push
jobs:
  test:
    project: cmake
    matrix:
      toolchain: [gcc, clang]
      sanitizer: [asan, ubsan, tsan]
  coverage:
    project: cmake
    coverage: {include: words.c, min: 90}
