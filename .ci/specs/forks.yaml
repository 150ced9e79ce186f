on: pull_request
targets:
  own: {runs-on: [self-hosted, linux, x64]}
jobs:
  some:
    matrix: {target: [ubuntu-24.04, own]}
    steps:
      - test: {run: test -f t.c}
  none:
    matrix: {target: own}
    steps:
      - test: {run: test -f t.c}
