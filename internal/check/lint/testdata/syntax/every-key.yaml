name: all
run-name: all of it
on:
  push: {branches: [main], tags: v*, paths: src/**}
  pull_request: {types: opened, branches-ignore: [old], paths-ignore: docs/**}
  workflow_run: {workflows: [other]}
  schedule: [{cron: 0 0 * * *, timezone: Europe/Paris}]
  repository_dispatch: {types: [ping]}
  image_version: {names: [base], versions: [1.*]}
  workflow_dispatch:
    inputs:
      size: {description: how large, required: true, default: small, type: choice, options: [small, large]}
  workflow_call:
    inputs:
      count: {description: how many, required: false, default: 1, type: number}
    secrets:
      token: {description: for the upload, required: true}
    outputs:
      made: {description: its name, value: '${{ jobs.build.outputs.made }}'}
env: {A: a}
defaults: {run: {shell: bash, working-directory: src}}
concurrency: {group: all, cancel-in-progress: true}
jobs:
  build:
    name: build
    if: inputs.count > 0
    runs-on: {group: large, labels: [linux, x64]}
    environment: {name: stage, url: 'https://example.com', deployment: false}
    concurrency: build
    env: {B: b}
    defaults: {run: {shell: sh}}
    timeout-minutes: 5
    continue-on-error: false
    snapshot: {image-name: base, version: 1.*, if: github.ref_name == 'main'}
    outputs: {made: '${{ steps.make.outputs.name }}'}
    strategy:
      fail-fast: false
      max-parallel: 2
      matrix:
        cc: [gcc, {name: clang, flags: [-O1]}]
        os: ${{ fromJSON(vars.SYSTEMS) }}
        include: [{cc: tcc, slow: true}]
        exclude: [{cc: gcc}]
    container:
      image: debian
      credentials: {username: me, password: '${{ secrets.token }}'}
      env: {C: c}
      volumes: ['a:/a']
      options: --init
    services:
      db: {image: postgres, ports: [5432]}
      cache: redis
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0}
      - uses: docker://alpine
        with: {entrypoint: sh, args: -c true, other: x}
      - id: make
        name: make
        if: matrix.slow
        run: make
        shell: bash
        working-directory: build
        env: {D: d}
        continue-on-error: true
        timeout-minutes: 1
  short:
    needs: build
    runs-on: ubuntu-24.04
    environment: stage
    container: debian
    snapshot: base
    env: ${{ fromJSON(vars.ENV) }}
    services: ${{ fromJSON(vars.SERVICES) }}
    strategy: {matrix: '${{ fromJSON(needs.build.outputs.made) }}'}
    steps: [run: 'true']
  call:
    needs: [build, short]
    uses: other/repo/.github/workflows/ci.yml@v1
    with: {count: 2}
    secrets: {token: '${{ secrets.token }}'}
