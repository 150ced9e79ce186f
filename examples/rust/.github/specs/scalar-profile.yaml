# How much faster than plain code is AVX2, and why?
name: Scalar baseline
on: [workflow_dispatch, pull_request] # specc: ignore specs-in-subfolder
targets:
  avx2: {like: ubuntu-24.04, cpu: avx2}
jobs:
  matmul:
    matrix: {target: avx2, toolchain: rust}
    project: cargo
    steps:
      - build: {args: [--examples]}
      - bench:
          run: &matmul $SPECC_BUILD/examples/matmul ${{ sweep.impl }} ${{ sweep.size }}
          sweep: &points
            impl: [scalar, avx2]
            size: {from: 64, to: 512, factor: 2}
          reference: {impl: scalar}
      - profile: {run: *matmul, sweep: *points, tools: [counters, syscalls]}
