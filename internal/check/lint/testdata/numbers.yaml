on: push
env:
  CACHE_VERSION: 1.0
  SCCACHE_VERSION: 0.10 #! retyped-number
jobs:
  a:
    runs-on: x
    steps:
      - {uses: someone/cache-apt-pkgs-action@v1, with: {version: 1.0}}
      - {uses: someone/cache-tools@v1, with: {prefix-key: 2.0, python-version: 3.10}} #! retyped-number: 3.10
      - {uses: someone/sccache-action@v1, with: {version: 0.10}} #! retyped-number
