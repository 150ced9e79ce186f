package finding

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
)

var parsers = map[string]func(each func(Report)) *Parser{
	"sanitizer": NewSanitizer,
	"valgrind":  NewValgrind,
	"miri":      NewMiri,
	"cuda":      func(each func(Report)) *Parser { return NewComputeSanitizer("cuda-memcheck", each) },
}

// inProject takes /repo and relative paths for the user's code.
func inProject(path string) (string, bool) {
	relative := strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "D:"), "/repo/")
	return relative, !strings.HasPrefix(relative, "/") && !strings.HasPrefix(relative, ".")
}

func read(t testing.TB, format string, log io.Reader) ([]result.Finding, Log) {
	var findings []result.Finding
	parser := parsers[format](func(report Report) {
		if !report.Indirect {
			findings, _ = Merge(findings, report.Locate(inProject))
		}
	})
	_, err := io.Copy(parser, log)
	require.NoError(t, err)
	summary := parser.Finish()
	return findings, summary
}

// samples lists the logs of a format. Each starts with what it must give, up to a line "--".
func samples(t testing.TB, format string) map[string][2]string {
	paths, err := filepath.Glob(filepath.Join("testdata", format, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string][2]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		want, log, _ := strings.Cut(string(text), "--\n")
		all[filepath.Base(path)] = [2]string{want, log}
	}
	return all
}

func TestSamples(t *testing.T) {
	t.Parallel()
	for format := range parsers {
		for name, sample := range samples(t, format) {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				findings, log := read(t, format, strings.NewReader(strings.ReplaceAll(sample[1], "\n", lineEnd)))
				var got strings.Builder
				for _, found := range findings {
					fmt.Fprintf(&got, "%s %s %s:%d x%d [%s]\n", found.Tool, found.Kind, found.File, found.Line, found.Count, found.Function)
				}
				if log.Concluded {
					got.WriteString("concluded\n")
				}
				assert.Equal(t, sample[0], got.String(), "%s/%s", format, name)
			}
		}
	}
}

func TestCutOffReportStillCounts(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"overflow.txt", "leaks.txt", "race.txt"} {
		log := samples(t, "sanitizer")[name][1]
		headline := strings.Index(log, "Sanitizer: ")
		for end := headline + len("Sanitizer: "); end < len(log); end++ {
			findings, _ := read(t, "sanitizer", strings.NewReader(log[:end]))
			require.NotEmpty(t, findings, "%s cut at %d", name, end)
		}
	}
}

func TestHugeLogsGiveBoundedResults(t *testing.T) {
	t.Parallel()
	report := samples(t, "sanitizer")["overflow.txt"][1]
	findings, _ := read(t, "sanitizer", strings.NewReader(strings.Repeat(report, 10_000)))
	require.Len(t, findings, 1)
	assert.Equal(t, 10_000, findings[0].Count)

	var log strings.Builder
	log.WriteString("==1==ERROR: AddressSanitizer: \x1b[1mSEGV\x1b[0m " + strings.Repeat("é", 100_000) + "\n")
	log.WriteString(strings.Repeat("    #0 0x1 in f /repo/a.c:1\n", 10_000))
	for line := range 1000 {
		fmt.Fprintf(&log, "a.c:%d:1: runtime error: bad\n", line+1)
	}
	findings, _ = read(t, "sanitizer", strings.NewReader(log.String()))
	assert.Len(t, findings, Most)
	assert.Equal(t, "SEGV", findings[0].Kind)
	assertBounded(t, findings)
}

func assertBounded(t *testing.T, findings []result.Finding) {
	for _, found := range findings {
		assert.NotEmpty(t, found.Kind)
		assert.LessOrEqual(t, len(found.Report), longestText)
		for _, field := range []string{found.Kind, found.Message, found.Function} {
			assert.LessOrEqual(t, len(field), longestField)
			assert.True(t, utf8.ValidString(field))
			assert.False(t, strings.ContainsAny(field, "\r\n\x1b\x00"))
		}
	}
	sarif, err := SARIF("cell", findings, "spec.yaml")
	require.NoError(t, err)
	assert.True(t, json.Valid(sarif))
}

func fuzz(f *testing.F, format string) {
	for _, sample := range samples(f, format) {
		f.Add(sample[1])
	}
	f.Fuzz(func(t *testing.T, log string) {
		findings, _ := read(t, format, strings.NewReader(log))
		assertBounded(t, findings)
	})
}

func FuzzSanitizer(f *testing.F)        { fuzz(f, "sanitizer") }
func FuzzValgrind(f *testing.F)         { fuzz(f, "valgrind") }
func FuzzMiri(f *testing.F)             { fuzz(f, "miri") }
func FuzzComputeSanitizer(f *testing.F) { fuzz(f, "cuda") }

func TestSARIF(t *testing.T) {
	t.Parallel()
	sarif, err := SARIF("ci/test", []result.Finding{
		{Tool: "asan", Kind: "SEGV", File: "my src/a#1.c", Line: 4, Count: 2, Message: "SEGV on 0x0"},
		{Tool: "asan", Kind: "SEGV"},
	}, "ci.yaml")
	require.NoError(t, err)
	var document struct {
		Runs []struct {
			Tool    struct{ Driver struct{ Rules []any } }
			Results []struct{ Locations json.RawMessage }
		}
	}
	require.NoError(t, json.Unmarshal(sarif, &document))
	run := document.Runs[0]
	assert.Len(t, run.Tool.Driver.Rules, 1)
	const location = `[{"physicalLocation": {"artifactLocation": {"uri": %q}, "region": {"startLine": %d}}}]`
	assert.JSONEq(t, fmt.Sprintf(location, "my%20src/a%231.c", 4), string(run.Results[0].Locations))
	assert.JSONEq(t, fmt.Sprintf(location, "ci.yaml", 1), string(run.Results[1].Locations))
	assert.NotContains(t, string(sarif), `""`, "code scanning refuses empty strings")
}
