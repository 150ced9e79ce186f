package runner

import (
	"context"
	"fmt"

	"example.com/specc/internal/base/request"
	"example.com/specc/runner/internal/driver/local"
	"example.com/specc/runner/plan"
)

// Do serves the commands of specc itself, and is of no use to other modules,
// which cannot make a request. As for Run, main must begin with Intercept.
func Do(ctx context.Context, o Options, what request.Request) (status int, err error) {
	if _, trial := what.(request.Try); trial {
		return o.run(ctx, local.Try)
	}
	cells, err := o.request()
	if err != nil {
		return exitUnable, err
	}
	switch what := what.(type) {
	case request.Shell:
		return local.Shell(ctx, cells, what.Dir, what.Command)
	case request.Debug:
		return local.Debug(ctx, cells, what.Dir, what.Test, what.Command)
	case request.History:
		err = local.History(ctx, cells, what.Page, what.Last)
	case *request.Acceptance[plan.Known]:
		if what.Add, err = local.NewFindings(ctx, cells); err == nil && what.Prune {
			what.Drop, err = local.UnseenFindings(ctx, cells)
		}
	case *request.KnownTests:
		what.Names = local.KnownTests(cells)
	case *request.MatchedSpecs:
		what.Names = local.MatchedSpecs(cells)
	default:
		err = fmt.Errorf("%T is no request", what)
	}
	return 0, err
}
