on: workflow_dispatch
jobs:
  test:
    project: cmake
    coverage: {include: src/**, exclude: [src/gen/**], min: 80, min-patch: 92.5%}
    steps:
      - build
      - build: {targets: [a], args: --examples}
      - test:
      - {test: {filter: a, exclude: b, labels: [c], exclude-labels: d, args: [-V], suite: unit}, retry: 2, timeout-minutes: 5}
      - {test: {run: ./t, format: tap}, shell: bash, working-directory: t}
      - bench:
          run: ./b ${{ sweep.size }}
          format: google
          sweep: {impl: [a, b], size: {from: 1, to: 8, factor: 2}}
          warmup: 0
          samples: 10
          trials: 2
          baseline: base
          reference: {impl: a}
          gate: {each: 3%, geomean: 2}
          metric: cpu
          budget: 1m30s
      - profile: {run: ./b, tools: [counters, stacks], events: cycles, samples: 5, baseline: ''}
