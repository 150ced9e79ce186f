# What the loader refuses causes no second error in a later stage.
on: push
toolchains:
  mine: gcc #! bad-value
targets:
  big: [self-hosted] #! bad-value
jobs:
  definitions:
    project: cmake
    matrix: {toolchain: mine, target: big}
  axis:
    project: cmake
    matrix:
      std: [] #! bad-value
      exclude: [{std: 17}]
    path: ${{ matrix.std }}
  sweep:
    project: bazel #! bad-value
    steps:
      - build
      - bench:
          run: ./b ${{ sweep.n }}
          sweep: {n: {from: 1}} #! missing-key
          reference: {n: 1}
