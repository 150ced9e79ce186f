on: pull_request_target #! tests-the-base
jobs:
  own:
    if: github.event.pull_request.head.repo.full_name == github.repository
    project: make
