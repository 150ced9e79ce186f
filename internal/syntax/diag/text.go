package diag

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// quoteWidth is how much of a long source line is shown.
const quoteWidth = 160

// Terminal styles.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	blue   = "34"
)

type printer struct {
	out     *bufio.Writer
	sources map[string][]byte
	lines   map[string][][]rune
	color   bool
}

func writeText(w io.Writer, list List, sources map[string][]byte, color bool) error {
	p := &printer{out: bufio.NewWriter(w), sources: sources, lines: map[string][][]rune{}, color: color}
	for _, d := range list {
		style := red
		if d.Severity == Warning {
			style = yellow
		}
		fmt.Fprintf(p.out, "%s %s %s [%s]\n", p.paint(bold, d.Pos.String()+":"), p.paint(style, string(d.Severity)+":"), printable(d.Message), d.Code)
		p.quote(d.Pos, style)
		if d.Hint != "" {
			fmt.Fprintf(p.out, "%s %s %s\n", margin(d.Pos), p.paint(blue, "="), printable(d.Hint))
		}
		for _, note := range d.Notes {
			fmt.Fprintf(p.out, "%s %s %s\n", p.paint(bold, note.Pos.String()+":"), p.paint(blue, "note:"), printable(note.Message))
			p.quote(note.Pos, blue)
		}
	}
	return p.out.Flush()
}

// quote prints a source line and underlines the place in it.
func (p *printer) quote(at Pos, style string) {
	line := p.line(at)
	if len(line) == 0 {
		return
	}
	start := min(max(at.Column, 1)-1, len(line))
	from := max(0, min(start-quoteWidth/2, len(line)-quoteWidth))
	to := min(len(line), from+quoteWidth)
	end := min(start+at.Width, to)
	var before, after string
	if from > 0 {
		before = "..."
	}
	if to < len(line) {
		after = "..."
	}
	fmt.Fprintf(p.out, "%s %s%s%s\n", p.paint(blue, fmt.Sprintf("%4d |", at.Line)), before, printable(string(line[from:to])), after)
	indent := strings.Repeat(" ", len(before)+cells(line[from:start]))
	fmt.Fprintf(p.out, "%s %s %s%s\n", margin(at), p.paint(blue, "|"), indent, p.paint(style, strings.Repeat("^", max(1, cells(line[start:end])))))
}

func (p *printer) line(at Pos) []rune {
	lines, ok := p.lines[at.File]
	if !ok {
		for line := range strings.SplitSeq(Text(p.sources[at.File]), "\n") {
			lines = append(lines, []rune(line))
		}
		p.lines[at.File] = lines
	}
	if at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	return lines[at.Line-1]
}

func (p *printer) paint(style, text string) string {
	if !p.color {
		return printable(text)
	}
	return "\x1b[" + style + "m" + printable(text) + "\x1b[0m"
}

func margin(at Pos) string {
	return strings.Repeat(" ", max(4, len(strconv.Itoa(at.Line))))
}

// printable keeps a user's text on its line and away from the terminal's controls.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// cells is the room that text takes on a terminal.
func cells(text []rune) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
