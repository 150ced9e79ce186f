package cell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

const mostShown = 3

// runWatched runs the script of a plain step. If that fails, it shows the stacks of its last crashes and hangs.
func runWatched(ctx context.Context, w workspace.Workspace, planned plan.Step, command proc.Command) error {
	if planned.Setup {
		return command.Run(ctx)
	}
	watch, err := stacks.Begin(w)
	if err != nil {
		return err
	}
	defer watch.End()
	command.Observer = watch
	if err = command.Run(ctx); err == nil {
		return nil
	}
	found := lastIncidents(ctx, watch)
	exit, exited := errors.AsType[*proc.ExitError](err)
	if exited {
		exit.Program = say.Sprintf("the step %q", say.Own(planned.Name))
	}
	signalled := exited && slices.Contains([]int{132, 134, 135, 136, 139}, exit.Code)
	switch {
	case len(found) > 0:
	case ctx.Err() != nil || exited && exit.Code == 124:
		watch.ExplainNoHang()
		return err
	case signalled && len(w.Cell.Sanitize.Tools) == 0:
		watch.ExplainNoCrash()
		return err
	default:
		return err
	}
	// A script may have stopped a server with timeout, and then crashed.
	if at := slices.IndexFunc(found, func(each incident.Incident) bool { return each.Kind != incident.Hang }); signalled && at > 0 {
		found = found[at:]
	}
	return blame(w, err, found)
}

// buildWatched explains a failed build by a crash in the project's own code, such as a generator's.
func buildWatched(ctx context.Context, w workspace.Workspace, build func() error) error {
	watch, err := stacks.Begin(w)
	if err != nil {
		return err
	}
	defer watch.End()
	problems := len(w.Result.Problems)
	// Beside a compiler's error, a crash is more likely that of a check while configuring.
	if err = build(); err == nil || ctx.Err() != nil || len(w.Result.Problems) > problems {
		return err
	}
	if found := lastIncidents(ctx, watch); len(found) > 0 && found[0].File != "" {
		return blame(w, err, found[:1])
	}
	return err
}

func lastIncidents(ctx context.Context, watch *stacks.Watch) []incident.Incident {
	// GitHub kills a step 7.5 seconds after its signal.
	after, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*time.Second)
	defer cancel()
	asked := 0
	found := watch.Incidents(after, func(int) bool { asked++; return asked <= mostShown })
	// A sanitizer that ends a program with abort has given its own report.
	return slices.DeleteFunc(found, stacks.IsSanitizersEnd)
}

// blame shows what was found, and adds the first of it to a step's error.
func blame(w workspace.Workspace, err error, found []incident.Incident) error {
	for _, happened := range found[:min(len(found), mostShown)] {
		fmt.Fprintf(w.Log, "\n%s\n", happened.Report)
	}
	last := found[0]
	if last.MaybeMeant && len(found) > 1 {
		return err // one of a suite's death tests says nothing of why the step failed
	}
	if last.File != "" {
		w.Result.Problems = append(w.Result.Problems, result.Problem{Level: annotation.Error, File: last.File, Line: last.Line, Message: last.Report + "\nagain: " + w.Result.Again})
	}
	if last.Kind == incident.Hang {
		return say.Errorf("%w, with a %s", err, last.Headline())
	}
	return say.Errorf("%w, after %s", err, last.Headline())
}
