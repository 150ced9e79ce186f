// Package markdown puts foreign text into GitHub's Markdown so that it stays text.
//
// Backslashes are not enough: GitHub finds mentions, issue numbers and commits
// after it has rendered the Markdown, everywhere but in code. So whatever
// could mean something is set as code.
package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Code sets text as one line of code, cut to at most longest characters.
func Code(text string, longest int) string {
	return span(cut(oneLine(text), longest))
}

// Text sets a sentence on one line, cut to at most longest characters. Plain
// words stay prose, and each run of other words becomes code.
func Text(text string, longest int) string {
	var out, risky []string
	flush := func() {
		if len(risky) > 0 {
			out, risky = append(out, span(strings.Join(risky, " "))), nil
		}
	}
	for i, word := range strings.Fields(cut(oneLine(text), longest)) {
		if active().MatchString(word) || i == 0 && opensBlock().MatchString(word) {
			risky = append(risky, word)
			continue
		}
		flush()
		out = append(out, word)
	}
	flush()
	return strings.Join(out, " ")
}

var active = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[@#*_`~$|\\\\<>&\\[\\]{}]|:.|(?i:www\\.|gh-\\d|[0-9a-f]{7})")
})

var opensBlock = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+=]+|\d+[.)])$`)
})

// Block sets text as a block of code, cut to at most longest characters.
func Block(language, text string, longest int) string {
	text = cut(strings.Trim(printable(text), "\n"), longest)
	fence := strings.Repeat("`", max(3, longestRun(text)+1))
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// Row joins finished Markdown into a row of a table, where a bar ends the
// column even in code.
func Row(columns ...string) string {
	var row strings.Builder
	for _, column := range columns {
		row.WriteString("| " + strings.ReplaceAll(column, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

func span(text string) string {
	if text == "" {
		return ""
	}
	ticks := strings.Repeat("`", longestRun(text)+1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func longestRun(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

var colour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`) })

// printable drops colours, control characters, and marks that reorder text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, colour().ReplaceAllString(text, ""))
}

func cut(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return text
}
