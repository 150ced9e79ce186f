package cell

import (
	"errors"
	"fmt"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

const stateName = "cell"

// state is what one step leaves for the next.
type state struct {
	// Owner names the run and the cell on GitHub whose state this is.
	Owner  string
	Began  time.Time
	Result result.Cell
	// Notes is the result's, which JSON would leave foreign.
	Notes []say.Stored
	Steps []record
	// Turns says when the builds and the plain steps ran, for a benchmark that must know who wrote a file.
	Turns []baseline.Turn
	// OnPath is the spec's folders that have been put on PATH.
	OnPath []string
	// Checked says that the machine has been checked.
	Checked bool
	// Inputs is the digest that was taken then.
	Inputs string
	// Fault is a failure that no continue-on-error forgives.
	Fault say.Stored
	// Lacking says that a failure was a tool that is not installed.
	Lacking bool
}

// record is a step that has started.
type record struct {
	Index int
	Ended bool
	Error say.Stored
	// A build is kept whole, to be repeated for a baseline. For max-drop, every step is.
	Began       time.Time
	Script, Dir string
	Env         proc.Env
	// Folders has those in the checkout that its variables named as it began.
	Folders []string
}

// session is a cell as one step finds it.
type session struct {
	*Runner
	*state
	// bare has the variables of the step and the spec, and nothing from the contributors.
	bare workspace.Workspace
	// away holds the step's baseline, if that had to leave the workspace.
	away *refuge
}

func (r *Runner) open(env proc.Env) (*session, error) {
	s := &session{Runner: r, state: &state{}}
	s.bare = r.workspace(r.paths(), env, &s.Result)
	if err := r.makeFolders(s.bare.Paths); err != nil {
		return nil, err
	}
	found, err := s.bare.Load(stateName, s.state)
	if err != nil {
		return nil, err
	}
	owner := ""
	if r.CI {
		owner = fmt.Sprintf("%s in run %s, attempt %s", r.Cell.ID, env["GITHUB_RUN_ID"], env["GITHUB_RUN_ATTEMPT"])
	}
	if found && s.Owner != owner {
		return nil, say.Errorf("%s holds the state of %s, and this is %s", r.Private.Path(), s.Owner, owner)
	}
	if s.Owner = owner; found {
		s.bare.Inputs = s.Inputs
		for i, note := range s.Notes {
			s.Result.Notes[i] = say.Text(note)
		}
		return s, nil
	}
	// Without a clean checkout, a reused machine still holds an earlier run's build and results.
	if r.CI {
		err = errors.Join(Folder(r.Root, r.Cell).Discard(), r.Reset())
	}
	s.Began, s.Result = time.Now(), result.New(r.Cell.ID, r.Again)
	s.Result.Tests.BuildOnly, s.Result.Partial = true, r.Only.Partial()
	if r.Only.Pattern != "" {
		s.Result.Again += " --test " + argv.Quote(r.Only.Pattern)
	}
	notePartial(&s.Result, r.Only)
	return s, errors.Join(err, s.exportCell())
}

func (s *session) save() error {
	s.Notes = nil
	for _, note := range s.Result.Notes {
		s.Notes = append(s.Notes, say.Stored(note))
	}
	return s.bare.Save(stateName, s.state)
}

func (r record) failed() bool { return !say.Text(r.Error).IsZero() }
