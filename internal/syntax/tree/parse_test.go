package tree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func parse(t *testing.T, text string) *Node {
	t.Helper()
	root, faults := Parse("a.yaml", []byte(text))
	require.Empty(t, faults)
	return root
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: Café 🚀\nrun: |\n  make\n  make test\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":   "\uFEFF" + clean,
		"UTF-16LE":          utf16(unicode.LittleEndian),
		"UTF-16BE":          utf16(unicode.BigEndian),
		"leading marker":    "---\n" + clean,
		"version directive": "%YAML 1.2\n---\n" + clean,
		"trailing marker":   clean + "---\n",
		"no final newline":  strings.TrimSuffix(clean, "\n"),
	} {
		root := parse(t, text)
		assert.Equal(t, "Café 🚀", root.Get("name").Str(), name)
		assert.Equal(t, "make\nmake test\n", root.Get("run").Str(), name)
		assert.Equal(t, 7, root.Get("name").Pos.Column, name)
	}
}

func TestAFaultNamesItsCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for _, c := range []struct{ text, at, cause string }{
		{"", "1:1", "empty"},
		{"# nothing\n", "1:1", "empty"},
		{"a:\n\tb: 1\n", "2:1", "tabs"},
		{"a:\u00a0x\nb: 1\n", "1:1", "no-break space"},
		{"My CI\non: push\n", "1:1", "above the YAML"},
		{"My CI\n---\non: push\n", "1:1", "above the YAML"},
		{"```yaml\non: push\n```\n", "1:1", "code fence"},
		{"a: 1\n---\nb: 2\n", "2:1", "second YAML document"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", "2:1", "merge-conflict"},
		{"a: caf\xe9\n", "1:7", "not UTF-8"},
		{"a\x00:\x00 \x001\x00", "1:2", "UTF-16"},
		{"a: \x1b[1m\n", "1:4", "control character"},
		{"a:\n  b: 1\n  c:\n    d: 1\n   e: 2\n", "5:4", "does not line up"},
		{"a: 1\nrun: echo a: b\n", "2:12", "colon and a space"},
		{"a: 1\nb\nc: 2\n", "2:1", "neither `key: value`"},
		{"a: [1\nb: 2\n", "1:4", "never closed"},
		{"a: 1\nb: 'x\nc: 2\n", "2:1", "never closed"},
		{"a: [${{ b }}]\n", "1:5", "needs quotes"},
		{"a: *.log\n", "1:4", "as an alias"},
		{"a: *b\n", "1:4", "no anchor comes before the alias *b"},
		{"a: &a [*a]\n", "1:8", "its own anchor"},
		{"if: !cancelled()\n", "1:5", "as a tag"},
		{"if: !contains(a, 'b')\n", "1:5", "as a tag"},
		{`a: "C:\Windows"`, "1:7", "backslash"},
		{"a: \"b\" c\n", "1:8", "closing quote"},
		{"a: {{ b }}\n", "1:5", "key must be text"},
		{"a: {<<: {b: c}}\n", "1:5", "merge key"},
		{"a: 1\na: 2\n", "2:1", "given twice"},

		{strings.Repeat("#", MaxBytes+1), "1:1", "1 MiB"},
		{strings.Repeat("[", 51) + strings.Repeat("]", 51), "1:51", "50 levels"},
		{strings.Repeat("[", 20_000), "1:1", "50 levels"},
		{"a: &a " + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "\nb: [[[[[[[[[[*a]]]]]]]]]]", "2:14", "50 levels"},
		{bomb, "6:15", "200,000 nodes"},
		{"[" + strings.Repeat("x,", MaxNodes) + "]", "1:1", "200,000 nodes"},
		{"a: &a " + strings.Repeat("x", 1<<19) + "\nb: [" + strings.Repeat("*a,", 20) + "]", "2:47", "8 MiB"},
	} {
		_, faults := Parse("a.yaml", []byte(c.text))
		if assert.Len(t, faults, 1, "%.60q", c.text) {
			assert.Contains(t, faults[0].Message, c.cause, "%.60q", c.text)
			assert.Equal(t, "a.yaml:"+c.at, faults[0].Pos.String(), "%.60q", c.text)
		}
	}
}

func TestScalarsAsGitHubReadsThem(t *testing.T) {
	for text, want := range map[string]any{
		"~": nil, "True": true, "ON": "ON", "'true'": "true", "!!str 1": "1", "1.10": 1.1, "0755": 755.0, "0o17": 15.0, "0xff": 255.0,
		"1e3": 1000.0, "1_000": "1_000", "1.2.3": "1.2.3", "12:30": "12:30", "2026-01-02": "2026-01-02",
	} {
		assert.Equal(t, want, parse(t, "a: "+text).Get("a").Value(), text)
	}
}

func TestAUsesKeepsItsComment(t *testing.T) {
	assert.Equal(t, "uses: a/b@0123 # v4.1.0\n", string(Marshal(parse(t, "uses: a/b@0123  # v4.1.0"))))
}

func TestFindPlacesPartOfAScalar(t *testing.T) {
	root := parse(t, `plain: run the word
quoted: 'it''s the word'
block: &b | # not this word
  first

    é word
folded: >-
  a
  word
alias: *b
`)
	for key, want := range map[string]string{"plain": "1:16", "quoted": "2:20", "block": "6:7", "folded": "9:3", "alias": "6:7"} {
		at := root.Get(key).Find("word")
		assert.Equal(t, "a.yaml:"+want, at.String(), key)
		assert.Equal(t, 4, at.Width, key)
	}
	assert.Equal(t, root.Get("plain").Pos, root.Get("plain").Find("absent"))
}

// FuzzParse checks that what can be read can be written, and reads back the same.
func FuzzParse(f *testing.F) {
	f.Add("a: &a [1, {b: 'c'}]\nd: *a\ne: |+\n  f \n\n")
	f.Add("a: [{? : b}]")
	f.Add("jobs:\n  a: {? b}\n  c:\n    - uses: d # e\n    - >\n      f\n")
	f.Fuzz(func(t *testing.T, text string) {
		root, faults := Parse("a.yaml", []byte(text))
		if faults != nil {
			return
		}
		written := Marshal(root)
		again, faults := Parse("b.yaml", written)
		require.Empty(t, faults, "%s", written)
		require.Equal(t, meaning(root), meaning(again), "%s", written)
		for scalar := range root.Scalars() {
			scalar.At(len(scalar.Text)/2, len(scalar.Text))
		}
	})
}

func meaning(root *Node) (scalars []string) {
	for scalar := range root.Scalars() {
		scalars = append(scalars, fmt.Sprintf("%#v", scalar.Value()))
	}
	return scalars
}
