# What adds steps to a job: Go, a baseline, artifacts and shards.
on:
  push: {tags: ['v*']}
  pull_request:
  workflow_call:
jobs:
  test:
    project: go
    shards: 2
    matrix: {toolchain: go-1.26}
    artifacts: {programs: $SPECC_BUILD/*}
  speed:
    project: cmake
    steps:
      - build
      - bench: {run: $SPECC_BUILD/t, baseline: base, gate: 5%}
