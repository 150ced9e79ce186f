package drift

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/specc/internal/base/driftkind"
	"example.com/specc/runner/stamp"
)

func TestChangesInWords(t *testing.T) {
	t.Parallel()
	steps := func(list string) string { return "jobs: {test: {steps: [" + list + "]}}" }
	long := strings.Repeat("word ", 30)
	for _, test := range [][3]string{
		{"permissions: {contents: read}", "permissions: {contents: write}", "permissions: contents read → write"},
		{"jobs: {a: {}}", "jobs: {b: {runs-on: x}}", "job a removed; job b added"},
		{"on: [push]", "on: [push, fork]", "on: fork added"},
		{"env: {}", "env: {A: [1, x]}", "env: A added: [1, x]"},
		{"env: {A: 1}", "env: {A: '1'}", `env: A 1 → "1"`},
		{"env: {A: x, B: }", "# hello\nenv:\n  B: null\n  A: 'x'", sameMeaning},
		{steps("{run: a}, {run: b}"), steps("{run: new}, {run: a}, {run: b, if: x}"), `job test: step "b": if added: x; job test: step "new" added`},
		{steps("{run: a}, {run: b}"), steps("{run: b}, {run: a}"), "job test: steps reordered"},
		{steps(`{name: S, run: "a\nb\n"}`), steps(`{name: S, run: "a\nc\n"}`), `job test: step "S": run line 2: "b" → "c"`},
		{steps(`{name: S, run: a}`), steps(`{name: S, run: "a\nb\n"}`), `job test: step "S": run line 2: the end → "b"`},
		{steps(`{name: S, run: "a\nb"}`), steps(`{name: S, run: a}`), `job test: step "S": run line 2: "b" → the end`},
		{steps(`{name: S, run: a}`), steps(`{name: S, run: "a\n"}`), `job test: step "S": run differs in its last line break`},
		{"name: " + long + "a", "name: " + long + "b", "name …rd word word word a → …rd word word word b"},
		{"a: b", "a: [", "it is not valid YAML"},
	} {
		assert.Equal(t, test[2], strings.Join(explain(workflowPath, test[0], test[1]), "; "))
	}
}

// mutate changes one thing in a YAML document, which may or may not change its meaning.
func mutate(random *rand.Rand, document *yaml.Node) {
	var nodes []*yaml.Node
	for queue := document.Content; len(queue) > 0; queue = append(queue[1:len(queue):len(queue)], queue[0].Content...) {
		nodes = append(nodes, queue[0])
	}
	node := nodes[random.IntN(len(nodes))]
	if node.Kind == yaml.ScalarNode {
		node.Tag = ""
		at := random.IntN(len(node.Value) + 1)
		switch random.IntN(4) {
		case 0:
			node.Style = yaml.DoubleQuotedStyle
		case 1:
			node.Value = node.Value[:at]
		case 2:
			node.Value = nodes[random.IntN(len(nodes))].Value
		default:
			node.Value = node.Value[:at] + []string{"x", "7", " ", "x\n", "@v9", " # x"}[random.IntN(6)] + node.Value[at:]
		}
		return
	}
	width := map[yaml.Kind]int{yaml.MappingNode: 2, yaml.SequenceNode: 1}[node.Kind]
	members := slices.Collect(slices.Chunk(node.Content, width))
	if len(members) == 0 {
		return
	}
	i, j := random.IntN(len(members)), random.IntN(len(members))
	switch random.IntN(3) {
	case 0:
		members = slices.Delete(members, i, i+1)
	case 1:
		members[i], members[j] = members[j], members[i]
	default:
		members = slices.Insert(members, j, members[i])
	}
	node.Content = slices.Concat(members...)
}

// meaning reads a workflow with another reader than the one under test. With
// refs false it drops the refs of steps, which is all that a bot may change.
func meaning(text []byte, refs bool) (data map[any]any) {
	if yaml.Unmarshal(text, &data) != nil {
		return nil
	}
	jobs, _ := data["jobs"].(map[string]any)
	for _, job := range jobs {
		keys, _ := job.(map[string]any)
		steps, _ := keys["steps"].([]any)
		for _, step := range steps {
			if step, _ := step.(map[string]any); !refs && step["uses"] != nil {
				step["uses"], _, _ = strings.Cut(fmt.Sprint(step["uses"]), "@")
			}
		}
	}
	return data
}

func TestEveryChangeOfMeaningIsFound(t *testing.T) {
	t.Parallel()
	original := generate(t, stamp.Files{specPath: []byte(ciSpec)})[workflowPath]
	header, body, _ := strings.Cut(string(original), "\n\n")
	random := rand.New(rand.NewPCG(1, 2))
	counts := map[string]int{}
	for range 200 {
		var document yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(body), &document))
		mutate(random, &document)
		encoded, err := yaml.Marshal(&document)
		require.NoError(t, err)
		changed := append([]byte(header+"\n\n"), encoded...)

		list := List(Compare(stamp.Files{workflowPath: changed}, stamp.Files{workflowPath: original}), false)
		require.NotEmpty(t, list)
		require.Equal(t, driftkind.Edited, list[0].Kind)
		require.True(t, list[0].Guarded)
		explained := list[0].Details[0] != sameMeaning
		switch {
		case !reflect.DeepEqual(meaning(original, false), meaning(changed, false)):
			counts["meaning"]++
			require.True(t, explained, "%s", changed)
		case reflect.DeepEqual(meaning(original, true), meaning(changed, true)):
			counts["layout"]++
			require.False(t, explained, "%v\n%s", list, changed)
		default:
			require.True(t, explained || len(list) == 2 && list[1].Kind == driftkind.Pin, "%s", changed)
		}
	}
	assert.Greater(t, counts["meaning"], 100)
	assert.Greater(t, counts["layout"], 20)
}

func TestNoChangeOfOneCharacterPassesForABump(t *testing.T) {
	t.Parallel()
	original := generate(t, stamp.Files{specPath: []byte(ciSpec)})[workflowPath]
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		at := random.IntN(len(original))
		changed := slices.Concat(original[:at], []byte([]string{"", "x", "0", " ", "\n", "#", ":"}[random.IntN(7)]), original[at+1:])
		list := List(Compare(stamp.Files{workflowPath: changed}, stamp.Files{workflowPath: original}), false)
		if !reflect.DeepEqual(meaning(original, true), meaning(changed, true)) {
			require.NotEmpty(t, list, "%s", changed)
			require.True(t, Fails(list) || reflect.DeepEqual(meaning(original, false), meaning(changed, false)), "%s", changed)
		}
	}
}
