package argv

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhereTheSyntaxesDiffer(t *testing.T) {
	// Each word is followed by a bar.
	for _, c := range []struct{ text, shell, responseFile, customShell, sanitizerOptions string }{
		{" a \t b\n", "a|b|", "a|b|", "a|b|", "a|b|"},
		{`a"b c"d ""`, "ab cd||", "ab cd||", "ab cd||", "ab cd||"},
		{`'a b'`, "a b|", "a b|", "'a|b'|", "a b|"},
		{`a\ b`, "a b|", "a b|", `a\|b|`, `a\|b|`},
		{`"C:\x"`, `C:\x|`, "C:x|", `C:\x|`, `C:\x|`},
		{`'\x'`, `\x|`, `\x|`, `'\x'|`, `\x|`},
		{"a\\\nb", "ab|", "a\nb|", `a\|b|`, `a\|b|`},
		{"a=1:b=2,c", "a=1:b=2,c|", "a=1:b=2,c|", "a=1:b=2,c|", "a=1|b=2|c|"},
		{`a "b c`, "a|b c|", "a|b c|", "a|b c|", "a|b c|"},
		{"\xff\x00é", "\xff\x00é|", "\xff\x00é|", "\xff\x00é|", "\xff\x00é|"},
		{"  ", "", "", "", ""},
	} {
		for syntax, want := range map[Syntax]string{
			Shell: c.shell, ResponseFile: c.responseFile, CustomShell: c.customShell, SanitizerOptions: c.sanitizerOptions,
		} {
			assert.Equal(t, want, strings.Join(append(syntax.Split(c.text), ""), "|"), "%q with %+v", c.text, syntax)
		}
	}
}

func TestWhatIsAddedIsNeverSplit(t *testing.T) {
	splitter := Splitter{Syntax: Shell}
	splitter.Read("a -D")
	splitter.Add(`${{ x || ' ' }}`)
	splitter.Read(`=1 "b`)
	words, unclosed := splitter.End()
	assert.Equal(t, []string{"a", `-D${{ x || ' ' }}=1`, "b"}, words)
	assert.Equal(t, '"', unclosed)
}

func wordsOfARealShell(t *testing.T, text string) []string {
	out, err := exec.Command("sh", "-c", `printf '%s\0' first `+text).Output()
	require.NoError(t, err)
	words := strings.Split(string(out), "\x00")
	return words[1 : len(words)-1]
}

func randomText(random *rand.Rand, pieces ...string) (text string) {
	for range random.IntN(8) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestQuotedWordsAreReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"", "a b", "it's", "$(exit 1)", "*", "plain", "a\nb"}
	for range 500 {
		words = append(words, randomText(random, strings.Split("ab/=-é \t\n'\"\\$`*~#;&|(<{!", "")...))
	}
	assert.Equal(t, words, wordsOfARealShell(t, Quote(words...)))
	assert.Equal(t, words, Shell.Split(Quote(words...)))
	assert.Equal(t, "cc -DA=1 a/b.c", Quote("cc", "-DA=1", "a/b.c"))
}

func TestShellSplitsAsARealOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var texts []string
	for len(texts) < 500 {
		text := randomText(random, "a", " ", "\t", "'", `"`, `\a`, `\ `, `\\`, `\"`, `\'`, "\\\n") + "z"
		splitter := Splitter{Syntax: Shell}
		splitter.Read(text)
		if _, unclosed := splitter.End(); unclosed == 0 {
			texts = append(texts, text)
		}
	}
	all := strings.Join(texts, " ")
	assert.Equal(t, wordsOfARealShell(t, all), Shell.Split(all))
}
