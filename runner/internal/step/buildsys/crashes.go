package buildsys

import (
	"context"

	"example.com/specc/runner/internal/instrument/incident"
)

// crashes lists the crashes and hangs of the attempt that has just ended.
func (r *testRun) crashes(context.Context) []incident.Incident { return nil }
