package verdict

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/diag/diagtest"
	"example.com/specc/schemas"
	"example.com/specc/spec"
)

var builtIn = New(schemas.CUE)

// stricter has constraints that the rules lack.
var stricter = New(func() []byte {
	source := string(schemas.CUE())
	for pattern, replacement := range map[string]string{
		`package schemas\n`:                  "$0\nimport \"list\"\n",
		`shards\?: #Positive`:                "$0 & <=4",
		`count\?: #Positive`:                 "$0 & <=8",
		`install\?: #Script`:                 `$0 & !~"curl"`,
		`required\?( *: bool\n\n\t// Keeps)`: "required!$1",
		`"min-patch"\?: \S+`:                 "$0 & >=50",
		`logs\?: \S+`:                        "logs?: [...string] & list.MaxItems(2)",
		`\tpaths\?: #Texts.*`:                "",
		`attempts!: #Positive`:               "$0 & <10",
		`to!: #Amount`:                       "$0 & >=from",
		`#Data: +#Literal \| nu`:             `#Data: string & !="forbidden" | number | bool | nu`,
	} {
		changed := regexp.MustCompile(pattern).ReplaceAllString(source, replacement)
		if changed == source {
			panic("the schema has no " + pattern)
		}
		source = changed
	}
	return []byte(source)
})

func load(t testing.TB, specs ...string) *spec.Set {
	files := map[string][]byte{}
	for i, text := range specs {
		files[fmt.Sprintf("%s/s%d.yaml", spec.Dir, i)] = []byte(text)
	}
	set, faults := spec.Load(files)
	require.False(t, faults.HasErrors(), "%v", faults)
	return set
}

func TestWhatOnlyCUERefusesIsAnErrorAtItsPlace(t *testing.T) {
	diagtest.Run(t, "testdata/*.txtar", func(files map[string][]byte) diag.List {
		set, faults := spec.Load(files)
		return slices.Concat(faults, builtIn.Check(set), stricter.Check(set))
	})
}

func TestFilesWithoutSpeccsKeysNeedNoSchema(t *testing.T) {
	judge := New(func() []byte {
		t.Error("the schema was asked for")
		return schemas.CUE()
	})
	set, faults := spec.Load(map[string][]byte{spec.ConfigPath: []byte("{}"), spec.Dir + "/ci.yaml": []byte(`on: push
jobs:
  plain: {runs-on: x, env: {project: a}, strategy: {matrix: {shards: [1]}}, steps: [{run: make}, {uses: a/b@v1, with: {retry: 2}}]}
  call: {uses: a/b/c.yml@v1}
`)})
	require.Empty(t, faults)
	assert.Empty(t, judge.Check(set))
}

func TestOnlyWhatIsNeededIsCompiledAndOnlyOnce(t *testing.T) {
	reads := 0
	judge := New(func() []byte {
		reads++
		return schemas.CUE()
	})
	set := load(t, "{on: push, report: {comment: true}, jobs: {a: {runs-on: x, steps: [{run: a}]}}}")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { assert.Empty(t, judge.Check(set)) })
	}
	group.Wait()
	assert.Equal(t, 1, reads)
	require.Equal(t, []string{"Spec"}, slices.Collect(maps.Keys(judge.schema().compiled)))
}

func TestWhatTheRulesPassIsAccepted(t *testing.T) {
	jobs := []string{
		"{project: make, shards: 2.0}", "{project: make, shards: 0x2}", "{project: make, shards: 1e1}", "{project: make, shards: 010}",
		"{project: make, shards: +2}", "{project: make, shards: 0o7}", "{project: make, shards: '02'}", "{project: make, shards: 2.}",
		"{coverage: {min: 100.00000000000000001, min-patch: .5}}", "{coverage: {min: -0.0, min-patch: 1e-320}}",
		"{logs: [1.10, .inf, -.inf, .nan, 1e999, 1e300, -1, True, 123456789012345678901234567890]}",
		"{project: {system: make, defines: {A: , B: ~, C: null}}, steps: [{build: }, test, {test: null, retry: 2.0}]}",
		`{sysctl: {"#a": "\\(b)", _c: "\0\ufeff\"", "": '', 1: "'''", "\u00e9": a, "e\u0301": b}}`,
		"{matrix: {a: {}, b: [[], {}, null], include: {}, exclude: []}}",
		// The rules only warn of these keys.
		"{setup: [{run: a, future: 1}, {uses: a/b@v1, future: [2]}], steps: [{build: , future: 3}], future: 4}",
	}
	for _, job := range jobs {
		assert.Empty(t, builtIn.Check(load(t, "{on: future, jobs: {a: "+job+"}}")), job)
	}
	assert.Empty(t, builtIn.Check(load(t, "{on: push, targets: {t: {runs-on: {group: g, future: 1}, container: {future: 2}}}, jobs: {a: {project: go}}}")))
}

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, i%173, i/173)
	}
	return text.String()
}

func TestALargeValueIsJudgedToItsLastEntry(t *testing.T) {
	deep := strings.Repeat("{a: [", 20) + "forbidden" + strings.Repeat("]}", 20)
	for _, last := range []string{"{a: 1, b: forbidden}", deep} {
		set := load(t, "on: push\njobs:\n a:\n  matrix:\n   exclude:\n"+repeat(2000, "   - {a: %[2]d, b: %[3]d}")+"   - "+last)
		assert.Empty(t, builtIn.Check(set))
		faults := stricter.Check(set)
		require.Len(t, faults, 1)
		assert.Equal(t, [2]int{2006, 6 + strings.Index(last, "forbidden")}, [2]int{faults[0].Pos.Line, faults[0].Pos.Column})
	}
}

func TestRowsCostNoMoreThanTheirDifferentEntries(t *testing.T) {
	var claims claims
	claims.gatherFile("Spec", load(t, "on: push\njobs:\n a:\n  matrix:\n   exclude:\n"+repeat(10_000, "   - {a: %[2]d, b: %[3]d}")).Specs[0].Root)
	require.Len(t, claims, 1)
	total := 0
	for _, part := range newCutter(partValues).cut(claims[0].form, claims[0].Value) {
		values, _ := measure(part)
		assert.LessOrEqual(t, values, partValues+10)
		total += values
	}
	assert.Less(t, total, 1000)
}
