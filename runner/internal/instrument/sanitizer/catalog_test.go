package sanitizer

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/workspace"
)

// lacks lists what is still to do before an entry of the catalog can work.
func lacks(t *testing.T, tool facts.Sanitizer) (missing []string) {
	need := func(has bool, format string, args ...any) {
		if !has {
			missing = append(missing, fmt.Sprintf(format, args...))
		}
	}
	need(len(tool.Compilers) > 0, "`compilers`")
	for _, other := range slices.Concat(tool.Joins, tool.Implies) {
		need(facts.SanitizerNamed(other).Compiled() && tool.Compiled(), "a compiled sanitizer on both sides of its join with %s", other)
	}
	switch tool.Kind {
	case facts.Runtime:
		need(tool.Reports.Variable != "", "`reports.variable`")
		need(tool.Reports.Banner != "", "`reports.banner`")
	case facts.Hardening:
		need(tool.For(facts.Rust).Flags == nil && tool.For(facts.Go).Flags == nil, "a control in probe.go for other languages than C")
	case facts.Checker:
		need(tool.Program == "valgrind", "a launcher in checkers.go, and a reader of its log in format/finding")
	case facts.GPUTool:
		need(tool.Program == "compute-sanitizer", "a launcher in checkers.go, and a reader of its log in format/finding")
		need(tool.GPU != "", "`gpu`")
	case facts.Interpreter:
		need(tool.Name == "miri", "a way to start it in checkers.go, and a reader of its output in format/finding")
	}
	if tool.Compiled() {
		need(tool.Check != "", "`check`, its name after -fsanitize=")
		need(len(tool.Evidence.Symbols) > 0, "`evidence.symbols`")
		need(tool.Evidence.Prefix != "" || tool.Evidence.LinkOnly, "`evidence.prefix`")
	}
	for _, compiler := range slices.Sorted(maps.Keys(tool.Compilers)) {
		need(!tool.Compiled() || len(tool.Compilers[compiler].Flags) > 0, "`flags` for %s", compiler)
		if tool.Compiled() || tool.Kind == facts.Checker {
			language := facts.Language(compiler)
			if language != facts.Rust && language != facts.Go {
				language = facts.C
			}
			file := "assets/" + probeSource(tool, language) + ".in"
			source, err := probeSources.ReadFile(file)
			require.NoError(t, err)
			need(strings.Contains(string(source), `"`+tool.Name+`"`), "a planted bug in %s", file)
		}
	}
	manual, err := os.ReadFile("../../../../docs/sanitizers.md")
	require.NoError(t, err)
	need(strings.Contains(string(manual), "`"+tool.Name+"`"), "a row in docs/sanitizers.md")
	return slices.Compact(slices.Sorted(slices.Values(missing)))
}

func TestEverySanitizerHasWhatItsKindNeeds(t *testing.T) {
	t.Parallel()
	taken := map[string]bool{"none": true}
	for _, tool := range facts.Sanitizers() {
		for _, what := range lacks(t, tool) {
			t.Errorf("the sanitizer %s in schemas/catalog.cue needs %s", tool.Name, what)
		}
		for _, name := range append([]string{tool.Name}, tool.Aliases...) {
			assert.False(t, taken[name], "the name %s is taken twice", name)
			taken[name] = true
		}
	}
}

func TestHalfAnEntryIsToldWhatItLacks(t *testing.T) {
	t.Parallel()
	half := facts.Sanitizer{
		Name: "newsan", Kind: facts.Runtime, Check: "new", Joins: []string{"usban"}, Reports: facts.Reports{Variable: "NEWSAN_OPTIONS"},
		Compilers: map[string]facts.Support{"clang": {Flags: []string{"-fsanitize=new"}}, "rust": {}},
	}
	assert.ElementsMatch(t, []string{
		"`evidence.prefix`", "`evidence.symbols`", "`flags` for rust", "`reports.banner`",
		"a compiled sanitizer on both sides of its join with usban", "a row in docs/sanitizers.md",
		"a planted bug in assets/probe.c.in", "a planted bug in assets/probe.rs.in",
	}, lacks(t, half))
}

// An entry's flags, planted bug and symbols are tried with the real compiler.
func TestEveryCompiledSanitizerProvesItself(t *testing.T) {
	t.Parallel()
	const busy = `#include <stdio.h>
		int main(int argc, char **argv) { char text[8]; return snprintf(text, sizeof text, "%d", argc + argv[0][0]) < 0; }`
	for _, tool := range facts.SanitizersWhere(facts.Sanitizer.Compiled) {
		t.Run(tool.Name, func(t *testing.T) {
			t.Parallel()
			toolchain := "clang"
			if _, has := tool.Compilers[toolchain]; !has {
				toolchain = "gcc"
			}
			c := newCell(t, toolchain, tool.Name, files{"t.c": busy})
			flags := tool.Compilers[toolchain].Flags
			c.Cell.Sanitize.Tools[0].Flags = flags
			require.NoError(t, c.probe(), "its planted bug")

			c.Env["REAL"], c.Env["FLAGS"] = realPath(t, toolchain), strings.Join(flags, " ")
			c.build(`$REAL $FLAGS -c t.c -o $B/t.o; $REAL $FLAGS $B/t.o -o $B/t`)
			require.NoError(t, c.verify(), "its `evidence.symbols`")
			c.build(`$REAL -c t.c -o $B/t.o; $REAL $B/t.o -o $B/t`)
			require.ErrorContains(t, c.verify(), "not instrumented with "+tool.Name)
		})
	}
}

func TestPlanWithAnUnknownSanitizer(t *testing.T) {
	t.Parallel()
	w := newCell(t, "clang", "newsan", nil).Workspace
	w.Purpose = workspace.Testing
	_, err := Configure(t.Context(), w)
	assert.ErrorContains(t, err, `this runner knows no sanitizer "newsan"`)
}
