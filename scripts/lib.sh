# shellcheck shell=sh
# What the scripts share. Read from the top of the repository, it puts on PATH
# what scripts/install-test-tools installs, since no shell profile does.

go_version=1.26.8
go_sha256=d0f743b33e8d8945e6b1f432edd15785c70507121d6e2a723b21285eddf8b57b
go_folder=$PWD/.tools/go-$go_version

[ ! -d "$go_folder" ] || unset GOROOT
PATH=$go_folder/bin:${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
hash -r

fail() { echo "$*" >&2; exit 1; }

# has_go succeeds if the Go on PATH is new enough for go.mod. The tests do not let it fetch another.
has_go() { GOTOOLCHAIN=local go list -m >/dev/null 2>&1; }

# download URL SHA256 FILE
download() {
  curl -fsSL --retry 3 -o "$3" "$1"
  [ "$(sha256sum < "$3")" = "$2  -" ] || fail "$1 does not have the SHA-256 $2"
}

# unpack URL SHA256 FOLDER TAR_OPTION… makes the whole folder or none of it.
unpack() (
  url=$1 digest=$2 folder=$3
  shift 3
  mkdir -p "$(dirname "$folder")"
  partial=$(mktemp -d "$folder.XXXXXX")
  trap 'rm -rf "$partial"' EXIT
  download "$url" "$digest" "$partial/archive"
  mkdir "$partial/files"
  tar -xzf "$partial/archive" -C "$partial/files" --no-same-owner "$@"
  mv -T "$partial/files" "$folder"
)
