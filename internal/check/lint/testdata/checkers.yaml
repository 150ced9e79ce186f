on: push
jobs:
  variables:
    runs-on: x
    strategy:
      matrix:
        tool: ['', valgrind] #! checker-cannot-fail: valgrind exits 0
        mode: [plain, valgrind]
    env:
      BUILD_TYPE: valgrind
      MEMCHECK: valgrind #! checker-cannot-fail
      CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER: valgrind #! checker-cannot-fail
      PROFILE: valgrind --tool=callgrind
      PACKAGES: valgrind gdb
      PREFIX: /opt/valgrind
      SOMETIMES: ${{ vars.SLOW && 'valgrind -q' || '' }} #! checker-cannot-fail
    steps:
      - run: ./ci/test.sh ${{ matrix.mode }}
        env: {TEST_WRAP: valgrind --leak-check=full} #! checker-cannot-fail: --error-exitcode=1
      - run: ./ci/test.sh
        env: {TEST_WRAP: valgrind --error-exitcode=1}
      - run: ${{ matrix.tool }} ./t && $MEMCHECK ./t
      - run: |
          CHECK="compute-sanitizer --tool racecheck" #! checker-cannot-fail: compute-sanitizer exits 0
          make check VALGRIND='valgrind -q' #! checker-cannot-fail
          meson test --wrapper=valgrind #! checker-cannot-fail
          meson test --wrap 'valgrind -q' #! checker-cannot-fail
          cmake -DCMAKE_INSTALL_PREFIX=$HOME/valgrind -DVALGRIND_EXECUTABLE=/usr/bin/valgrind
          ls corpus | xargs -n40 valgrind ./fuzz #! checker-cannot-fail
  added-where-it-is-used:
    runs-on: x
    env: {VALGRIND: valgrind -q}
    steps: [run: $VALGRIND --error-exitcode=1 ./t]
  analyzer:
    runs-on: x
    steps:
      - run: scan-build cmake -B build && scan-build ./configure && scan-build --help
      - run: scan-build-18 cmake --build build #! checker-cannot-fail: --status-bugs
      - run: scan-build -o reports/ make && rmdir reports
  analyzer-that-fails:
    runs-on: x
    steps: [run: scan-build --status-bugs make]
  analyzer-of-meson:
    runs-on: ubuntu-24.04
    steps:
      - run: meson setup build
      - run: ninja -C build scan-build #! checker-cannot-fail: SCANBUILD
  analyzer-of-meson-with-a-script:
    runs-on: ubuntu-24.04
    steps: [run: meson setup build && SCANBUILD=ci/scan.sh ninja -C build scan-build]
  analyzer-of-meson-whose-reports-are-read:
    runs-on: ubuntu-24.04
    steps: [run: meson setup build && ninja -C build scan-build && rmdir build/meson-logs/scanbuild]
  target-of-the-projects-own:
    runs-on: ubuntu-24.04
    steps: [run: cmake -B build -G Ninja && ninja -C build scan-build]
  other-shells:
    runs-on: x
    defaults: {run: {shell: bash}}
    steps:
      - run: docker run --rm -e A=1 image sh -c 'cd build && ctest' #! ctest-no-tests
      - run: docker run image bash -euxo pipefail -c "echo \"a b\" && ctest --no-tests=error | tee log"
      - run: docker exec -w /b box ctest #! ctest-no-tests
      - run: podman run --entrypoint=sh image -lc 'ssh host sh -c "valgrind ./t"' #! checker-cannot-fail
      - run: echo sh -c ctest; docker build -t ctest .; docker run --name ctest image make
      - run: |
          docker run -i image bash <<EOF
            cd build
            ctest #! ctest-no-tests
          EOF
      - uses: uraimo/run-on-arch-action@v3
        with:
          run: ctest --test-dir build #! ctest-no-tests
  pipefail-stays-outside:
    runs-on: x
    steps:
      - {run: docker run image sh -c 'make check | tee log', shell: bash} #! ignored-failure: set -o pipefail
  option-in-a-list:
    runs-on: x
    steps:
      - run: |
          options=(--no-tests=error)
          ctest "${options[@]}"
