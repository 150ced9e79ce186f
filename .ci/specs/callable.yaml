on:
  workflow_call:
    inputs: {flags: {type: string}}
report: {comment: true}
jobs:
  test:
    project: {system: cmake, defines: {CMAKE_C_FLAGS: '${{ inputs.flags }}'}}
    matrix: {sanitizer: asan}
