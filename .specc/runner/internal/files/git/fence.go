package git

import (
	"fmt"
	"runtime"
	"strings"

	"example.com/specc/runner/base/argv"
	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/proc"
)

const fenceScript = `#!/bin/sh
for word; do
  case $word in
    add|am|checkout|cherry-pick|clean|commit|gc|merge|mv|pull|push|rebase|reset|restore|revert|rm|stash|switch|update-index|update-ref)
      export GIT_CEILING_DIRECTORIES=%s"${GIT_CEILING_DIRECTORIES:+:$GIT_CEILING_DIRECTORIES}"
      break ;;
  esac
done
exec %s "$@"
`

// Fence puts a git on PATH whose changes cannot climb out of a folder. A build
// folder lies in the user's repository, so `git reset --hard` in a download that
// has no .git would reset that. Questions still climb: many builds ask for their version so.
func Fence(env proc.Env, folder string, bin owned.Folder) error {
	real, err := env.LookPath("git")
	if err != nil || runtime.GOOS == "windows" || strings.Contains(env["PATH"], bin.Path()) {
		return nil
	}
	env.Prepend("PATH", bin.Path())
	return bin.Write("git", fmt.Appendf(nil, fenceScript, argv.Quote(folder), argv.Quote(real)), 0o777)
}
