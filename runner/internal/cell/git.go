package cell

import (
	"context"
	"fmt"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// EnsureGit installs git before the checkout, and so before the cell begins. actions/checkout passes over one that is older than 2.18.
func (r *Runner) EnsureGit(ctx context.Context, env proc.Env) error {
	defer actions.Fence(r.Log)()
	w := r.workspace(r.paths(), env, new(result.Cell))
	if err := host.Ensure(ctx, w, "git"); err != nil {
		return err
	}
	banner, err := w.Command("git", "--version").Output(ctx)
	var major, minor int
	if _, unknown := fmt.Sscanf(banner, "git version %d.%d", &major, &minor); unknown == nil && major*1000+minor < 2018 {
		return say.Errorf("this is %s", banner)
	}
	return err
}
