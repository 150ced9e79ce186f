package view

import (
	"cmp"
	"slices"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
)

// finding is one through the pushes. It goes by its function, since lines move.
type finding struct {
	findingKey
	// State is open, known or gone.
	State  string `json:"state"`
	First  string `json:"first"`
	Last   string `json:"last"`
	Pushes int    `json:"pushes"`

	// states has what each cell that has ever seen it saw last.
	states map[string]string
}

type findingKey struct {
	Tool     string `json:"tool"`
	Kind     string `json:"kind"`
	File     string `json:"file"`
	Function string `json:"function,omitempty"`
}

// specRun counts the runs of one spec.
type specRun struct {
	spec   string
	number int
}

// retiredAfter is the runs of its spec that a cell may miss before it counts as removed.
const retiredAfter = 10

var statesByInterest = []string{"open", "known", "gone"}

func findingsOf(runs []history.Run) []*finding {
	all, index := []*finding{}, map[findingKey]*finding{}
	// present lists by cell what is not yet gone, and lastRan has the cell's last run.
	present, lastRan, runsOf := map[string][]*finding{}, map[string]specRun{}, map[string]int{}
	for _, run := range runs {
		spec := cellName(run.Spec, run.Call)
		runsOf[spec]++
		for _, cell := range run.Cells {
			name := cellName(cell.ID, run.Call)
			lastRan[name] = specRun{spec, runsOf[spec]}
			// A cell that did not build, or whose tests broke off, has shown nothing to be gone.
			if cell.Status == result.Passed || cell.Tests.Passed > 0 && cell.Tests.Failed == 0 {
				for _, f := range present[name] {
					f.states[name] = "gone"
				}
				present[name] = nil
			}
			for i, seen := range slices.Concat(cell.Known, cell.Findings) {
				key := findingKey{seen.Tool, seen.Kind, seen.File, seen.Function}
				if index[key] == nil {
					index[key] = &finding{findingKey: key, First: run.Commit, states: map[string]string{}}
					all = append(all, index[key])
				}
				f := index[key]
				if f.Last != run.Commit {
					f.Last, f.Pushes = run.Commit, f.Pushes+1
				}
				if f.states[name] = "open"; i < len(cell.Known) {
					f.states[name] = "known"
				}
				present[name] = result.AppendNew(present[name], f)
			}
		}
	}
	interest := func(state string) int { return slices.Index(statesByInterest, state) }
	for _, f := range all {
		f.State = "gone"
		for cell, state := range f.states {
			if last := lastRan[cell]; runsOf[last.spec]-last.number < retiredAfter && interest(state) < interest(f.State) {
				f.State = state
			}
		}
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *finding) int { return cmp.Compare(interest(a.State), interest(b.State)) })
	return all
}

// flakyTest has passed after failing at one commit: in a retry, or when the job was run again.
type flakyTest struct {
	Name   string   `json:"name"`
	Cells  []string `json:"cells"`
	Pushes int      `json:"pushes"`
	Last   string   `json:"last"`
}

func flakyOf(runs []history.Run) []*flakyTest {
	all, index := []*flakyTest{}, map[string]*flakyTest{}
	failed := map[[2]string][]string{}
	for _, run := range runs {
		for _, cell := range run.Cells {
			name := cellName(cell.ID, run.Call)
			attempt, flaked := [2]string{run.Commit, name}, cell.Tests.FlakyNames
			if cell.Status == result.Passed {
				flaked = slices.Concat(flaked, failed[attempt])
			}
			for _, failure := range cell.Tests.Failures {
				failed[attempt] = append(failed[attempt], failure.Name)
			}
			for _, test := range flaked {
				if index[test] == nil {
					index[test] = &flakyTest{Name: test}
					all = append(all, index[test])
				}
				f := index[test]
				if f.Cells = result.AppendNew(f.Cells, name); f.Last != run.Commit {
					f.Last, f.Pushes = run.Commit, f.Pushes+1
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *flakyTest) int { return cmp.Compare(b.Pushes, a.Pushes) })
	return all
}
