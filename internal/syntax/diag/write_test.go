package diag

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sources = map[string][]byte{"a,b.yaml": []byte("on: push\r\nname: 日本 asna\r\n"), "p.cue": []byte("x: 1\n")}

func sample() (list List) {
	for range 2 {
		fault := list.Errorf(Pos{"a,b.yaml", 2, 10, 4}, "unknown-sanitizer", "unknown %q,\n100%%", "asna").Suggest("asna", []string{"tsan", "asan"})
		fault.Notes = []Note{{Pos{"p.cue", 1, 4, 0}, "the rule"}}
	}
	list.Warnf(Pos{"a,b.yaml", 1, 1, 2}, "early", "first")
	return list
}

func written(t *testing.T, format string, list List, color bool) string {
	var out strings.Builder
	require.NoError(t, Write(&out, format, list, sources, color))
	return out.String()
}

func TestTextFoldsTheWarningsOfOneCode(t *testing.T) {
	var list List
	at := func(line int) Pos { return Pos{File: "a.yaml", Line: line, Column: 3, Width: 1} }
	for line, message := range []string{"weak", "weak", "frail"} {
		list.Warnf(at(line+1), "often", "%s", message).Hint = "mend it"
	}
	list.Warnf(at(4), "once", "bad")
	list.Errorf(at(5), "wrong", "no")
	list.Errorf(at(6), "wrong", "no")
	var out strings.Builder
	require.NoError(t, Write(&out, "text", list, map[string][]byte{"a.yaml": []byte("  a\n  b\n  c\n")}, false))
	assert.Equal(t, `a.yaml:4:3: warning: bad [once]
a.yaml:5:3: error: no [wrong]
a.yaml:6:3: error: no [wrong]
a.yaml:1:3: warning: weak [often]
   1 |   a
     |   ^
     = mend it
     = also in 2 more places:
a.yaml:2:3: b
a.yaml:3:3: frail
`, out.String())
}

func TestText(t *testing.T) {
	assert.Equal(t, `a,b.yaml:1:1: warning: first [early]
   1 | on: push
     | ^^
a,b.yaml:2:10: error: unknown "asna", 100% [unknown-sanitizer]
   2 | name: 日本 asna
     |            ^^^^
     = did you mean "asan"?
p.cue:1:4: note: the rule
   1 | x: 1
     |    ^
`, written(t, "text", sample(), false))
	assert.Contains(t, written(t, "text", sample(), true), "\x1b[1;31merror:\x1b[0m")
}

func TestTextShowsPartOfALongLine(t *testing.T) {
	var list List
	list.Errorf(Pos{"long", 1, 1001, 3}, "code", "here")
	var out strings.Builder
	require.NoError(t, Write(&out, "text", list, map[string][]byte{"long": []byte(strings.Repeat("a", 1000) + "BAD" + strings.Repeat("a", 1000))}, false))
	lines := strings.Split(out.String(), "\n")
	assert.Less(t, len(lines[1]), 200)
	assert.Equal(t, strings.Index(lines[1], "BAD"), strings.Index(lines[2], "^^^"))
}

func TestJSON(t *testing.T) {
	assert.JSONEq(t, `{"diagnostics": []}`, written(t, "json", nil, false))
	assert.JSONEq(t, `{"diagnostics": [{"file": "a,b.yaml", "line": 2, "column": 10, "severity": "error", "code": "unknown-sanitizer",
		"message": "unknown \"asna\",\n100%; did you mean \"asan\"? (p.cue:1:4: the rule)"}]}`, written(t, "json", sample()[:2], false))
}

func TestGitHubCommandsAreEscaped(t *testing.T) {
	assert.Equal(t, `::error file=a%2Cb.yaml,line=2,col=10,endColumn=14,title=unknown-sanitizer::unknown "asna",%0A100%25; did you mean "asan"? (p.cue:1:4: the rule)`+"\n",
		written(t, "github", sample()[:1], false))
}

func TestSARIF(t *testing.T) {
	assert.JSONEq(t, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{
		"columnKind": "unicodeCodePoints",
		"tool": {"driver": {"name": "specc", "rules": [{"id": "early", "shortDescription": {"text": "early"}, "fullDescription": {"text": "early"}, "help": {"text": "early"}}]}},
		"results": [{"ruleId": "early", "level": "warning", "message": {"text": "first"}, "locations": [{"physicalLocation": {
			"artifactLocation": {"uri": "a,b.yaml"}, "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 3}}}]}]}]}`,
		written(t, "sarif", sample()[2:], false))
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"biuld": "build", "Build": "build", "timeout_minute": "timeout-minutes", "bake": "", "": ""} {
		got, _ := Nearest(word, []string{"build", "timeout-minutes"})
		assert.Equal(t, want, got, word)
	}
}
