package coverage

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func profileOf(files map[string]marks) lcov.Profile {
	profile := lcov.Profile{}
	for path, text := range files {
		for i, mark := range text {
			if mark != lineUnmeasured {
				profile.File(path).Lines[i+1] = uint64(mark - lineMissed)
			}
		}
	}
	return profile
}

func baseOf(files map[string]marks) *base { return &base{Suites: snapshot{result.TotalSuite: files}} }

func judgeAgainst(b *base, maxDrop float64, files map[string]marks) (result.Cell, error) {
	cell := result.New("ci/test", "")
	err := (&record{Ran: true, gates: gates{MaxDrop: &maxDrop}, Base: b}).judge(&cell, profileOf(files))
	return cell, err
}

func TestTheDropIsJudgedExactly(t *testing.T) {
	t.Parallel()
	lines := func(ran int) map[string]marks {
		return map[string]marks{"a.c": marks(strings.Repeat("1", ran) + strings.Repeat("0", 3000-ran))}
	}
	_, err := judgeAgainst(baseOf(lines(3000)), 0.1, lines(2997))
	require.NoError(t, err)
	_, err = judgeAgainst(baseOf(lines(3000)), 0.1, lines(2996))
	require.EqualError(t, err, "line coverage fell by 0.14 points, from 100.0% (3000 of 3000) to 99.8% (2996 of 3000), and max-drop allows 0.1")
}

func TestTheChangeOfEachFile(t *testing.T) {
	t.Parallel()
	b := baseOf(map[string]marks{"old.c": "11.110", "same.c": "10", "gone.c": "1", "unbuilt.c": "1", "swap.c": "10"})
	b.Edits = map[string]edit{"moved.c": {"old.c", []hunk{{Line: 1, Added: 2}}}, "new.c": {}}
	b.Deleted = []string{"gone.c", "old.c"}
	cell, err := judgeAgainst(b, 100, map[string]marks{"moved.c": "0.10.000", "same.c": "10", "new.c": "1", "swap.c": "01"})
	require.NoError(t, err)
	ratio := func(covered, total int) result.Ratio { return result.Ratio{Covered: covered, Total: total} }
	assert.Equal(t, &result.Comparison{Lost: 4, Files: []result.FileChange{
		{File: "moved.c", From: "old.c", Base: ratio(4, 5), Lines: ratio(1, 6), Lost: 3},
		{File: "swap.c", Base: ratio(1, 2), Lines: ratio(1, 2), Lost: 1},
		{File: "new.c", Lines: ratio(1, 1)},
		{File: "gone.c", Deleted: true, Base: ratio(1, 1)},
		{File: "unbuilt.c", Base: ratio(1, 1)},
	}}, cell.Comparison)
	assert.Equal(t, []result.Problem{result.Loss("moved.c", 4, 7), result.Loss("swap.c", 1, 0)}, cell.Problems)
	assert.Equal(t, []string{"coverage no longer counts 1 file that the base's tests ran, such as unbuilt.c"}, say.Strings(cell.Warnings))
}

func TestTheBaseOfShards(t *testing.T) {
	t.Parallel()
	part := func(text marks) *base { return baseOf(map[string]marks{"a.c": text}) }
	broken := func() *base { return &base{Missing: say.Plain("it does not build")} }
	whole := part("1110")
	whole.Stored = true
	for want, merged := range map[string]*base{
		"2 of 4":                  part("1000").with(part("0100")),
		"3 of 4":                  broken().with(whole),
		"it does not build":       part("1000").with(broken()),
		"a shard has no checkout": part("1000").with(nil),
		"no base commit":          nil,
	} {
		cell, err := judgeAgainst(merged, 0, map[string]marks{"a.c": "1000"})
		assert.Contains(t, fmt.Sprint(err, cell.Warnings), want)
	}
}

func TestStoredLinesServeOnlyTheSameSetup(t *testing.T) {
	t.Parallel()
	measure := func(toolchain plan.Toolchain, steps any) (rig, []byte) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, History: true, Coverage: &plan.Coverage{Include: []plan.Text{"src"}, MaxDrop: "0"}}, sample)
		r.CI, r.Cell.Toolchain = true, plan.Toolchain{} // so that only the compiler tells them apart
		r.run(buildSample)
		r.test("", `"$SPECC_BUILD/t"`)
		require.NoError(t, Finish(t.Context(), r.step(), Ending{Steps: steps}))
		lines, err := ToStore([]string{r.Out.Path()})
		require.NoError(t, err)
		return r, lines
	}
	first, lines := measure(gcc, "steps")
	var kept stored
	require.NoError(t, json.Unmarshal(lines, &kept))
	assert.Equal(t, marks("11.00.00"), kept.Suites[result.TotalSuite]["src/lib.c"])

	usesIt := func(r rig, steps any) bool {
		r.Result.Comparison = nil
		require.NoError(t, r.Save(fetchedName, []stored{kept}))
		require.NoError(t, Finish(t.Context(), r.step(), Ending{Base: first.Root, Steps: steps}))
		return r.Result.Comparison != nil && r.Result.Comparison.Stored
	}
	assert.True(t, usesIt(first, "steps"))
	assert.False(t, usesIt(first, "other steps"))
	first.Secrets = true
	assert.False(t, usesIt(first, "steps"))
	other, lines := measure(gcc11, nil)
	assert.Nil(t, lines, "a cell in which a step failed is not kept")
	assert.False(t, usesIt(other, "steps"))
}

// BenchmarkStoredLines measures what 5,000 pushes of 100,000 lines in 400 files add to a repository. Each edits five files.
func BenchmarkStoredLines(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	code := func(lines int) (text []byte) {
		for len(text) < lines {
			mark := "..11110"[random.IntN(7)]
			text = append(text, slices.Repeat([]byte{mark}, 1+random.IntN(4))...)
		}
		return text[:lines]
	}
	name := func(i int) string { return fmt.Sprintf("src/part%d/file%d.c", i/20, i) }
	files := map[string]marks{}
	for i := range 400 {
		files[name(i)] = marks(code(250))
	}
	git := func(dir string, args ...string) *exec.Cmd {
		return exec.Command("git", append([]string{"-C", dir}, args...)...)
	}
	for b.Loop() {
		dir := b.TempDir()
		require.NoError(b, git(dir, "init", "-q", "--bare").Run())
		importer := git(dir, "fast-import", "--quiet")
		script, err := importer.StdinPipe()
		require.NoError(b, err)
		require.NoError(b, importer.Start())
		for range 5000 {
			for range 5 {
				path, at := name(random.IntN(400)), random.IntN(150)
				at = min(at, len(files[path])-10)
				files[path] = files[path][:at] + marks(code(5+random.IntN(11))) + files[path][at+10:]
			}
			data, err := json.Marshal(stored{storedVersion, []string{"setup"}, snapshot{result.TotalSuite: files}})
			require.NoError(b, err)
			fmt.Fprintf(script, "commit refs/specc/history\ncommitter a <a@b> 0 +0000\ndata 0\nM 100644 inline coverage/ci.json\ndata %d\n%s\n", len(data), data)
		}
		require.NoError(b, errors.Join(script.Close(), importer.Wait(), git(dir, "repack", "-adfq").Run()))
		pack, err := os.Stat(filesIn(dir, withExtension(".pack"))[0])
		require.NoError(b, err)
		b.ReportMetric(float64(pack.Size())/1e6, "MB")
	}
}
