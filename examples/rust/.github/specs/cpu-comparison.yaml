# Gates pull requests on file transfers. Started by hand, it can profile them instead.
# A local run needs --setup, to mount the filesystems.
name: CPU comparison
on: # specc: ignore specs-in-subfolder
  pull_request:
  workflow_dispatch:
    inputs:
      profile_only: {type: boolean, default: false, description: 'Collect counters, stacks and system calls'}
      tail_profile_only: {type: boolean, default: false, description: Trace each sample to explain the slow ones}
      baseline_ref: {type: string, default: '', description: A commit to compare with}
jobs:
  transfer:
    matrix: {toolchain: rust}
    project: cargo
    filesystems:
      disk: {type: ext4, size: 256M}
      memory: {type: tmpfs, size: 256M}
    steps:
      - build: {args: [--examples]}
      - if: inputs.profile_only
        profile:
          run: &transfer $SPECC_BUILD/examples/transfer ${{ sweep.dir }} ${{ sweep.workers }}
          sweep: &points
            dir: [$SPECC_FS_DISK, $SPECC_FS_MEMORY]
            workers: [1, 2]
          tools: [counters, stacks, syscalls]
      - if: inputs.tail_profile_only
        profile:
          run: *transfer
          sweep: *points
          tools: timeline
          baseline: ${{ inputs.baseline_ref }}
      - if: ${{ !inputs.profile_only && !inputs.tail_profile_only }}
        bench:
          run: *transfer
          sweep: *points
          warmup: 3
          samples: 30
          trials: 3
          baseline: ${{ github.event_name == 'pull_request' && 'base' || inputs.baseline_ref }}
          gate: {each: 10%, geomean: 5%}
          budget: 30s
