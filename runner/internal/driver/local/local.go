// Package local runs cells on a developer's machine. It plays GitHub's part,
// so that the cells themselves go through the same code as in CI.
package local

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/near"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// Request is what `run` or `plan` was asked to do.
type Request struct {
	Root     string
	Plans    []*plan.Plan
	Patterns []string
	Event    string
	Inputs   []string // NAME=VALUE
	JSON     bool
	Verbose  bool

	// Test is a regular expression for the tests to run, and Failed asks for those that failed last time.
	Test   string
	Failed bool
	// Trial says that the plan is that of `specc try`, and is in no file.
	Trial bool

	Jobs  int // cells side by side
	Host  bool
	Setup bool
	// InContainer says that a run outside has started this one in the cell's container.
	InContainer bool
	// LinuxRunner provides a static binary that holds the plan, for a container.
	LinuxRunner func(ctx context.Context, p *plan.Plan, goarch string) (path string, err error)

	Env            proc.Env
	Stdout, Stderr io.Writer

	watchdog *proc.Watchdog
}

// pick is a cell that the request selects.
type pick struct {
	plan  *plan.Plan
	job   *plan.Job
	cell  *plan.Cell
	event string
	// failed is what --failed repeats.
	failed failures
}

func (r Request) allCells() (all []pick) {
	for _, p := range r.Plans {
		event := r.Event
		if event == "" {
			event = p.DefaultEvent()
		}
		for i := range p.Jobs {
			for c := range p.Jobs[i].Cells {
				all = append(all, pick{plan: p, job: &p.Jobs[i], cell: &p.Jobs[i].Cells[c], event: event})
			}
		}
	}
	return all
}

// MatchedSpecs names the specs that have a cell which a pattern matches. Without a pattern, any cell does.
func MatchedSpecs(r Request) (names []string) {
	all := r.allCells()
	matched := all
	if len(r.Patterns) > 0 {
		matched = nil
	}
	for _, pattern := range r.Patterns {
		matched = append(matched, matching(pattern, all)...)
	}
	for _, p := range matched {
		names = append(names, p.plan.Spec)
	}
	return slices.Compact(names)
}

// picks lists the selected cells in the order of their specs.
func (r Request) picks() ([]pick, error) {
	if err := r.checkEvent(); err != nil {
		return nil, err
	}
	all := r.allCells()
	wanted := map[*plan.Cell]bool{}
	for _, pattern := range r.Patterns {
		matched := matching(pattern, all)
		if len(matched) == 0 {
			return nil, r.noMatch(pattern, all)
		}
		for _, p := range matched {
			wanted[p.cell] = true
		}
	}
	return slices.DeleteFunc(all, func(p pick) bool {
		// A cell that is named in full runs whatever the event, so that any failure can be repeated.
		leftOut := slices.Contains(p.cell.NotOn, p.event) && !slices.Contains(r.Patterns, p.cell.ID)
		if r.Failed && r.Event == "" {
			leftOut = false // the event is that of the run that failed
		}
		if len(r.Patterns) == 0 {
			return leftOut || r.Event != "" && !runsOn(p.plan, r.Event)
		}
		return leftOut || !wanted[p.cell]
	}), nil
}

// runsOn holds for a callable spec on any event, which is its caller's.
func runsOn(p *plan.Plan, event string) bool {
	return slices.Contains(p.Events, event) || slices.Contains(p.Events, "workflow_call")
}

func (r Request) checkEvent() error {
	events := map[string]bool{}
	for _, p := range r.Plans {
		for _, event := range p.Events {
			events[event] = true
		}
	}
	if r.Event == "" || len(events) == 0 || slices.ContainsFunc(r.Plans, func(p *plan.Plan) bool { return runsOn(p, r.Event) }) {
		return nil
	}
	return fmt.Errorf("no spec runs on %q; the events are %s", r.Event, strings.Join(slices.Sorted(maps.Keys(events)), ", "))
}

// matching selects by whole segments. Where that finds nothing, * may span them, as in *asan*.
func matching(pattern string, all []pick) []pick {
	flat := strings.NewReplacer("/", " ").Replace
	for _, selects := range []func(id string) bool{
		// A glob would take a value such as "." for a folder.
		func(id string) bool { return strings.HasPrefix(id+"/", pattern+"/") },
		func(id string) bool { return glob.Match(pattern, id) },
		func(id string) bool {
			ok, _ := path.Match(flat(pattern), flat(id)) // a malformed pattern matches nothing
			return ok
		},
	} {
		if matched := slices.DeleteFunc(slices.Clone(all), func(p pick) bool { return !selects(p.cell.ID) }); len(matched) > 0 {
			return matched
		}
	}
	return nil
}

func (r Request) noMatch(pattern string, all []pick) error {
	if begun := matching(pattern+"*", all); len(begun) > 0 && strings.Contains(pattern, "/") {
		return fmt.Errorf("no cell matches %q; did you mean %q? `plan` lists them", pattern, begun[0].cell.ID)
	} else if len(matching("*"+pattern+"*", all)) > 0 {
		return fmt.Errorf("no cell matches %q; an id starts with its spec and job, so try '*%[1]s*'", pattern)
	}
	// A pattern may be any start of an id.
	var starts, ids []string
	for _, p := range all {
		ids = append(ids, p.cell.ID)
		for id := p.cell.ID; id != "." && id != "/"; id = path.Dir(id) {
			starts = append(starts, id)
		}
	}
	list := "`plan` lists them"
	if r.Trial { // there is no spec for `plan` to read
		list = "there are:\n  " + strings.Join(ids, "\n  ")
	}
	if nearest := near.Names(strings.Trim(pattern, "*"), starts); len(nearest) > 0 {
		return fmt.Errorf("no cell matches %q; did you mean %q? %s", pattern, nearest[0], list)
	}
	return fmt.Errorf("no cell matches %q; %s", pattern, list)
}
