package coverage

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func checkout(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	worktest.Write(t, dir, files)
	return dir
}

func TestTheMinimumIsJudgedExactly(t *testing.T) {
	t.Parallel()
	under := func(covered, total int, minimum float64) []string {
		return say.Strings(shortfall("coverage", result.Ratio{Covered: covered, Total: total}, &minimum))
	}
	assert.Empty(t, under(4, 5, 80))
	assert.Empty(t, under(551, 1000, 55.1))
	assert.Empty(t, under(0, 0, 100))
	assert.Equal(t, []string{"coverage is 79.9% (7999 of 10000), under the minimum of 80%"}, under(7999, 10000, 80))
}

func TestChangedLines(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(library, 3)
	r := newRig(t, plan.Cell{}, map[string]string{
		"same.c":           library,
		"line ends.c":      strings.ReplaceAll(library, "\n", "\r\n"),
		`odd "näme".c`:     "a\ndiff --git a/old/0 b/new/0\n@@ -1 +9,9 @@\nc\n",
		"shorter.c":        "a\nc\n",
		"new.c":            "x\ny",
		"elsewhere/long.c": "first\n" + long,
	})
	base := checkout(t, map[string]string{
		"same.c": library, "line ends.c": library, `odd "näme".c`: "a\nb\nc\n", "shorter.c": "a\nb\nc\n", "moved.c": long,
	})
	edits, err := editsOf(t.Context(), r.Workspace, base, []string{"same.c", "line ends.c", `odd "näme".c`, "shorter.c", "new.c", "elsewhere/long.c"})
	require.NoError(t, err)
	changed := map[string][]int{}
	for file, edit := range edits {
		if lines := edit.lines(); lines != nil {
			changed[file] = lines
		}
	}
	assert.Equal(t, "moved.c", edits["elsewhere/long.c"].From)
	assert.Empty(t, edits["new.c"].From)
	assert.Equal(t, []int{1, 3}, []int{edits["shorter.c"].origin(1), edits["shorter.c"].origin(2)})
	assert.Equal(t, []int{0, 1}, []int{edits["elsewhere/long.c"].origin(1), edits["elsewhere/long.c"].origin(2)})
	assert.Equal(t, map[string][]int{`odd "näme".c`: {2, 3}, "new.c": {1, 2}, "elsewhere/long.c": {1}}, changed)
}

func TestMinPatchAnnotatesWhatNoTestRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: &plan.Coverage{Include: []plan.Text{"src"}, Min: "60", MinPatch: "75%"}}, sample)
	r.run(buildSample)
	r.test("", `"$SPECC_BUILD/t"; "$SPECC_BUILD/t" half`)

	require.NoError(t, r.finish(""))
	require.NoError(t, r.finish(checkout(t, sample)))
	assert.Equal(t, []string{
		"min-patch was not judged: this run has no base commit to compare with",
		"min-patch had nothing to judge: no measured line changed",
	}, say.Strings(r.Result.Notes))

	err := r.finish(checkout(t, map[string]string{"src/lib.c": library[:strings.Index(library, "int half")]}))
	require.EqualError(t, err, "coverage of the changed lines is 50.0% (2 of 4), under the minimum of 75%")
	assert.Equal(t, []result.Problem{
		{Level: "warning", File: "src/lib.c", Line: 7, EndLine: 8, Message: "no test runs the changed lines 7 to 8", Kind: result.Uncovered},
	}, r.Result.Problems)
	assert.FileExists(t, r.Out.Path("coverage", "html", "index.html"), "a failed gate still leaves the view")
}

func TestShardsAreMergedBeforeTheGate(t *testing.T) {
	t.Parallel()
	var outs []string
	for i, test := range []string{`"$SPECC_BUILD/t"`, `"$SPECC_BUILD/t" half`, "true"} {
		gates := &plan.Coverage{Include: []plan.Text{"src"}, Min: "60", MinPatch: "60"}
		r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: gates, Shard: plan.Shard{Index: i + 1, Count: 3}}, sample)
		r.run(buildSample)
		r.test("unit/fast", test)
		require.NoError(t, r.finish(t.TempDir()), "one shard is not judged")
		outs = append(outs, r.Out.Path())
	}
	var whole result.Cell
	require.NoError(t, JudgeShards(&whole, outs))
	assert.Equal(t, result.Ratio{Covered: 4, Total: 6}, whole.Coverage["unit/fast"].Lines)
	assert.Equal(t, result.Ratio{Covered: 4, Total: 6}, whole.Coverage["total"].Patch)
	assert.ErrorContains(t, JudgeShards(&whole, outs[1:]), "line coverage is 33.3% (2 of 6)")
	assert.ErrorContains(t, JudgeShards(&whole, outs[2:]), "coverage is empty")

	var unmeasured result.Cell
	require.NoError(t, JudgeShards(&unmeasured, []string{t.TempDir()}))
	assert.Nil(t, unmeasured.Coverage)
}

