version: 2
project_name: specc

before:
  hooks:
    # Generated files name the release that is in the source, so a tag must agree with it.
    - >-
      sh -c '{{ .IsSnapshot }} || grep -qF "Release = \"{{ .Version }}\"" internal/model/version/version.go
      || { echo "internal/model/version/version.go does not say {{ .Version }}"; exit 1; }'

builds:
  - main: ./cmd/specc
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]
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
