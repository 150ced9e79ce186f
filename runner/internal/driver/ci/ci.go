// Package ci is the runner as the generated workflow calls it.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/driver/digests"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// errShown is a failure that the log and the annotations already explain.
var errShown = errors.New("failed")

// job is one call of the runner within a job on GitHub.
type job struct {
	plan *plan.Plan
	env  proc.Env
	log  io.Writer
}

// Run carries out one command of the workflow, and reports whether args is one. GitHub
// appends the file that holds the step's script. The plan is nil unless the binary has its own.
//
// Workflows that were generated long ago call a published runner, so these commands stay.
func Run(ctx context.Context, p *plan.Plan, args []string, env proc.Env, log io.Writer) (status int, handled bool) {
	if len(args) == 0 || env["GITHUB_ACTIONS"] != "true" {
		return 0, false
	}
	j := job{p, env, log}
	err := j.restorePath()
	switch _, notNumber := strconv.Atoi(args[0]); {
	case err != nil:
	case args[0] == "check" && len(args) == 1:
		return digests.Run(os.DirFS(env["GITHUB_WORKSPACE"]), log), true
	case args[0] == "load" && len(args) == 2:
		if err = j.takePlan(args[1]); err == nil {
			err = j.beginCell()
		}
	case args[0] == "path" && len(args) == 2:
		err = j.export(jobPath, j.env[jobPath])
	case args[0] == "git" && len(args) == 2:
		if err = j.recallPlan(); err == nil {
			err = j.provideGit(ctx)
		}
	case args[0] == "hand-back" && len(args) == 2:
		j.handBack()
	case args[0] == "distribute" && len(args) == 2:
		j.sweep()
		if _, err = j.readPlan(args[1]); err == nil {
			err = j.distribute(ctx)
		}
	case args[0] == "report" && len(args) == 2:
		if err = j.takePlan(args[1]); err == nil {
			err = j.report(ctx)
		}
	case args[0] == "history" && len(args) == 2:
		j.history(ctx)
	case args[0] == "baseline" && len(args) == 3:
		err = j.announce(ctx, args[1], (*cell.Runner).AnnounceBaseline)
	case args[0] == "go" && len(args) == 3:
		err = j.announce(ctx, args[1], (*cell.Runner).AnnounceGo)
	case notNumber == nil && len(args) == 2:
		if err = j.recallPlan(); err == nil {
			err = j.step(ctx, args[0], args[1])
		}
	default:
		return 0, false
	}
	if err = cmp.Or(err, j.notePath()); err == nil {
		return 0, true
	}
	if !errors.Is(err, errShown) {
		actions.Remark(log, annotation.Error, err.Error())
	}
	return 1, true
}

func (j job) warn(message string) {
	actions.Remark(j.log, annotation.Warning, message)
}

func (j job) output(namesAndValues ...string) error {
	for i := 0; i < len(namesAndValues); i += 2 {
		if err := actions.Set(j.env["GITHUB_OUTPUT"], namesAndValues[i], namesAndValues[i+1]); err != nil {
			return fmt.Errorf("cannot set a step's output: %w", err)
		}
	}
	return nil
}
