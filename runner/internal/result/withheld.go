package result

import (
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/say"
)

// Withheld is the result as it may leave a job that has secrets. GitHub masks a
// secret only in the log and summary of that job, and never in an artifact, in
// another job's summary or in a comment.
//
// It starts from nothing and takes numbers, specc's own words, and paths that
// isSource confirms. So a field that is added later stays behind.
func (c *Cell) Withheld(isSource func(path string) bool) Cell {
	source := func(path string) string {
		if isSource(path) {
			return path
		}
		return ""
	}
	out := New(c.ID, c.Again)
	out.Status, out.Reason, out.Seconds, out.Coverage = c.Status, c.Reason.Withheld(), c.Seconds, c.Coverage
	out.Machine = c.Machine
	if strings.Trim(c.Commit, "0123456789abcdef") == "" {
		out.Commit, out.Unrelated = c.Commit, c.Unrelated
	}
	out.Comparison = c.Comparison // only files of the two checkouts are ever measured
	out.Note("this job has secrets, so the names and output that its programs printed are only in the cell's own log and summary")
	for _, note := range c.Notes {
		if c.IsWarning(note) {
			out.Warn("%s", note.Withheld())
		}
		out.Note("%s", note.Withheld())
	}

	t := c.Tests
	out.Tests = Tests{Passed: t.Passed, Failed: t.Failed, Skipped: t.Skipped, Flaky: t.Flaky, Unknown: t.Unknown, BuildOnly: t.BuildOnly, EmptyShard: t.EmptyShard}
	for i, failure := range t.Failures {
		if file := source(failure.File); file != "" {
			name := fmt.Sprintf("failure %d of %s", i+1, c.ID)
			out.Tests.Failures = append(out.Tests.Failures, TestFailure{Name: name, File: file, Line: failure.Line})
		}
	}
	withheld := func(f Finding) Finding {
		return Finding{Tool: f.Tool, Kind: f.KindText().Withheld().String(), File: source(f.File), Line: f.Line, Count: f.Count}
	}
	for _, f := range c.Findings {
		out.Findings = append(out.Findings, withheld(f))
	}
	for _, f := range c.Known {
		out.Known = append(out.Known, withheld(f))
	}
	out.Matched = c.Matched // the plan's own text
	for _, p := range c.Problems {
		switch file := source(p.File); {
		case file == "":
		case p.Kind == Uncovered:
			out.Problems = append(out.Problems, Gap(file, p.Line, p.EndLine))
		case p.Kind == Lost:
			out.Problems = append(out.Problems, Loss(file, p.Line, p.EndLine))
		case p.Level == annotation.Error:
			out.Problems = append(out.Problems, Problem{Level: p.Level, File: file, Line: p.Line, EndLine: p.EndLine, Message: "an error"})
		}
	}
	out.Rows = c.withheld()
	return out
}

func (b Bench) withheld(number int) Bench {
	unit := b.Unit
	if !slices.Contains([]string{"", "ns", "B", "B/s", "B/op", "allocs/op", "items/s", "instructions"}, unit) {
		unit = "units"
	}
	return Bench{
		Name: fmt.Sprint("benchmark ", number), Params: map[string]string{}, Unit: unit,
		Median: b.Median, Quartiles: b.Quartiles, Samples: b.Samples, CPU: b.CPU, PeakMemory: b.PeakMemory,
		Speedup: b.Speedup, SpeedupLow: b.SpeedupLow, SpeedupHigh: b.SpeedupHigh,
		Baseline: b.Baseline, Change: b.Change, Low: b.Low, High: b.High, Verdict: b.Verdict, Gate: b.Gate, New: b.New, Gone: b.Gone,
		Against: b.Against, Tag: b.Tag, Ratios: b.Ratios, P95: b.P95, Max: b.Max, Unmeasured: b.Unmeasured,
	}
}

// KindText is the finding's kind. That is read from a log, so it is specc's own word only if it is a known one.
func (f Finding) KindText() say.Text {
	if slices.Contains(strings.Fields(knownKinds), f.Kind) {
		return say.Plain(say.Own(f.Kind))
	}
	return say.Foreign(f.Kind)
}

const knownKinds = `
	error runtime-failure memory-leak data-race deadlock undefined-behavior unsupported-operation

	heap-buffer-overflow heap-use-after-free stack-buffer-overflow stack-buffer-underflow stack-overflow
	stack-use-after-return stack-use-after-scope dynamic-stack-buffer-overflow global-buffer-overflow
	container-overflow use-after-poison unknown-crash initialization-order-fiasco odr-violation
	double-free bad-free alloc-dealloc-mismatch new-delete-type-mismatch allocation-size-too-big calloc-overflow
	negative-size-param memcpy-param-overlap strcpy-param-overlap out-of-memory SEGV BUS FPE ILL ABRT

	use-of-uninitialized-value lock-order-inversion thread-leak bad-unlock double-lock destroy-locked-mutex
	invalid-mutex signal-unsafe-call errno-in-signal-handler

	signed-integer-overflow unsigned-integer-overflow integer-divide-by-zero float-divide-by-zero float-cast-overflow
	invalid-shift-base invalid-shift-exponent out-of-bounds-index null-pointer-use misaligned-pointer-use
	pointer-overflow nullptr-with-offset nullptr-with-nonzero-offset insufficient-object-size invalid-bool-load
	invalid-enum-load invalid-null-argument invalid-null-return invalid-builtin-use missing-return unreachable-call
	non-positive-vla-index function-type-mismatch dynamic-type-mismatch

	invalid-read invalid-write invalid-free invalid-access invalid-alignment invalid-size invalid-jump mismatched-free
	unaddressable-bytes uninitialised-value uninitialized-read overlap fishy-size realloc-size-zero barrier-error api-error
`