func TestWhichFilesAreMeasured(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"src/a.c": "", "src/a_test.c": "", "src/zlib/z.c": "", "src/zlib/.git": "", "main.c": "",
		"build/_deps/fmt/f.c": "", "subprojects/x/x.c": "", "subprojects/x/.meson-subproject-wrap-hash.txt": "",
	}
	for want, coverage := range map[string]plan.Coverage{
		"main.c src/a.c src/a_test.c": {},
		"src/a.c src/a_test.c":        {Include: []plan.Text{"./src/"}},
		"main.c src/a.c":              {Exclude: []plan.Text{"**/*_test.c"}},
		"src/a.c":                     {Include: []plan.Text{"src/**", "!src/*_test.c"}},
		"src/zlib/z.c":                {Include: []plan.Text{"src/zlib/**"}},
	} {
		r := newRig(t, plan.Cell{Coverage: &coverage}, files)
		c := collection{sources: newSources(r.Workspace), profile: lcov.Profile{}}
		counts := lcov.Profile{}
		counts.File("/usr/include/stdio.h")
		counts.File("generated.c")
		for name := range files {
			if strings.HasSuffix(name, ".c") {
				counts.File(name)
			}
		}
		c.add(counts, r.Build.Path())
		assert.Equal(t, want, strings.Join(c.profile.Paths(), " "))
	}
}

func TestSuiteFilesNeverCollide(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "unit tests.lcov", tracefileName("unit tests", nil))
	assert.Equal(t, "_.-..-x.lcov", tracefileName("../../x", nil))
	assert.Equal(t, "Total-2.lcov", tracefileName("Total", []string{"total.lcov"}))
}

func TestTheViewShowsSourceAsText(t *testing.T) {
	t.Parallel()
	const name = `.hidden/<b>"x#.c`
	r := newRig(t, plan.Cell{}, map[string]string{name: "<script>\nnever();\n"})
	total := lcov.Profile{}
	total.File(name).Lines = map[int]uint64{1: 7, 2: 0}
	r.Result.Coverage = map[string]result.Coverage{"total": total.Summary(), "<i>": {}}
	require.NoError(t, writeView(r.Workspace, originOf(t.Context(), r.Workspace), total, record{Changed: map[string][]int{name: {2}}}))

	read := func(page string) string {
		data, err := os.ReadFile(r.Out.Path("coverage", "html", page))
		require.NoError(t, err)
		return string(data)
	}
	assert.Contains(t, read("index.html"), `href="-b--x%23.c.`)
	assert.NotContains(t, read("index.html"), "<i>")
	for _, page := range []string{"index.html", pageName(name)} {
		assert.Regexp(t, `<p>No commit · .* CPUs, .* · \d{4}-\d\d-\d\d`, read(page))
	}
	assert.Contains(t, read(pageName(name)), `class="hit"><td><a href=#L1>1</a><td>7<td><td>&lt;script&gt;`)
	assert.Contains(t, read(pageName(name)), `id=L2 class="missed changed"`)
}

func TestTheIndexHasFolders(t *testing.T) {
	t.Parallel()
	total := lcov.Profile{}
	for _, name := range strings.Fields("a.c src/io/deep/f.c src/io/deep/g.c src/io.c src/x/y.c") {
		total.File(name).Lines[1] = 1
	}
	var rows []string
	row := regexp.MustCompile(`data-depth=(\d).*?data-key="(.*?)".*?<td class=dim>(\d)/`)
	for _, match := range row.FindAllStringSubmatch(indexTables(nil, total, nil), -1) {
		rows = append(rows, strings.Join(match[1:], " "))
	}
	assert.Equal(t, []string{"0 src/ 4", "1 io/deep/ 2", "2 f.c 1", "2 g.c 1", "1 x/ 1", "2 y.c 1", "1 io.c 1", "0 a.c 1"}, rows)
}
