# Baselines that a shallow clone does not have.
on: [push, pull_request]
jobs:
  speed:
    steps:
      - {name: tag, bench: {run: cat cost, format: go, samples: 1, baseline: {tag: 'v*'}}}
      - {name: id, bench: {run: cat cost, format: go, samples: 1, baseline: 'abcdef0'}}
      - {name: ancestor, bench: {run: cat cost, format: go, samples: 1, baseline: HEAD~2}}
      - {name: untagged, bench: {run: cat cost, format: go, samples: 1, baseline: {tag: 'none*'}, gate: 5%}}
      - {name: itself, bench: {run: cat cost, format: go, samples: 1, baseline: HEAD}}
