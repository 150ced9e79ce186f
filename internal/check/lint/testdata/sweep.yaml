on:
  push:
    branch: [main] #! unknown-key: did you mean "branches"
jobs:
  bench:
    steps:
      - run: echo ${{ sweep.n }} #! misplaced-sweep
      - test: {run: 'echo ${{ sweep.n }}'} #! misplaced-sweep
      - name: Size ${{ sweep.n }} #! unavailable-context: bench or profile
        env:
          N: ${{ sweep.n }} #! unavailable-context: bench or profile
        bench:
          run: |
            ./b ${{ sweep.n }}
            ./b ${{ sweep.n || 1 }} #! misplaced-sweep
          sweep: {n: [1, 2]}
