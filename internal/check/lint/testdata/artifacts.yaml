on: push
jobs:
  a:
    runs-on: x
    strategy: {matrix: {os: [a, b], cc: [c, d]}}
    steps:
      - uses: actions/upload-artifact@v4 #! artifact-collision: "artifact"
        with: {path: a}
      - uses: actions/upload-artifact@v4
        with: {path: a, name: '${{ github.sha }}-${{ matrix.os }}'} #! artifact-collision: ${{ github.sha }}-a
      - {uses: actions/upload-artifact@v4, with: {path: a, name: '${{ matrix.os }}-${{ matrix.cc }}'}}
      - {uses: actions/upload-artifact@v4, with: {path: a, name: 'log-${{ strategy.job-index }}'}}
      - {uses: actions/upload-artifact@v4, with: {path: a, name: log}, if: matrix.os == 'a' && matrix.cc == 'c'}
      - {uses: actions/upload-artifact@v4, with: {path: a, name: log, overwrite: true}}
  single:
    runs-on: x
    steps: [{uses: actions/upload-artifact@v4, with: {path: a}}]
  large:
    runs-on: x
    strategy: {matrix: {a: &n [1, 2, 3, 4, 5, 6, 7], b: *n, c: *n}} #! limit: warning: this matrix makes 343 jobs
    steps: [{run: a}]
