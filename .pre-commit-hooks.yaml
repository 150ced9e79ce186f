# Each hook looks at the whole repository. `always_run` lets two of them see a deleted spec.
- id: specc-lint
  name: specc lint
  description: Check the specs and their policies.
  entry: specc lint
  language: golang
  files: ^\.github/(specs/|specc(-known)?\.ya?ml$)
  pass_filenames: false

- id: specc-drift
  name: specc drift
  description: Fail when the generated files do not match the specs.
  entry: specc drift
  language: golang
  always_run: true
  pass_filenames: false

- id: specc-generate
  name: specc generate
  description: Bring the generated files up to date.
  entry: specc generate --no-build
  language: golang
  always_run: true
  pass_filenames: false
