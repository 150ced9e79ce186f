package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/report/census"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// unseen lists the known findings that this run is sure not to have seen.
func (r Request) unseen(tasks []*task) []plan.Known {
	if r.InContainer {
		return nil
	}
	results := map[string]*result.Cell{}
	for _, t := range tasks {
		results[t.cell.ID] = &t.outcome.Result
	}
	return census.Unseen(r.Plans, census.Cells(r.Plans, func(_ *plan.Job, c *plan.Cell) *result.Cell { return results[c.ID] }))
}

func printUnseen(out io.Writer, unseen []plan.Known) {
	if len(unseen) == 0 {
		return
	}
	const most = 10
	fmt.Fprintf(out, "\nNo cell saw %s of %s:\n", result.Count(len(unseen), "known finding"), configfile.Known)
	for _, known := range unseen[:min(len(unseen), most)] {
		fmt.Fprintln(out, "     ", result.Printable(finding.Describe(known)))
	}
	if len(unseen) > most {
		fmt.Fprintf(out, "      and %d more\n", len(unseen)-most)
	}
	fmt.Fprintln(out, "      `specc accept --prune` drops what is fixed")
}

// lastRun is the last result of each cell that has a sanitizer.
type lastRun struct {
	cells []census.Cell
	ended map[*plan.Cell]time.Time
	// changed is the source that was changed last, and changedAt when.
	changed   string
	changedAt time.Time
}

// readLastRun reads the results of the wanted cells.
func (r Request) readLastRun(ctx context.Context, wanted func(*plan.Cell) bool) (run lastRun, err error) {
	run.ended = map[*plan.Cell]time.Time{}
	run.cells = census.Cells(r.Plans, func(job *plan.Job, planned *plan.Cell) *result.Cell {
		if !wanted(planned) {
			return nil
		}
		run.consider(r.Root, job.Source.File)
		file := (&cell.Runner{Root: r.Root, Cell: planned}).Out().Path(result.File)
		data, readErr := os.ReadFile(file)
		var last result.Cell
		switch {
		case errors.Is(readErr, fs.ErrNotExist):
		case readErr != nil:
			err = errors.Join(err, readErr)
		case json.Unmarshal(data, &last) != nil || last.ID != planned.ID || last.Status == "":
			err = errors.Join(err, fmt.Errorf("%s is damaged; `specc run %s` writes it anew", r.relative(file), planned.ID))
		case len(last.Findings) > 0 && len(last.Unmatched) == 0:
			err = errors.Join(err, fmt.Errorf("%s is from an older specc; `specc run %s` writes it anew", r.relative(file), planned.ID))
		default:
			run.ended[planned] = disk.Modified(file)
			return &last
		}
		return nil
	})
	tracked, _ := git.Repository{Dir: r.Root, Env: r.Env}.List(ctx, "ls-files") // outside git, only the specs can be told from products
	for _, file := range tracked {
		if file != configfile.Known && !strings.HasPrefix(file, ".specc/") && !strings.HasPrefix(file, ".github/workflows/") {
			run.consider(r.Root, file)
		}
	}
	return run, err
}

func (l *lastRun) consider(root, file string) {
	// A date in the future would outdate every run.
	if at := disk.Modified(filepath.Join(root, file)); at.After(l.changedAt) && at.Before(time.Now()) {
		l.changed, l.changedAt = file, at
	}
}

func (l *lastRun) isStale(c census.Cell) bool {
	return c.Result != nil && l.ended[c.Planned].Before(l.changedAt)
}

