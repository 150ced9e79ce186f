nmae: x #! unknown-key: did you mean "name"?
future: 1 #! unknown-key: warning
on:
  push:
  branches: [main] #! unknown-key: belongs under "push"
  pull-request: #! unknown-key: "pull_request"
  issues: {types: [opend, frobnicated]} #! bad-value: "opened" #! unknown-value: warning
  schedule:
    cron: 0 0 * * * #! bad-value: start each item with a dash
jobs:
  misplaced:
    project: cmake
    sanitizer: asan #! unknown-key: belongs under "matrix"
    env: {A: 1}
    env: {B: 2} #! duplicate-key: ci.yaml:14:5
  misspelt-project-is-still-managed:
    projet: cmake #! unknown-key: "project"
  own-keys:
    project: {dir: src} #! missing-key: "system"
  closed:
    project: cmake
    coverage: {minimum: 80} #! unknown-key: error: unknown key "minimum" in "coverage"; it takes include, exclude, min, min-patch, min-branch, max-drop or tests
    sanitize: {supressions: x} #! unknown-key: "suppressions"
    filesystems: {my disk: {size: 1G}} #! bad-name: my disk #! missing-key: "type"
  axes:
    project: cmake
    matrix:
      sanitizers: [asan] #! unknown-key: "sanitizer"
      targets: [all, check]
    steps: [{build: {targets: '${{ matrix.targets }}'}}]
  two-matrices:
    project: cmake
    strategy: {matrix: {std: [17]}} #! conflicting-keys: strategy.matrix
  call:
    uses: a/b/.github/workflows/c.yml@v1
    runs-on: x #! conflicting-keys: beside "uses"
  no-machine: #! missing-key: "runs-on"
    steps: [{run: a}]
  no-steps: #! no-steps: warning
    runs-on: x
  1st: {uses: a/b/c.yml@v1} #! bad-name: job id
