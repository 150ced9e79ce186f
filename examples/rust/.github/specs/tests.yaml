name: Tests
on: [push, pull_request] # specc: ignore specs-in-subfolder
jobs:
  test:
    project: cargo
    matrix:
      include:
        - {toolchain: rust}
        - {toolchain: rust-nightly, sanitizer: asan}