// NewFindings lists the entries that would accept the last findings of the selected cells. It says what it passes over.
func NewFindings(ctx context.Context, r Request) (entries []plan.Known, err error) {
	picks, err := r.picks()
	if err != nil {
		return nil, err
	}
	run, err := r.readLastRun(ctx, func(c *plan.Cell) bool {
		return len(r.Patterns) == 0 || slices.ContainsFunc(picks, func(p pick) bool { return p.cell == c })
	})
	ran := slices.DeleteFunc(slices.Clone(run.cells), func(c census.Cell) bool { return c.Result == nil })
	switch {
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(picks, func(p pick) bool { return len(p.cell.Sanitize.Tools) > 0 }):
		return nil, errors.New("no selected cell has a sanitizer, so there are no findings to accept")
	case len(ran) == 0:
		return nil, fmt.Errorf("there is no earlier run to take findings from; run `%s` first", strings.Join(append([]string{"specc run"}, r.Patterns...), " "))
	}
	hasFresh := slices.ContainsFunc(ran, func(c census.Cell) bool { return !run.isStale(c) })
	var found []plan.Known
	for _, c := range ran {
		if hasFresh && run.isStale(c) && len(c.Result.Unmatched) > 0 {
			fmt.Fprintf(r.Stderr, "specc: passed over %s, which has not run since %s changed\n", c.Planned.ID, run.changed)
			continue
		}
		if c.Result.Status == result.Failed && len(c.Result.Findings) == 0 && !run.isStale(c) {
			fmt.Fprintf(r.Stderr, "specc: %s failed without a finding, which no entry can mend\n", c.Planned.ID)
		}
		if c.Result.Partial {
			fmt.Fprintf(r.Stderr, "specc: %s last ran only some of its tests, so the others' findings are not accepted\n", c.Planned.ID)
		}
		found = append(found, c.Result.Unmatched...)
	}
	return r.newEntries(found, ran[0].Planned.Sanitize.Known), nil
}

// newEntries leaves out the entries that are there already, or can be none.
func (r Request) newEntries(found, known []plan.Known) (entries []plan.Known) {
	// Of two names for one function, the one with its scopes is kept.
	slices.SortFunc(found, func(a, b plan.Known) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(finding.OwnName(a.Function), finding.OwnName(b.Function)),
			cmp.Compare(len(b.Function), len(a.Function)), cmp.Compare(finding.Describe(a), finding.Describe(b)))
	})
	for _, entry := range slices.Compact(found) {
		covers := func(other plan.Known) bool { return finding.Covers(other, entry) }
		switch {
		case entry.Kind == finding.RuntimeFailure || facts.SanitizerNamed(entry.Tool).Name == "":
			fmt.Fprintf(r.Stderr, "specc: cannot accept a %s of %s: the checker gave up, and checked nothing\n", finding.RuntimeFailure, result.Printable(entry.Tool))
		case !finding.IsAcceptable(entry):
			fmt.Fprintf(r.Stderr, "specc: cannot accept a %s of %s that names no file and no function of the program; build with debug information, or write a suppression\n",
				result.Printable(entry.Kind), entry.Tool)
		case !slices.ContainsFunc(known, covers) && !slices.ContainsFunc(entries, covers):
			entries = append(entries, entry)
		}
	}
	return entries
}

// UnseenFindings lists the known findings that no cell saw in its last run. Every cell with a sanitizer must have run all its tests.
func UnseenFindings(ctx context.Context, r Request) ([]plan.Known, error) {
	run, err := r.readLastRun(ctx, func(*plan.Cell) bool { return true })
	if err != nil {
		return nil, err
	}
	const most = 10
	var short []string
	for _, c := range run.cells {
		if run.isStale(c) {
			short = append(short, c.Planned.ID+" has not run since "+run.changed+" changed")
		} else if why := c.Shortfall(); why != "" {
			short = append(short, c.Planned.ID+" "+why)
		}
	}
	if len(short) > most {
		short = append(short[:most], fmt.Sprintf("and %d more", len(short)-most))
	}
	if short != nil {
		return nil, fmt.Errorf("--prune needs every cell with a sanitizer to have run all its tests, so no file was changed:\n  %s\n"+
			"Run them, or delete the entries from %s by hand", strings.Join(short, "\n  "), configfile.Known)
	}
	return census.Unseen(r.Plans, run.cells), nil
}
