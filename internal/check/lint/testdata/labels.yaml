on: pull_request
jobs:
  test:
    project: make
    checkout: {ref: "${{ github.event.pull_request.head.sha }}"}
    matrix: {target: [xcode-27, xcode-27-xlarge]}
  plain: {runs-on: xcode-27, steps: [{run: make}]}
