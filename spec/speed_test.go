package spec

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkWideInputs loads each kind of input, sound or not, at two sizes, of which one is ten times the other.
func BenchmarkWideInputs(b *testing.B) {
	const job = "on: push\njobs:\n a:\n  project: make\n"
	// A line with a %d is repeated.
	for name, files := range map[string]struct{ config, spec string }{
		"variables":         {spec: job + "  env:\n   V%d: a"},
		"unknown keys":      {spec: job + "  key%d: a"},
		"misspelt keys":     {spec: job + "  cancel-timeout-minutes%d: 1"},
		"rows":              {spec: job + "  matrix:\n   include:\n   - {a: %d}"},
		"misspelt axes":     {spec: job + "  matrix:\n   include:\n   - {targets: %d}"},
		"toolchains":        {"toolchains:\n a%d: {}", job + "toolchains:\n b%d: {}"},
		"templates":         {spec: job + "  extends:\n  - t%d\ntemplates:\n t%d: {env: {V%[1]d: a}}"},
		"unknown templates": {spec: job + "  extends:\n  - gone%d\ntemplates:\n t%d: {}"},
		"needs":             {spec: job + " j%d: {uses: a, needs: gone}"},
	} {
		for _, size := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "=", size), func(b *testing.B) {
				inputs := map[string][]byte{ConfigPath: widen(files.config, size), specPath: widen(files.spec, size)}
				b.ReportAllocs()
				for b.Loop() {
					Load(inputs)
				}
			})
		}
	}
}

func widen(text string, times int) (wide []byte) {
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.Contains(line, "%d") {
			wide = append(wide, line+"\n"...)
			continue
		}
		for i := range times {
			wide = fmt.Appendf(wide, line+"\n", i)
		}
	}
	return wide
}
