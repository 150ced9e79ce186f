on: push
jobs:
  ubsan:
    runs-on: x
    steps:
      - run: |
          ./configure \
            CFLAGS="-O1 -fsanitize=address,undefined" #! ubsan-cannot-fail: -fno-sanitize-recover=all
          make check
  ubsan-from-the-matrix:
    runs-on: x
    strategy: {matrix: {san: [address, undefined]}}
    env:
      CFLAGS: -fsanitize=${{ matrix.san }} #! ubsan-cannot-fail
    steps: [{run: make && ./build/tests}]
  ubsan-halts:
    runs-on: x
    steps: [{run: make CFLAGS=-fsanitize=undefined test, env: {UBSAN_OPTIONS: halt_on_error=1}}]
  ubsan-does-not-recover:
    runs-on: x
    steps: [{run: make CFLAGS='-fsanitize=undefined -fno-sanitize-recover=all' test}]
  ubsan-only-builds:
    runs-on: x
    steps: [{run: cc -fsanitize=undefined a.c}]
  exclusive:
    runs-on: x
    strategy:
      matrix:
        include: [{a: address, b: leak}, {a: thread, b: bounds}]
    steps:
      - run: cc -fsanitize=address -fsanitize=thread a.c #! exclusive-sanitizers: address and thread
      - run: export CFLAGS=-fsanitize=memory,leak #! exclusive-sanitizers: leak and memory
      - run: cc -fsanitize=${{ matrix.a }},${{ matrix.b }} a.c
      - run: cc -fsanitize=address a.c; cc -fsanitize=thread a.c
      - run: cc -fsanitize=address -fno-sanitize=address -fsanitize=thread a.c
