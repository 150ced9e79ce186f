on: [push, pull_request]
report: {comment: true}
jobs:
  mixed:
    project: cmake
    matrix:
      target: [ubuntu-24.04, macos-15, windows-2025]
  alone:
    project: cmake
    matrix: {target: windows-2025, toolchain: msvc, sanitizer: [none, asan]}
