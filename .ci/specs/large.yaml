# GitHub's most cells. Each step of each is its own, so that the plan is too long to stay readable.
on: push
jobs:
  test:
    matrix:
      a: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
      b: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
    steps:
      - test: {suite: 'suite-1-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-2-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-3-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-4-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-5-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-6-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-7-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-8-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-9-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
      - test: {suite: 'suite-10-${{ matrix.a }}-${{ matrix.b }}', run: echo ok; echo 1..1, format: tap}
