on: [push, pull_request]
report: {history: true}
jobs:
  speed:
    steps:
      - bench: {run: sh bench.sh, format: go, baseline: base, gate: 10%}
