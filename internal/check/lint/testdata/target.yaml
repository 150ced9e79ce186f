on:
  push:
  pull_request_target: #! tests-the-base
jobs:
  base: {project: make}
  key:
    project: make
    checkout:
      ref: ${{ github.event.pull_request.head.sha }} #! unsafe-checkout
  steps:
    runs-on: x
    steps:
      - uses: actions/checkout@v6
      - uses: actions/checkout@v6
        with:
          repository: ${{ github.event.pull_request.head.repo.full_name }}
          ref: ${{ github.event.pull_request.head.ref }} #! unsafe-checkout
      - uses: actions/checkout@v6
        with: {ref: "refs/pull/${{ github.event.number }}/merge"} #! unsafe-checkout
      - uses: actions/checkout@v6
        with: {ref: "${{ github.head_ref }}"} #! unsafe-checkout
      - uses: actions/checkout@v6
        with: {ref: "${{ github.event.pull_request.base.sha }}"}
      - uses: actions/checkout@v6
        if: github.event.pull_request.head.repo.full_name == github.repository
        with: {ref: "${{ github.head_ref }}"}
      - run: gh pr checkout "$NUMBER" #! unsafe-checkout
      - run: |
          git fetch origin "pull/$NUMBER/head" #! unsafe-checkout
          git checkout FETCH_HEAD
      - run: |
          # Never gh pr checkout here.
          git fetch origin "pull/$NUMBER/head"
          git diff --stat FETCH_HEAD
  pushes:
    if: github.event_name == 'push'
    project: make
    checkout: {ref: "${{ github.head_ref }}"}
  variables:
    runs-on: x
    env: {SHA: "${{ github.event.pull_request.head.sha }}", BASE: "${{ github.sha }}"}
    steps:
      - uses: actions/checkout@v6
        with: {ref: "${{ env.SHA }}"} #! unsafe-checkout
      - run: git -C src checkout "$SHA" #! unsafe-checkout
      - run: git checkout "$BASE"
      - run: echo "To try it, gh pr checkout 1"
      - uses: actions/checkout@v7
        with: {ref: "${{ vars.REF }}", allow-unsafe-pr-checkout: true} #! unsafe-checkout
  guards:
    runs-on: x
    steps:
      - run: gh pr checkout 1
        if: github.event_name!='pull_request_target' || github.event.pull_request.head.repo.full_name == github.repository
      - run: gh pr checkout 1
        if: ${{ !github.event.pull_request.head.repo.fork && (vars.A || vars.B) }}
      - run: gh pr checkout 1
        if: github.event.pull_request.merged == true
      - run: gh pr checkout 1
        if: github.event.pull_request.user.login == 'dependabot[bot]'
      - run: gh pr checkout 1 #! unsafe-checkout
        if: github.actor == 'dependabot[bot]'
      - run: gh pr checkout 1 #! unsafe-checkout
        if: ${{ !(github.event.pull_request.head.repo.full_name == github.repository) }}
      - run: gh pr checkout 1 #! unsafe-checkout
        if: github.event_name == 'push' || contains(github.event.pull_request.labels.*.name, 'safe')
