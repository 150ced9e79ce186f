version: 2
project_name: specc

env:
  # The repository, as OWNER/NAME, that gets each release's runner and specc, and that `specc init` then uses.
  # Write it between the empty quotes, or set the variable. A snapshot needs none.
  - SPECC_PUBLISH_TO={{ envOrDefault "SPECC_PUBLISH_TO" "" }}

before:
  hooks:
    # Generated files name the release that is in the source, so a tag must agree with it.
    - >-
      sh -c '{{ .IsSnapshot }} || grep -qF "Release = \"{{ .Version }}\"" internal/model/version/version.go
      || { echo "internal/model/version/version.go does not say {{ .Version }}"; exit 1; }'
    - >-
      sh -c '{{ .IsSnapshot }} || echo "$SPECC_PUBLISH_TO" | grep -Eqx "[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+"
      || { echo "set SPECC_PUBLISH_TO in .goreleaser.yaml to the OWNER/NAME that gets the runner"; exit 1; }'

builds:
  - main: ./cmd/specc
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ['-s -w -X example.com/specc/internal/model/version.Address={{ .Env.SPECC_PUBLISH_TO }}']
    mod_timestamp: '{{ .CommitTimestamp }}'

archives:
  - name_template: '{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}'
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*.md]

checksum:
  name_template: checksums.txt
  algorithm: sha256

publishers:
  - name: runner
    # A publisher runs for each artifact. No archive has this id, so that leaves the one file of checksums.
    ids: [none]
    checksum: true
    cmd: scripts/publish-release {{ .Env.SPECC_PUBLISH_TO }}
    # It inherits little more than HOME and PATH.
    env:
      - GITHUB_SERVER_URL={{ envOrDefault "GITHUB_SERVER_URL" "" }}
      - GH_TOKEN={{ envOrDefault "GH_TOKEN" (envOrDefault "GITHUB_TOKEN" "") }}
      - SSH_AUTH_SOCK={{ envOrDefault "SSH_AUTH_SOCK" "" }}
      - GOTOOLCHAIN={{ envOrDefault "GOTOOLCHAIN" "" }}
