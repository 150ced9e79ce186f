package runner

import (
	"context"

	"example.com/specc/runner/internal/driver/local"
	"example.com/specc/runner/plan"
)

// Acceptance says how `accept` would change the known findings, by the last results of
// the selected cells. With prune it also lists those that no cell saw. It writes nothing.
func Acceptance(ctx context.Context, o Options, prune bool) (add, drop []plan.Known, err error) {
	request, err := o.request()
	if err == nil {
		add, err = local.NewFindings(ctx, request)
	}
	if err == nil && prune {
		drop, err = local.UnseenFindings(ctx, request)
	}
	return add, drop, err
}
