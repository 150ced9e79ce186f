// Package history keeps the results of pushes in the repository itself.
//
// The ref is a chain of commits, one for each run. A commit's tree holds that
// run alone, so adding one needs only the newest commit, however long the chain is.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// Version is that of the format of RunFile. Every later release must read it.
const Version = 1

// RunFile is the file that each commit of the history has.
const RunFile = "run.json"

// LargestRecord is in bytes. A record stays in the repository for ever.
const LargestRecord = 20 << 20

// ErrTooLarge is of a record that no run should leave.
var ErrTooLarge = errors.New("it has more than 20 MB, or more than 200,000 entries")

// Run is what one run of a workflow found at one commit.
type Run struct {
	Commit string `json:"commit"`
	// Before is the branch's commit before the push, and is empty for the first.
	Before  string `json:"before,omitempty"`
	Subject string `json:"subject,omitempty"`
	Spec    string `json:"spec"`
	// Call holds the inputs of a callable spec, which tell its calls apart.
	Call string    `json:"call,omitempty"`
	Date time.Time `json:"date,omitzero"`
	// ID is GitHub's number of the run, which grows from push to push, and stays in a re-run.
	ID      int64         `json:"id,omitempty"`
	Attempt int           `json:"attempt,omitempty"`
	URL     string        `json:"url,omitempty"`
	Cells   []result.Cell `json:"cells"`

	// record is the history's commit that it was read from.
	record string
}

type storedRun struct {
	Version int `json:"version"`
	Run
	Cells []storedCell `json:"cells"`
}

type storedCell struct {
	result.Cell
	Bench []storedBench `json:"bench,omitempty"`
}

// Encode gives a run's RunFile. It is kept for ever, so it has no output of any program, and no digit that is only noise.
func (r Run) Encode() ([]byte, error) {
	stored := storedRun{Version: Version, Run: r, Cells: []storedCell{}}
	for _, cell := range r.Cells {
		kept := storedCell{Cell: brief(cell)}
		for _, row := range cell.Bench {
			kept.Bench = append(kept.Bench, r.pack(row))
		}
		stored.Cells = append(stored.Cells, kept)
	}
	return json.Marshal(stored)
}

// listed is as much of a list as a record has.
func listed[T any](all []T) []T { return all[:min(len(all), 100)] }

func brief(c result.Cell) result.Cell {
	places := func(findings []result.Finding) (kept []result.Finding) {
		for _, f := range listed(findings) {
			kept = append(kept, result.Finding{Tool: f.Tool, Kind: f.Kind, File: f.File, Line: f.Line, Count: f.Count, Function: f.Function})
		}
		return kept
	}
	tests := c.Tests
	tests.Failures, tests.FlakyNames = nil, listed(tests.FlakyNames)
	for _, f := range listed(c.Tests.Failures) {
		tests.Failures = append(tests.Failures, result.TestFailure{Name: f.Name, File: f.File, Line: f.Line})
	}
	return result.Cell{
		ID: c.ID, Status: c.Status, Reason: say.Foreign(fmt.Sprintf("%.300s", c.Reason.String())), Seconds: c.Seconds, Again: c.Again, Machine: c.Machine,
		Tests: tests, Findings: places(c.Findings), Known: places(c.Known), Coverage: c.Coverage,
	}
}

// Decode reads a RunFile.
func Decode(data []byte) (Run, error) {
	if bytes.Count(data, []byte("{")) > 200_000 { // an empty one takes hundreds of bytes of memory
		return Run{}, ErrTooLarge
	}
	var stored storedRun
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Version > Version:
		return Run{}, fmt.Errorf("it has version %d of the format, which needs a newer specc", stored.Version)
	case err != nil:
		return Run{}, err
	case stored.Version < 1 || stored.Commit == "" || stored.Spec == "":
		return Run{}, errors.New("it lacks its version, its commit or its spec")
	}
	run := stored.Run
	run.Cells = make([]result.Cell, len(stored.Cells))
	for i, kept := range stored.Cells {
		cell := kept.Cell
		cell.Notes, cell.Problems, cell.Bench = []say.Text{}, []result.Problem{}, make([]result.Bench, len(kept.Bench))
		cell.Findings, cell.Known = append([]result.Finding{}, listed(cell.Findings)...), append([]result.Finding{}, listed(cell.Known)...)
		cell.Tests.Failures, cell.Tests.FlakyNames = listed(cell.Tests.Failures), listed(cell.Tests.FlakyNames)
		if cell.Coverage == nil {
			cell.Coverage = map[string]result.Coverage{}
		}
		for j := range kept.Bench {
			if err := run.unpack(&kept.Bench[j], &cell.Bench[j]); err != nil {
				return Run{}, err
			}
		}
		run.Cells[i] = cell
	}
	return run, nil
}
