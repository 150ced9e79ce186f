package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/trend"
	"example.com/specc/runner/internal/result"
)

const (
	// recentRecords has room for the pushes of several specs.
	recentRecords = 200
	shownPushes   = 20
)

// benchTrend is a benchmark that this run has changed, with its past.
type benchTrend struct {
	cell   *cell
	bench  result.Bench
	key    trend.Key
	series *trend.Series
}

// useHistory leaves the run's record for the history's job, and looks up the trends. Neither can change the verdict.
func (r *run) useHistory(ctx context.Context, in Input) {
	warn := func(what string, err error) {
		if err != nil {
			actions.Remark(in.Log, annotation.Warning, what+err.Error())
		}
	}
	warn("The push's record was not written: ", r.leaveRecord(in))
	warn("The history was not read: ", r.findTrends(ctx, in))
}

func (r *run) leaveRecord(in Input) error {
	record, isKept := history.ThisPush(in.Env)
	record.Spec, record.Call = in.Plan.Spec, r.call
	for _, c := range r.cells() {
		if c.state != notRun && c.state != missing && c.state != cancelled {
			record.Cells = append(record.Cells, c.whole())
		}
	}
	if !isKept || len(record.Cells) == 0 {
		return nil
	}
	data, err := record.Encode()
	if err != nil {
		return err
	}
	if err := in.Record.Empty(); err != nil {
		return err
	}
	return errors.Join(in.Record.WriteFile(history.RunFile, data), r.leaveLines(in.Record))
}

// whole is the cell's result with all of its shards.
func (c *cell) whole() result.Cell {
	whole := c.Cell
	if whole.ID, whole.Again, whole.Status = c.id, c.again[0], result.Passed; c.state >= tolerated {
		whole.Status = result.Failed
	}
	return whole
}

func (r *run) findTrends(ctx context.Context, in Input) (err error) {
	var changed []benchTrend
	for _, c := range r.cells() {
		if c.state == notRun {
			continue
		}
		for i, key := range trend.KeysOf(&history.Run{Spec: in.Plan.Spec, Call: r.call}, c.whole()) {
			if bench := c.Bench[i]; bench.Verdict == result.Slower || bench.Verdict == result.Faster {
				changed = append(changed, benchTrend{cell: c, bench: bench, key: key})
			}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	remote, err := history.Open(ctx, in.Env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remote.Close()) }()
	runs, damaged, err := remote.Recent(ctx, recentRecords)
	for _, line := range history.Describe(damaged) {
		actions.Remark(in.Log, annotation.Notice, line)
	}
	// A push that is run again is in the history already, and so may later ones be.
	if this, isKept := history.ThisPush(in.Env); isKept {
		if at := slices.IndexFunc(runs, func(run history.Run) bool { return run.Push() == this.Push() }); at >= 0 {
			runs = runs[:at]
		}
	}
	all := trend.Of(runs)
	for _, found := range changed {
		if at := slices.IndexFunc(all, func(s *trend.Series) bool { return s.Key == found.key && s.Compared }); at >= 0 {
			found.series = all[at]
			r.trends = append(r.trends, found)
		}
	}
	return err
}

func (p *page) trends(trends []benchTrend) {
	if len(trends) == 0 {
		return
	}
	var rows [][]string
	for _, t := range trends {
		pushes := min(len(t.series.Pushes), shownPushes)
		var steps []string
		for _, step := range t.series.Steps {
			if step.Push >= len(t.series.Pushes)-pushes {
				steps = append(steps, step.Text()+" at "+code(fmt.Sprintf("%.7s", step.Commit)))
			}
		}
		if len(steps) == 0 {
			steps = []string{"none"}
		}
		rows = append(rows, []string{p.label(t.cell), code(t.bench.Label()), t.bench.ChangeText(), code(t.series.Spark(pushes, 2*shownPushes)), number(pushes), strings.Join(steps, ", ")})
	}
	p.block("#### Recent trend")
	p.longTable([]string{"Cell", "Benchmark", "This change:", "Before it", "Pushes:", "Steps"}, rows)
}
