package shape

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// entry is the value of a key named k, on the first line of a file.
func entry(t *testing.T, value string) tree.Pair {
	t.Helper()
	root, faults := tree.Parse("test.yaml", []byte("k: "+value))
	require.Empty(t, faults, value)
	return root.Pairs[0]
}

// ruleOf links a rule that is written as in rules.json.
func ruleOf(t *testing.T, text string) *Rule {
	t.Helper()
	var rule Rule
	require.NoError(t, json.Unmarshal([]byte(text), &rule))
	Language{"A": &rule}.Link()
	return &rule
}

func said(faults diag.List) string {
	var lines []string
	for _, d := range faults {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s: %s; %s", d.Severity, d.Code, d.Message, d.Hint), "; "))
	}
	return strings.Join(lines, "\n")
}

func TestTypesBoundsAndPatterns(t *testing.T) {
	for _, c := range []struct{ rule, good, bad string }{
		{`{"type":"null"}`, `[null, ~, NULL]`, `['', 'null', 0, [], {}]`},
		{`{"type":"boolean"}`, `[true, False, TRUE]`, `['true', yes, on, 1, null]`},
		{`{"type":"string"}`, `[a, '', '1', 1_000, 0b1, yes, 1.2.3]`, `[1, true, null, [a], {a: b}]`},
		{`{"type":"number"}`, `[1, -2.5, 1e3, 0x1f, 0o7, .5, .inf, .nan]`, `['1', 1x, true, null]`},
		{`{"type":"number","integer":true}`, `[2, 2.0, 0x2, 1e3, 010, -0.0]`, `[2.5, 1e-1, .inf, -.inf, 1e999, .nan]`},
		{`{"type":"number","min":0,"max":100}`, `[0, 100, 99.5, 0x64]`, `[-0.1, 100.1, 0x65, .inf, .nan]`},
		{`{"type":"string","values":["a","1"]}`, `[a, 'a', '1']`, `[A, '', 1]`},
		{`{"type":"string","nonEmpty":true}`, `[a, ' ']`, `['']`},
		{`{"type":"string","match":"^a","notMatch":"z$"}`, `[a, aza]`, `[ba, az, "b\na"]`},
		{`{"type":"array","items":{"type":"number"}}`, `[[], [1, 2]]`, `[1, [1, a], [[1]], {}]`},
		{`{"type":"array","nonEmpty":true,"items":{"type":"number"}}`, `[[1]]`, `[[]]`},
		{`{"any":[{"type":"boolean"},{"type":"array","items":{"ref":"A"}}]}`, `[true, [], [[true], false]]`, `[1, [[1]]]`},
		{`{"type":"object","rest":{"type":"number"},"keys":{"type":"string","match":"^[a1]$"}}`, `[{}, {a: 1, 1: 2}]`, `[{a: b}, {b: 1}, []]`},
		{`{"type":"object","fields":[{"name":"a","own":true,"required":true,"rule":{"type":"null"}}],"rest":{"type":"number"}}`, `[{a: ~, xyz: 1}]`, `[{xyz: 1}, {a: 1}, {a: ~, xyz: ~}]`},
	} {
		rule := ruleOf(t, c.rule)
		for values, good := range map[string]bool{c.good: true, c.bad: false} {
			list := entry(t, values)
			for i, value := range list.Value.Items {
				_, faults := rule.Check(tree.Pair{Key: list.Key, Value: value}, Whole)
				assert.Equal(t, good, !faults.HasErrors(), "%s on item %d of %s", c.rule, i, values)
			}
		}
	}
}

