package profile

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"example.com/specc/runner/internal/format/flame"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
)

const differenceTool, differenceFile = "growth", "difference.svg"

// Slowdown is a benchmark that has failed its gate, ready to be run again.
type Slowdown struct {
	Head, Base Trial
	// Timed says that a harness fits its work to the clock, so that a slower side does less of it.
	// Ratio is then the measured cost of the head's work, against the baseline's, if that can be told.
	Timed bool
	Ratio float64
	// Overhead matches the stacks that are no part of the benchmark. It may be nil.
	Overhead *regexp.Regexp
	// Caveats say where the picture shows something other than what was measured.
	Caveats []string
}

// Trial is a command on one side, and what it takes without a tool.
type Trial struct {
	sweep.Side
	Command proc.Command
	Took    Usage
}

// Explainer has found a tool that can take stacks.
type Explainer struct{ p *profiler }

// NewExplainer prefers callgrind where exact is set, since samples cannot show the small changes that counts do.
func NewExplainer(ctx context.Context, w workspace.Workspace, exact bool) (Explainer, error) {
	if len(w.Emulator()) > 0 {
		return Explainer{}, say.Error("a profile would show only the emulator")
	}
	p := &profiler{w: w}
	programs := p.programs(ctx)
	if exact && programs.any("valgrind") == nil {
		return Explainer{p}, nil
	}
	p.hasPerf = programs.any("perf") == nil
	return Explainer{p}, programs.any("perf", "valgrind")
}

// Explain profiles both sides, draws their difference, and adds a profile to the result.
func (e Explainer) Explain(ctx context.Context, bench result.Bench, slow Slowdown) error {
	p := e.p
	var stacks [2]*flame.Stacks
	var cost, busy [2]float64
	for i, trial := range []Trial{slow.Base, slow.Head} {
		s := &subject{side: trial.Side, command: trial.Command, plain: trial.Took, scratch: p.w.Scratch, timed: slow.Timed, overhead: slow.Overhead}
		var err error
		if stacks[i], cost[i], err = p.collectStacks(ctx, s); err != nil && p.hasPerf {
			return s.blame(err)
		} else if err != nil {
			return err
		}
		if stacks[i].Total == 0 {
			return say.Error("the program hardly used the processor; the tool `timeline` of a profile step shows what it waits for")
		}
		busy[i] = cost[i] / trial.Took.wall.Seconds()
	}
	d := flame.Difference{Base: stacks[0], Head: stacks[1], Ratio: cost[1] / cost[0]}
	method, caveats := "from "+amount(&flame.Stacks{Total: d.Head.Total + d.Base.Total, Exact: d.Head.Exact}), slow.Caveats
	switch {
	case slow.Ratio > 0 && p.hasPerf && busy[1] < busy[0]/4:
		caveats = append(caveats, "the new code leaves the processor idle, and waits do not show here")
	case slow.Ratio > 0:
		d.Ratio = slow.Ratio
		method += ", scaled to the measured change"
	case !slow.Timed && len(caveats) == 0 && bench.Change != nil && d.Ratio-1 < *bench.Change/4:
		caveats = append(caveats, fmt.Sprintf("the total here changed by %+.1f%%, far less than was measured, so the cause may be one that these %s miss, such as a wait", 100*(d.Ratio-1), d.Head.Unit()))
	}
	row := result.Profile{Name: bench.Name, Point: bench.Point, Tool: differenceTool, Summary: "no function grew clearly"}
	grown := d.Grown(10)
	for _, function := range grown {
		row.Grown = append(row.Grown, result.Growth{Function: function.Name, Change: function.Share})
	}
	if len(grown) > 0 {
		row.Summary = shares("%+.1f%% in %s", grown[:min(len(grown), 3)])
		if strings.HasPrefix(grown[0].Name, "[") {
			caveats = append(caveats, grown[0].Name+" has no symbols there, and may have been stripped; a job with a profile step keeps links from stripping")
		}
	}
	remarks := append([]string{slow.Head.Origin(ctx), fmt.Sprintf("Measured %s against the baseline %.12s", bench.ChangeText(), slow.Base.Commit), "Drawn " + method}, caveats...)
	row.Summary = strings.Join(append([]string{row.Summary, method}, caveats...), "; ")
	folder := p.freeFolder(row.Label())
	for _, file := range []struct {
		name string
		data []byte
	}{{differenceFile, d.Graph("What grew in "+row.Label(), remarks...)}, {foldedFile, d.Head.Folded()}, {"baseline.folded", d.Base.Folded()}} {
		if err := p.w.Out.WriteFile(folder+"/"+file.name, file.data); err != nil {
			return err
		}
		row.Files = append(row.Files, folder+"/"+file.name)
	}
	p.w.Result.Profiles = append(p.w.Result.Profiles, row)
	printProfiles(p.w.Log, []result.Profile{row})
	return nil
}
