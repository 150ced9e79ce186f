package cell

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"time"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// repeatInBase runs some of the cell's steps again, in the checkout of its base. Only a build's failure ends that.
func (s *session) repeatInBase(ctx context.Context, head workspace.Workspace, index int, steps []record) (done coverage.Repeated, err error) {
	// The steps' own limits are GitHub's to keep, and the change may be what mends a hang.
	limit := max(5*time.Minute, 5*time.Since(s.Began)).Round(time.Second)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	folder := s.baselineFolder(index)
	defer proc.KillMarked("SPECC_OUT=" + folder.Path("results"))
	commit := baseline.Describe(ctx, head, folder.Path("source"))
	s.Progress("measuring the base")
	fmt.Fprintf(head.Log, "measuring the base's coverage, %s\n", commit)

	shared := s.bare.Env.Copy()
	for _, ran := range steps {
		planned, env := s.Job.Steps[ran.Index], shared.With()
		maps.Copy(env, ran.Env)
		base, err := s.baselineWorkspace(ctx, head, index, env, traitsOf(planned).Purpose)
		if err != nil {
			return done, say.Errorf("the base (%s) cannot be prepared: %w", commit, err)
		}
		base.Progress = func(status string) { s.Progress("base: " + status) }
		err = s.perform(ctx, base, planned, Invocation{Index: ran.Index, Script: movedScript(ran.Script, head, base), Dir: moved(ran.Dir, head, base)})
		switch {
		case ctx.Err() != nil:
			return done, say.Errorf("the base (%s) did not finish its steps in %s", commit, say.Own(limit.String()))
		case err == nil || ran.failed():
		case traitsOf(planned).Purpose == workspace.Building:
			return done, say.Errorf("the base (%s) does not build: %w", commit, err)
		default:
			done.Failure = cmp.Or(done.Failure, say.Of(err))
		}
	}
	done.Workspace, err = s.baselineWorkspace(ctx, head, index, shared, workspace.Judging)
	return done, err
}

// movedScript aims the paths that an expression has put into a script at the base.
func movedScript(script string, head, base workspace.Workspace) string {
	paths := regexp.MustCompile(regexp.QuoteMeta(head.Root) + `[\w./\\-]*`)
	return paths.ReplaceAllStringFunc(script, func(path string) string {
		there := baseline.Move(path, head.Paths, base.Paths)
		if last := path[len(path)-1:]; last == "/" || last == `\` {
			there += last
		}
		return there
	})
}