func TestMessagesAndHints(t *testing.T) {
	for _, c := range []struct{ definition, value, want string }{
		{"Positive", `0`, `error bad-value: "k" must be a whole number above 0, not "0"`},
		{"Positive", ``, `error bad-value: "k" must be a whole number above 0, not empty; give it a value, or remove it`},
		{"Positive", `'${{ vars.N }}'`, `error expression-not-allowed: "k" takes no expression; write the value out`},
		{"Switch", `'true'`, `error bad-value: "k" must be true or false, not "true"; remove the quotes`},
		{"Combine", `pairwse`, `error bad-value: unknown value "pairwse" for "k"; did you mean "pairwise"?`},
		{"Axis", `[]`, `error bad-value: "k" is an empty list; add an item, or remove the key`},
		{"Texts", `[[a]]`, `error bad-value: an item of "k" must be text, not a list`},
		{"Texts", `{a: b}`, `error bad-value: "k" must be text or a list, not a mapping; start each item with a dash`},
		{"Value", "\n  echo a: b", `error bad-value: "k" must be text, not a mapping; put text that holds a colon in quotes`},
		{"Values", `A:b`, `error bad-value: "k" must be a mapping, not "A:b"; put a space after the colon`},
		{"Values", `[a]`, "error bad-value: \"k\" must be a mapping, not a list; write `key: value` lines, with no dashes"},
		{"Project", `{dir: '${{ a'}`, `error bad-expression: this expression is never closed; end it with }}`},
		{"Project", `{system: '${{ vars.S }}'}`, `error expression-not-allowed: "system" takes no expression, other than one of the matrix alone; it is needed when compiling: write the value out, or make it a matrix value`},
		{"Job", `{filesystems: {1a: {type: xfs}}}`, `error bad-name: "1a" is not a name of letters, digits, _ and - that starts with a letter or _`},

		// Keys.
		{"GPU", `{}`, `error missing-key: "k" needs the key "vendor"`},
		{"GPU", `{vendr: amd}`, `error unknown-key: unknown key "vendr" in "k"; did you mean "vendor"?`},
		{"Gate", `{xyz: 1}`, `error unknown-key: unknown key "xyz" in "k"; it takes each, geomean, by-name or strict`},
		{"Matrix", `{targes: 1, exclud: []}`, `error unknown-key: unknown key "exclud" in "k"; did you mean "exclude"?`},
		{"Job", `{defines: {}}`, `error unknown-key: unknown key "defines" in a job; it belongs under "project"`},
		{"Job", `{project: {shards: 2}}`, `error unknown-key: unknown key "shards" in "project"; it belongs one level up, beside "project"`},
		{"Step", `{run: a, report: {}}`, `error unknown-key: unknown key "report" in a step; it is specc's, and belongs at the top of a spec`},

		// Forms.
		{"Step", `{run: a, uses: b}`, `error conflicting-keys: "uses" cannot stand beside "run" in a step`},
		{"Step", `{uses: b, run: a}`, `error conflicting-keys: "run" cannot stand beside "uses" in a step`},
		{"Step", `{use: a}`, `error unknown-key: unknown key "use" in a step; did you mean "uses"?`},
		{"Step", `bench`, `error bad-value: "bench" cannot stand alone; write it as a key, with a colon and run under it`},
		{"Job", `{secrets: inherit}`, `error conflicting-keys: "secrets" needs "uses" beside it in a job`},
		{"SetupStep", `{name: a}`, `error missing-key: a setup step needs one of the keys run or uses; a dash starts a new item, so check the dashes here and on the next line`},

		// GitHub may know more, and reads numbers in its own way.
		{"Step", `{run: a, future: 1}`, `warning unknown-key: unknown key "future" in a step; it goes to GitHub as written, and GitHub refuses a key that it does not know`},
		{"WatchType", `future`, `warning unknown-value: unknown value "future" for "k"; it goes to GitHub as written; the known ones are started`},
		{"WatchType", `startd`, `error bad-value: unknown value "startd" for "k"; did you mean "started"?`},
		{"Values", `{V: 1.10}`, `warning retyped-number: GitHub reads 1.10 as the number 1.1; write '1.10' to keep it as typed`},
		{"Project", `{defines: {V: 1.10}}`, ``},
	} {
		_, faults := Check(c.definition, entry(t, c.value), Whole)
		assert.Equal(t, c.want, said(faults), "%s: %s", c.definition, c.value)
	}
}

