on: pull_request
jobs:
  a: {runs-on: x, steps: [run: make]}
  b: {runs-on: x, needs: a, steps: [run: make]}
  green:
    runs-on: x
    needs: [a, b] #! summary-cannot-fail: is skipped when a job that it needs fails
    steps: [run: exit 0]
  judges-too-late:
    runs-on: x
    needs: a #! summary-cannot-fail: always()
    if: success()
    steps:
      - run: jq -e 'all(.result == "success")' <<< '${{ toJSON(needs) }}'
  judges-in-steps:
    runs-on: x
    needs: a #! summary-cannot-fail
    steps: [{run: echo passed, if: success()}, {run: exit 1, if: '!success()'}]
  by-an-action:
    runs-on: x
    needs: a #! summary-cannot-fail
    steps: [{uses: re-actors/alls-green@release/v1, with: {jobs: '${{ toJSON(needs) }}'}}]
  judges-nothing:
    runs-on: x
    needs: a
    if: ${{ always() }} #! summary-cannot-fail: passes whatever
    steps: [run: echo done]
  only-prints:
    runs-on: x
    needs: a
    if: always() #! summary-cannot-fail: passes whatever
    steps:
      - run: echo ${{ needs.a.result }}
  right-by-an-action:
    runs-on: x
    needs: a
    if: always()
    steps: [{uses: re-actors/alls-green@release/v1, with: {jobs: '${{ toJSON( needs ) }}'}}]
  parked: {runs-on: x, needs: a, if: false, steps: [run: exit 0]}
  looks: {runs-on: x, needs: a, steps: [run: '[[ -f x ]]']}
  right:
    runs-on: x
    needs: a
    if: always()
    steps:
      - run: test ${{ needs.a.result }} = success
  on-the-way: {runs-on: x, needs: a, steps: [run: exit 0]}
  deploy: {runs-on: x, needs: on-the-way, steps: [run: ./deploy]}
  approve: {runs-on: x, needs: a, environment: release, steps: [run: echo approved]}
  tell: {runs-on: x, needs: a, steps: [run: echo built >> $GITHUB_STEP_SUMMARY]}
  passed: {name: result, runs-on: x, needs: a, if: success(), steps: [run: exit 0]}
  failed: {name: result, runs-on: x, needs: a, if: failure(), steps: [run: exit 1]}
