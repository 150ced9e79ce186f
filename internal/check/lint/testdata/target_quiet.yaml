on: [release, pull_request_target]
jobs:
  released: {project: make, if: "github.event_name == 'release' || github.event.pull_request.merged"}
  chosen: {project: make, checkout: {ref: "${{ vars.REF }}"}}
  none: {project: make, checkout: false}
