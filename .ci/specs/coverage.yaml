on: [push, pull_request]
report: {history: true}
jobs:
  test:
    shards: 2
    coverage: {max-drop: 1}
    steps:
      - test: {run: 'test -z "$GITHUB_TOKEN" && cc t.c -o $SPECC_BUILD/t && $SPECC_BUILD/t $(sed -n ${SPECC_SHARD_INDEX}p tests)'}
