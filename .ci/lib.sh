# What the plays and the audit share: a specc, a published runner, small projects, and the player.
#
#   SPECC_CI_FOLDER  keeps those for the next script, or for a look; by default they are removed
#   SPECC_CI_PLAYER  another program with playflow's options
set -euo pipefail
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
player=${SPECC_CI_PLAYER:-$top/tools/playflow/playflow}

if [ -z "${SPECC_CI_FOLDER:-}" ]; then
  SPECC_CI_FOLDER=$(mktemp -d)
  trap 'rm -rf "$SPECC_CI_FOLDER"' EXIT
fi
export SPECC_CI_FOLDER
scratch=$(realpath "$SPECC_CI_FOLDER")
specc=$scratch/bin/specc

# These are the flags of `specc publish`, which then finds most of its work in Go's cache.
[ -x "$specc" ] || CGO_ENABLED=0 go build -C "$top" -trimpath -o "$specc" ./cmd/specc

# The user's own settings, such as signed commits, must not reach the projects.
export GIT_CONFIG_GLOBAL=$scratch/gitconfig
[ -f "$GIT_CONFIG_GLOBAL" ] || cat > "$GIT_CONFIG_GLOBAL" <<END
[user]
name = ci
email = ci@example.invalid
[init]
defaultBranch = main
[safe]
directory = $top
[protocol "file"]
allow = always
END

fail() { echo "FAIL: $*" >&2; exit 1; }

commit() { git add -A && git commit -q --allow-empty -m "$1"; }

# forbid PROGRAM…: from here on, whatever starts one of these fails.
forbid() {
  local folder program
  folder=$(mktemp -d "$scratch/forbidden.XXXX")
  for program; do
    printf '#!/bin/sh\necho "%s must not be started here" >&2\nexit 1\n' "$program" > "$folder/$program"
    chmod +x "$folder/$program"
  done
  PATH=$folder:$PATH
}
forbid docker podman
PATH=$top/cmd/specc/testdata/one-processor:$PATH

# repository enters a new one. Its parent folder is for what the player writes.
repository() {
  cd "$(mktemp -d "$scratch/project.XXXX")"
  git init -q repository
  cd repository
  commit Begin
}

copy_specc() {
  git -C "$top" ls-files -z --cached --others --exclude-standard go.mod go.sum runner internal/base |
    tar -C "$top" --null --ignore-failed-read -T - -c | tar -x
}

# publish makes octo/runner, once, and keeps the repository in which it did so.
publish() (
  [ ! -d "$scratch/publisher" ] || exit 0
  git init -q --bare "$scratch/runner.git"
  project packed asan
  "$specc" publish octo/runner --url "$scratch/runner.git" --source "$top" > /dev/null
  mv "$PWD" "$scratch/publisher"
)

# use FORM gives the current repository that form of the runner.
use() {
  case $1 in
    packed) ;;
    source) echo 'runner: source' > .github/specc.yaml ;;
    path)
      copy_specc
      echo 'runner: {path: .}' > .github/specc.yaml
      ;;
    submodule)
      git submodule -q add "$(repository && copy_specc && commit 'Add specc' && echo "file://$PWD")" tools/specc
      echo 'runner: {path: tools/specc}' > .github/specc.yaml
      ;;
    published)
      publish
      mkdir .specc
      cp "$scratch/publisher/.github/specc.yaml" .github
      cp "$scratch/publisher/.specc/lock.yaml" .specc
      ;;
    # As `specc publish` leaves it without --source.
    published-runner)
      use published
      sed -i /specc-v/d .specc/lock.yaml
      ;;
    *) fail "no form $1" ;;
  esac
}
forms='packed source path submodule published published-runner'

# sources writes a program that passes every sanitizer, until plant_overflow changes t.c:4.
sources() { cp "$top"/.ci/project/* .; }

plant_overflow() {
  sed -i 's/argc + 2/argc + 3/' t.c
  commit 'Plant an overflow'
}

generate() {
  "$specc" generate --no-build > /dev/null
  commit 'Generate the workflows'
}

# project FORM SPEC… enters a new repository with the sources, and with those specs of .ci/specs generated.
project() {
  repository
  sources
  mkdir -p .github/specs
  use "$1"
  local spec
  for spec in "${@:2}"; do cp "$top/.ci/specs/$spec.yaml" .github/specs; done
  generate
}

# play WORKFLOW OPTION… leaves the result for `expect`. No form may download a module.
play() {
  local status=0
  played=$*
  GOPROXY=off GOMODCACHE=$scratch/no-modules \
    "$player" run .github/workflows/"$1".y*ml --repo "octo/runner=$scratch/runner.git" "${@:2}" > ../play.json 2> ../play.log || status=$?
  [ "$status" -le 1 ] || { cat ../play.log; fail "could not play $played"; }
}

# expect WANT [QUERY]: jq's QUERY of the last play gives WANT, its values joined by "; ". See result.jq.
expect() {
  local got
  got=$(jq -r -L "$top/.ci" "include \"result\"; [${2:-outcome}] | map(tostring) | join(\"; \")" ../play.json)
  echo "$played: $got"
  [ "$got" = "$1" ] || { cat ../play.log; fail "$played: got '$got', want '$1'"; }
}
