on: {pull_request: , push: {tags: [v*]}}
report: {history: true} #! no-push
jobs:
  test: {project: make}
