on: [push, pull_request] # specc: ignore specs-in-subfolder
jobs:
  race:
    project: go
    matrix: {toolchain: go, sanitizer: race}
    coverage: {min: 90}

  # Compares with the pull request's base, on one machine.
  speed:
    if: github.event_name == 'pull_request'
    project: go
    steps:
      - build
      - bench:
          run: go test -run '^$' -bench . -benchtime 20ms
          format: go
          baseline: base
          gate: 5%
          budget: 2m
