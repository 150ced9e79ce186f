on: push
env:
  A: 1.10 # specc: ignore retyped-number
  # specc: ignore unknown-key, retyped-number (the tool wants 1.1)
  B: 1.10
  C: 1.10 #! retyped-number
  D: 1.10 # specc: ignore unknown-key #! retyped-number
jobs:
  a:
    runs-on: x
    steps:
      - run: |
          ctest # specc: ignore ctest-no-tests
          ctest #! ctest-no-tests
      - uses: a # specc: ignore bad-uses #! bad-uses
