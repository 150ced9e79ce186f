on: push
jobs:
  systems:
    project:
      system: ${{ matrix.system }}
      type: ${{ matrix.type }}
    matrix:
      system: [cmake, cargo]
      type: [debug, release]
    steps:
      - test: {filter: ring}
        retry: 3
  settings:
    project: {system: meson, defines: {name: two words}}
    matrix: {sanitizer: asan}
    coverage: {min: 80, exclude: [vendor/**, 'a,b']}
    sanitize:
      instrument: false
      expect:
        - {kind: heap-buffer-overflow, file: t.c}
        - {program: crasher}
    steps:
      - build
      - build: {targets: extra}
      - test: {run: 'print("1..1\nok")', format: tap}
        shell: python
      - run: ./no-settings
  speed:
    project: make
    steps:
      - build: {run: ./build.sh}
      - bench:
          run: ./bench ${{ sweep.size }}
          sweep: {size: {from: 1, to: 64, factor: 4}}
          baseline: base
          gate: 3%
