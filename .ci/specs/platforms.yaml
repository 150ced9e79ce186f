# Each of the other platforms serves one cell: Arm one that pairwise leaves out, and macOS one that forks do not get.
on:
  push:
  merge_group:
  pull_request: {paths: ['*.c']}
report: {required: true}
targets:
  own: {runs-on: [self-hosted, macos, arm64]}
jobs:
  test:
    combine: {pull_request: pairwise}
    runs-on: ${{ matrix.a == 1 && matrix.b == 1 && matrix.c == 0 && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    matrix: {a: [0, 1], b: [0, 1], c: [0, 1]}
    steps:
      - test: {run: test -f t.c}
  mac:
    matrix: {target: own}
    steps:
      - test: {run: test -f t.c}
