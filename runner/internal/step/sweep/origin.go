package sweep

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/machine/hardware"
)

// Origin is the line by which a page names the commit, the machine and the date of its figures.
func (s Side) Origin(ctx context.Context) string {
	env := s.Workspace.Env.Copy()
	repository, commit, state := git.Repository{Dir: git.Top(s.Workspace.Root), Env: env}, s.Commit, ""
	if commit == "" {
		commit = cmp.Or(repository.Ask(ctx, "rev-parse", "HEAD"), env["GITHUB_SHA"], "unknown")
		if repository.Ask(ctx, "status", "--porcelain", "--untracked-files=no") != "" {
			state = " with uncommitted changes"
		}
	}
	return fmt.Sprintf("Commit %.12s%s · %s · %s", commit, state, hardware.Name(ctx, env), time.Now().UTC().Format("2006-01-02 15:04 UTC"))
}
