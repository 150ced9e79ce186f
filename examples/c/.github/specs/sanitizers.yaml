# Builds with make and runs the tests, once under each sanitizer.
on: [push, pull_request] # specc: ignore specs-in-subfolder
jobs:
  test:
    project: make
    matrix:
      toolchain: gcc
      sanitizer: [asan+ubsan, tsan]
    steps:
      - build
      - test: {run: $SPECC_BUILD/ring_test, format: tap}
