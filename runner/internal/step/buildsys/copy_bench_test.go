package buildsys

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// BenchmarkSecondCopy times what a second run spends on its copy of 20,000 files,
// one of which has changed. It reports the share of twice `git status` plus a second.
func BenchmarkSecondCopy(b *testing.B) {
	files := map[string]string{".specc/out/.gitignore": "*\n"}
	for i := range 20_000 {
		files[fmt.Sprintf("d%d/d%d/f%d.c", i/1000, i/20, i)] = strings.Repeat(fmt.Sprintf("int f%d;\n", i), 400)
	}
	w := worktest.New(b, plan.Cell{Project: plan.Project{System: "make"}}, files)
	timed := func(work func() error) float64 {
		start := time.Now()
		require.NoError(b, work())
		return time.Since(start).Seconds()
	}
	sh := func(script string) func() error {
		return func() error { return w.Command("sh", "-ec", script).Run(b.Context()) }
	}
	run := func() error {
		require.NoError(b, w.Scratch.Empty())
		p, done, err := begin(w)
		require.NoError(b, err)
		return p.refresh(b.Context(), &done)
	}
	// Files that are as new as the index are read again by every git command.
	timed(sh("git init -q; sleep 1; git add -A; git -c user.name=b -c user.email=b@example.invalid -c gc.auto=0 commit -qm Start"))
	first := timed(run)
	var status, second float64
	for b.Loop() {
		timed(sh("echo >> d0/d0/f0.c"))
		status += timed(sh("git status >/dev/null"))
		second += timed(run)
	}
	runs := float64(b.N)
	b.ReportMetric(second/(2*status+runs), "of-limit")
	b.ReportMetric(second/runs, "s/second-run")
	b.ReportMetric(status/runs, "s/git-status")
	b.ReportMetric(first, "s/first-run")
}
