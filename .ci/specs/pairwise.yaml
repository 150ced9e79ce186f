on: [push, pull_request]
jobs:
  test:
    combine: {pull_request: pairwise}
    matrix: {a: [0, 1], b: [0, 1], c: [0, 1]}
    steps:
      - test: {suite: 'suite-${{ matrix.a }}${{ matrix.b }}${{ matrix.c }}', run: test -f t.c}
