on: push
jobs:
  ctest:
    runs-on: x
    steps:
      - run: cd build && sudo A=1 timeout 60 ctest -j2 #! ctest-no-tests: --no-tests=error
      - run: ctest --no-tests=error
      - run: ctest --version; ctest -N; ctest --preset ci; echo ctest
      - {run: ctest $FLAGS, env: {FLAGS: --no-tests=error}}
      - run: "ctest `\n  --no-tests=error"
  ctest-by-variable:
    runs-on: x
    env: {CTEST_NO_TESTS_ACTION: error}
    steps: [{run: ctest}]
  checkers:
    runs-on: x
    steps:
      - run: /usr/local/cuda/bin/compute-sanitizer --tool racecheck ./t #! checker-cannot-fail: compute-sanitizer exits 0
      - run: valgrind --leak-check=full ./t #! checker-cannot-fail: --error-exitcode=1
      - run: compute-sanitizer --error-exitcode 1 ./t
      - run: valgrind --tool=callgrind ./t; valgrind --version; apt-get install valgrind
  hidden:
    runs-on: x
    env: {ASAN_OPTIONS: detect_leaks=1}
    steps:
      - run: make && make check || true #! ignored-failure: hides the exit status
      - run: ./build/tests 2>&1 | head || echo failed #! ignored-failure
      - run: rm -f core || true; ./tools/setup.sh || true
      - run: make check || (cat test-suite.log; exit 1)
  no-sanitizer:
    runs-on: x
    steps: [{run: make check || true}]
  pipes:
    runs-on: x
    steps:
      - run: cargo test | tee log #! ignored-failure: shell: bash
      - {run: cargo test | tee log, shell: bash}
      - run: echo a | tee log
  managed-jobs-check-themselves:
    project: cmake
    steps: [build, {run: ctest}]
