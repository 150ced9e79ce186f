package cell

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// baselineFolder holds all that belongs to one step's baseline. Its checkout is
// in the workspace, since actions/checkout allows no other place.
func (s *session) baselineFolder(index int) owned.Folder {
	return Folder(s.Root, s.Cell).Sub("baseline-" + strconv.Itoa(index))
}

// withHistory has the clone of all commits and tags as its root, if the workflow has made one for the step.
func (s *session) withHistory(w workspace.Workspace, index int) workspace.Workspace {
	if history := s.baselineFolder(index).Path("history"); s.CI && git.IsTop(history) {
		w.Root = history
	}
	return w
}

func (s *session) baselineRef(ctx context.Context, w workspace.Workspace, index int) (string, error) {
	w = s.withHistory(w, index)
	pattern, ref := w.Text(s.Cell.Actions[index].BaselineTag()), w.Text(s.Cell.Baseline(s.Job.Steps[index].Kind, index))
	if s.CI && !w.Env.Has("git") && (pattern != "" || facts.NeedsHistory(ref)) {
		return "", say.Errorf("the baseline %q cannot be found: git is not installed, so the checkout has no earlier commits", cmp.Or(pattern, ref))
	}
	if pattern != "" {
		_, commit := baseline.NearestTag(ctx, w, pattern)
		return commit, nil
	}
	if ref == "" {
		return "", nil
	}
	return baseline.Resolve(ctx, w, ref)
}

// AnnounceBaseline tells the workflow what to check out for a step, and where.
// Where a shallow clone cannot tell, it asks for all commits and tags, and is then called again.
// A ref that it cannot resolve is left for the step itself to report.
func (r *Runner) AnnounceBaseline(ctx context.Context, call Invocation) error {
	s, err := r.open(call.Env)
	if err != nil {
		return err
	}
	folder, outputs := s.baselineFolder(call.Index), call.Env["GITHUB_OUTPUT"]
	top, err := filepath.EvalSymlinks(call.Env["GITHUB_WORKSPACE"])
	if err != nil {
		return err
	}
	place, err := filepath.Rel(top, folder.Path())
	var asked bool
	record := "history-" + strconv.Itoa(call.Index)
	if _, loadErr := s.bare.Load(record, &asked); !asked {
		err = errors.Join(err, loadErr, folder.Discard())
	}
	ref, unknown := s.baselineRef(ctx, s.bare, call.Index)
	byTag := s.bare.Text(s.Cell.Actions[call.Index].BaselineTag()) != ""
	if head, shallow := baseline.Shallow(ctx, s.bare); !asked && (unknown != nil || byTag && shallow) {
		ref = ""
		err = errors.Join(err, s.bare.Save(record, true), actions.Set(outputs, "head", head), actions.Set(outputs, "history", filepath.Join(place, "history")))
	}
	s.fetchCoverage(ctx, call.Index, ref)
	return errors.Join(err, actions.Set(outputs, "ref", ref), actions.Set(outputs, "path", filepath.Join(place, "source")))
}

// checkoutBaseline returns the folder of a step's baseline, or nothing when it has none.
func (s *session) checkoutBaseline(ctx context.Context, w workspace.Workspace, index int) (string, error) {
	ref, err := s.baselineRef(ctx, w, index)
	if ref == "" || err != nil {
		return "", err
	}
	folder := s.baselineFolder(index).Sub("source")
	if !s.CI {
		if err := s.baselineFolder(index).Discard(); err != nil {
			return "", err
		}
		return folder.Path(), baseline.Checkout(ctx, w, ref, folder)
	}
	// A checkout that failed leaves a bare .git, or nothing.
	if entries, _ := os.ReadDir(folder.Path()); len(entries) < 2 {
		return "", say.Errorf("unknown baseline ref %q: it could not be checked out", ref)
	}
	return folder.Path(), nil
}
