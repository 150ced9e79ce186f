package tree

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

func TestMarshalLayout(t *testing.T) {
	root, faults := Parse("a.yaml", []byte("name: 🚀 it's CI\non: {push: , pull_request: {branches: [main]}}\njobs:\n  a:\n    env: {A: ON, B: 1.10, C: 'yes'}\n  b: {x: 1}\n"))
	require.Empty(t, faults)
	uses := String("actions/checkout@abc")
	uses.Comment = "v7"
	root.Get("jobs", "b").Set("steps", NewList(NewMap().Set("uses", uses), NewMap().Set("run", String("echo ✅🚀 \n\n\tmake\n")).Set("shell", String("sh"))))
	root.Get("jobs").Entry("b").Key.Comment = "The second job.\nIt has steps."
	root.Entry("name").Key.Comment = "Header"

	assert.Equal(t, `# Header
name: '🚀 it''s CI'

on: {push: null, pull_request: {branches: [main]}}

jobs:
  a:
    env: {A: ON, B: 1.10, C: 'yes'}

  # The second job.
  # It has steps.
  b:
    x: 1
    steps:
      - uses: actions/checkout@abc # v7
      - run: |
          echo ✅🚀`+" \n\n          \t"+`make
        shell: sh
`, string(Marshal(root)))
}

func TestMarshalQuotesWhatYAMLWouldRetype(t *testing.T) {
	for _, text := range []string{"ON", "yes", "n", "~", "", "1.10", "0755", "0x1F", "1e3", "1_000", "12:30", "2026-01-02", "-.5", ".NaN", "<<"} {
		assert.Equal(t, "on: '"+text+"'\n", string(Marshal(NewMap().Set("on", String(text)))))
	}
}

var awkward = []string{
	"\n", "\n", " ", "  ", "\t", "\r", "#", " #", ": ", ":", "- ", "-", "'", `"`, `\`, "|", ">", "{", "}", "[", "]", ",", "&", "*", "!", "%", "@", "?",
	"---", "...", "${{ x }}", "a", "make", "jobs:", "1", ".", "0x", "e", "on", "null", "é", "日本", "🚀", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\uFEFF", mark, mark + "0" + mark,
}

func TestAnyTextSurvivesMarshal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(awkward[random.IntN(len(awkward))])
		}
		requireSurvives(t, text.String())
	}
}

// requireSurvives puts text wherever a workflow can hold some, and reads it back with the YAML library.
func requireSurvives(t *testing.T, text string) {
	flow := NewList(String(text), NewMap().Set(text, String(text)))
	flow.Flow = true
	job := NewMap().Set(text, NewList(String(text), flow))
	encoded := Marshal(NewMap().Set("name", String(text)).Set("jobs", NewMap().Set("a", job).Set("b", String(text))))

	var got any
	require.NoError(t, yaml.Unmarshal(encoded, &got), "%q as\n%s", text, encoded)
	wantJob := map[string]any{text: []any{text, []any{text, map[string]any{text: text}}}}
	require.Equal(t, map[string]any{"name": text, "jobs": map[string]any{"a": wantJob, "b": text}}, got, "%q as\n%s", text, encoded)
}

func FuzzMarshal(f *testing.F) {
	f.Add("echo 'a' \n\tb: #c\n")
	f.Add("\b" + strings.Repeat("long key ", 200))
	f.Fuzz(func(t *testing.T, text string) {
		requireSurvives(t, strings.ToValidUTF8(text, "?"))
	})
}
