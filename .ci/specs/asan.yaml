on: [push, pull_request, merge_group]
jobs:
  test:
    project: cmake
    matrix: {sanitizer: asan}