func TestAFaultIsAtItsKeyOrValue(t *testing.T) {
	// The fault must point just after the ‸.
	for _, marked := range []string{`{shards: ‸x}`, `{‸shrds: 1}`, `{logs: [a, ‸[b]]}`, `{filesystems: {‸a: {}}}`, `{steps: [‸{name: a}]}`, `{logs: 'a ‸${{ b'}`} {
		before, after, _ := strings.Cut(marked, "‸")
		_, faults := Check("Job", entry(t, before+after), Whole)
		require.Len(t, faults, 1, marked)
		assert.Equal(t, len("k: ")+len(before)+1, faults[0].Pos.Column, marked)
	}
}

func TestModes(t *testing.T) {
	for _, c := range []struct {
		value                     string
		whole, fragment, resolved bool
	}{
		{`{filesystems: {a: {size: 1G}}}`, false, true, true},
		{`{steps: [{bench: {}}]}`, false, false, true}, // a list is never merged
		{`{project: '${{ matrix.p }}'}`, true, true, false},
		{`{coverage: lots}`, false, false, false},
		{`{steps: [{test: {format: xml}}]}`, false, false, false},
		{`{env: [a], matrix: 1, runs_on: a}`, false, false, true},
	} {
		for mode, want := range map[Mode]bool{Whole: c.whole, Fragment: c.fragment, Resolved: c.resolved} {
			_, faults := Check("Job", entry(t, c.value), mode)
			assert.Equal(t, want, faults == nil, "%s in mode %d: %s", c.value, mode, said(faults))
		}
	}
}

func TestWhatIsKept(t *testing.T) {
	for _, c := range []struct {
		value, kept string
		refused     []string
	}{
		{`{shards: 2, future: [1]}`, `{shards: 2, future: [1]}`, nil},
		{`{shards: x, logs: a}`, `{logs: a}`, []string{"shards"}},
		{`{logs: [a, [b], c]}`, `{logs: [a, c]}`, []string{"logs"}},
		{`{logs: [[b]]}`, `{}`, []string{"logs"}},
		{`{project: {dir: [], type: a}}`, `{project: {type: a}}`, []string{"project"}},
		{`{filesystems: {a: {type: 1, size: 1G}}}`, `{filesystems: {}}`, []string{"filesystems"}},
		// A near miss is mended, so that nothing else is reported for it.
		{`{shrds: 2, combine: pairwse}`, `{shards: 2, combine: pairwise}`, nil},
		{`{shrds: x}`, `{}`, []string{"shrds"}},
		{`{shrds: 3, shards: 2}`, `{shards: 2}`, []string{"shrds"}},
	} {
		pair := entry(t, c.value)
		kept, _ := Check("Job", pair, Whole)
		assert.YAMLEq(t, c.kept, string(tree.Marshal(kept)), c.value)
		assert.Equal(t, c.refused, kept.Refused, c.value)
		assert.YAMLEq(t, c.value, string(tree.Marshal(pair.Value)), "the input was changed")
	}
	kept, _ := Check("Job", entry(t, `[]`), Whole)
	assert.Nil(t, kept)
}

func TestFindingTheRuleOfAValue(t *testing.T) {
	step := Definition("Step").Form(entry(t, `{name: a, test: }`).Value)
	for key, home := range map[string]string{"name": "StepKeys", "retry": "RetryKey", "test": "BuiltinStep"} {
		assert.Equal(t, home, step.Field(key).Home)
		assert.Equal(t, key != "name", step.Field(key).Own)
	}
	assert.Nil(t, step.Under("uses"))
	assert.True(t, step.Open())
	assert.False(t, Definition("Test").Open())
	assert.Same(t, Definition("Row").Rest, Definition("Row").Under("any"))
	assert.Equal(t, Array, Definition("Texts").Form(tree.NewList()).Type)
	assert.Nil(t, Definition("Texts").Form(tree.NewMap()))
	assert.Nil(t, Definition("Texts").Form(tree.String("a")))
	assert.Equal(t, []string{"each", "geomean", "by-name", "strict"}, Keys("Gate"))
}

func TestDescribe(t *testing.T) {
	for definition, want := range map[string]string{
		"Access": "read, write or none", "Switch": "true or false", "Number": "a number", "Axis": "a name or a list of names",
		"Permissions": "read-all, write-all or a mapping", "Step": "a mapping, build or test",
	} {
		assert.Equal(t, want, Describe(Definition(definition)))
	}
}
