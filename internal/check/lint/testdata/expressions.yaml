on: issues
jobs:
  plain:
    runs-on: x
    if: env.CI #! unavailable-context: context "env" is not allowed here
    strategy: {matrix: {compiler: [gcc], config: [{std: 17}]}}
    steps:
      - run: |
          cd ${{ runner.workspace }}
          echo ${{ github.event.issue.title }} #! untrusted-input: put it in the step's env
          echo ${{ secret.TOKEN }} #! unavailable-context: did you mean "secrets"?
          echo ${{ matrix.compilr }} #! undefined-matrix-key: did you mean "compiler"?
          echo ${{ matrix.config.flags }} #! undefined-matrix-key: matrix.config has no "flags"
          echo ${{ matrix.optional || 'default' }}
      - run: echo ${{ steps.gone.outputs.x }} #! undefined-property: steps has no "gone"
      - run: echo ${{ github.shaa }} #! undefined-property: did you mean "sha"?
      - run: echo ${{ startWith('a', 'b') }} #! bad-expression: did you mean
      - run: echo ${{ github.sha #! bad-expression: never closed
      - {run: a, if: github.ref == "main"} #! bad-expression: single quotes
      - {run: a, if: '${{ false }} && true'} #! always-true
      - {run: a, if: false}
      - {run: a, if: ''}
      - {run: a, shell: '${{ matrix.shell }}'} #! unavailable-context
      - run: echo ${{ sweep.size }} #! unavailable-context: bench or profile
  managed:
    project:
      system: cmake
      defines:
        SHA: ${{ github.shaa }} #! undefined-property: "sha"
    if: env.CI #! unavailable-context
    steps:
      - run: |
          true
          ./t ${{ github.event.issue.body }} #! untrusted-input
      - test:
          run: ./t ${{ github.event.issue.body }} # arrives as data
  managed-matrix:
    project: {system: cmake, type: '${{ matrix.tpye }}'} #! unknown-axis: "type"
    matrix: {type: [Debug], toolchain: gcc}
    env:
      A: ${{ matrix.type }} ${{ matrix.toolchain }}
      B: ${{ matrix.absent }} #! undefined-matrix-key: "absent"
    steps:
      - run: echo ${{ matrix.nope }} #! undefined-matrix-key: "nope"
