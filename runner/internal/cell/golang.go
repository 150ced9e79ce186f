package cell

import (
	"context"
	"errors"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/machine/host"
)

// AnnounceGo tells the workflow which Go to set up, if any.
func (r *Runner) AnnounceGo(ctx context.Context, call Invocation) error {
	s, err := r.open(call.Env)
	if err == nil {
		err = s.exportPath()
	}
	if err != nil {
		return err
	}
	versions, err := host.WantedGo(ctx, s.bare)
	return errors.Join(err, s.save(), actions.Set(call.Env["GITHUB_OUTPUT"], "version", versions))
}
