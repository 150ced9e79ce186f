# Jobs that follow each other on one machine, in a container whose job has a PATH of its own.
on: push
report: {history: true}
targets:
  own: {runs-on: [self-hosted, linux, x64], container: 'gcc:14'}
jobs:
  test:
    matrix: {target: own, kind: [first, second]}
    env: {PATH: '${{ github.workspace }}/own:/usr/bin:/bin'}
    steps:
      - uses: ./action
      - test: {run: 'own-tool && test ! -e bug-${{ matrix.kind }}'}
