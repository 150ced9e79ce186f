on: push
jobs:
  a:
    runs-on: x
    steps:
      - run: for i in 1 2 3; do apt-get update && break || sleep 5; done #! retry-cannot-fail
      - run: |
          for attempt in $(seq 1 5); do #! retry-cannot-fail: exit 1 after the last attempt
            if pip install x; then exit 0; fi
            sleep 10
          done
      - run: |
          n=0
          until [ $n -ge 3 ]; do #! retry-cannot-fail
            make fetch && break
            n=$((n+1))
          done
          echo done
      - run: for i in {1..3}; do curl x && exit 0; sleep 1; done; exit 1
      - run: for i in 1 2 3; do curl x && break; [ $i = 3 ] && exit 1; done
      - run: for i in 1 2 3; do curl x && break; sleep 1; done; curl x
      - run: for i in 1 2 3; do curl x && ok=1 && break; sleep 1; done; test "$ok"
      - run: for i in 1 2 3; do sleep 1; curl x && break; done
      - run: for cc in gcc clang; do command -v $cc && break; sleep 1; done
      - run: while true; do curl x && break; sleep 1; done
