on: push
report: {history: true}
jobs:
  ring:
    steps:
      - build: {run: cc -O2 ring.c ring_bench.c -o $SPECC_BUILD/ring_bench}
      - bench: {run: $SPECC_BUILD/ring_bench, format: json, baseline: base}
