# yaml-language-server: $schema=../../.specc/schema.json
name: CI
on:
  push: {branches: [main]}
  pull_request:
report: {comment: true}

jobs:
  test:
    project: go
    # The tests name Debian 12's compilers, use rustup, and mount filesystems.
    container: {image: 'rust:1-bookworm', options: --privileged}
    setup:
      - run: scripts/install-test-tools
    coverage: ${{ matrix.coverage }}
    matrix:
      include:
        - {id: race, toolchain: go-1.26, sanitizer: tsan}
        - {id: coverage, toolchain: go-1.26, coverage: {min: 70}}
    steps:
      - test: {args: -timeout 45m}

  speed:
    project: go
    matrix: {toolchain: go-1.26}
    steps:
      - build: {run: go test -c -o "$SPECC_BUILD/pipeline.test" ./internal/repo/pipeline}
      - bench:
          run: $SPECC_BUILD/pipeline.test -test.run '^$' -test.bench Render -test.benchtime 20x
          format: go
          baseline: base
          gate: 5%
