on:
  push: {paths: [a], paths-ignore: [b]} #! bad-trigger: cannot be used for the same event
  schedule: [{cron: every day}] #! bad-trigger: CRON
  future_event: #! unknown-key: warning
  workflow_dispatch:
    inputs:
      a: {type: string, default: true} #! input-default: is a string
      b: {type: boolean, default: 'true'} #! input-default: remove the quotes
      c: {type: choice} #! doubtful-trigger: "options"
report: {required: true} #! no-merge-group
jobs:
  a:
    runs-on: [self-hosted, our-own-label]
    future-key: 1 #! unknown-key: warning
    strategy: {matrix: {os: [a], exclude: [{cc: b}]}} #! bad-matrix: "cc"
    env: {http_proxy: a, HTTP_PROXY: a} #! duplicate-key: case insensitive
    steps:
      - uses: actions/checkout #! bad-uses: ref is missing
      - uses: actions/checkout@v2 #! outdated-action
      - {id: twice, run: a}
      - {id: twice, run: a} #! duplicate-id
      - wait-all: true
  broken:
    runs-on: #! bad-value
    steps:
      - {id: gone, run: [a]} #! bad-value
      - run: echo ${{ steps.gone.outputs.x }} ${{ secret.X }} #! unavailable-context
