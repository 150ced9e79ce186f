package markdown

import (
	"html"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPlainWordsStayProse(t *testing.T) {
	for text, want := range map[string]string{
		"2 tests failed: see the log (at 80%).": "2 tests failed: see the log (at 80%).",
		"ask @octocat about #12 and GH-3":       "ask `@octocat` about `#12` and `GH-3`",
		"see https://x.test www.x.test :tada:":  "see `https://x.test www.x.test :tada:`",
		"- a\n\x1b[31mb\x1b[0m\u202e":           "`-` a b",
		"a `b`":                                 "a `` `b` ``",
	} {
		assert.Equal(t, want, Text(text, 100))
	}
	assert.Equal(t, "`äää…`", Code("äääää", 4))
	assert.Empty(t, Code(" \n", 4))
}

var pieces = []string{
	"`", "```", "|", `\`, `\|`, "*", "_", "~~", "<b>", "</details>", "<!--", "&amp;", "[a](b)", "![", "]", "@me", "#1", "$x$",
	"www.x.test", "http://x.test", "a@x.test", "1.", "-", "---", "===", ">", "\n", "\n\n", "\r", "    ", " ", "word", "é",
}

// cmark-gfm is the renderer that GitHub uses.
func TestGitHubRendersNothingButText(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8)
	var document, want strings.Builder
	for seed := range 2000 {
		text := strings.Join(texts.Example(seed), "")
		if oneLine(text) == "" {
			continue
		}
		document.WriteString("- " + Text(text, 999) + "\n\n" + Row("h", "h") + Row("-", "-") + Row(Code(text, 999), Text(text, 999)) + "\n")
		document.WriteString(Block("", text, 999) + "\n")
		want.WriteString(strings.Join([]string{"", oneLine(text), "h h", oneLine(text), oneLine(text), oneLine(text)}, " "))
	}
	renderer := exec.Command("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist")
	renderer.Stdin = strings.NewReader(document.String())
	page, err := renderer.Output()
	require.NoError(t, err)

	ours := regexp.MustCompile(`</?(ul|li|table|thead|tbody|tr|th|td|pre|code)>`)
	text := ours.ReplaceAllString(string(page), "")
	require.NotContains(t, text, "<")
	assert.Equal(t, strings.Fields(want.String()), strings.Fields(html.UnescapeString(text)))
	prose := regexp.MustCompile(`(?s)<code>.*?</code>`).ReplaceAllString(string(page), "")
	assert.False(t, strings.ContainsAny(prose, "@#$"), "GitHub reads these after rendering")
}
