package diag

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// These are how much of a long source line is shown: under a diagnostic, and beside a repeat of one.
const quoteWidth, repeatWidth = 160, 80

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
	for _, group := range folded(list) {
		p.whole(group[0])
		if repeats := group[1:]; len(repeats) == 1 {
			p.remark(group[0].Pos, "also in 1 more place:")
		} else if len(repeats) > 1 {
			p.remark(group[0].Pos, fmt.Sprintf("also in %d more places:", len(repeats)))
		}
		for _, d := range group[1:] {
			p.repeat(d, group[0])
		}
	}
	return p.out.Flush()
}

// folded puts the warnings of one code together. The larger a group, the later it comes, so that it buries nothing.
func folded(list List) (groups []List) {
	index := map[string]int{}
	for _, d := range list {
		if i, seen := index[d.Code]; seen && d.Severity == Warning {
			groups[i] = append(groups[i], d)
			continue
		}
		if d.Severity == Warning {
			index[d.Code] = len(groups)
		}
		groups = append(groups, List{d})
	}
	slices.SortStableFunc(groups, func(a, b List) int { return len(a) - len(b) })
	return groups
}

func (p *printer) whole(d *Diagnostic) {
	style := red
	if d.Severity == Warning {
		style = yellow
	}
	fmt.Fprintf(p.out, "%s %s %s [%s]\n", p.paint(bold, d.Pos.String()+":"), p.paint(style, string(d.Severity)+":"), printable(d.Message), d.Code)
	p.quote(d.Pos, style)
	if d.Hint != "" {
		p.remark(d.Pos, d.Hint)
	}
	for _, note := range d.Notes {
		fmt.Fprintf(p.out, "%s %s %s\n", p.paint(bold, note.Pos.String()+":"), p.paint(blue, "note:"), printable(note.Message))
		p.quote(note.Pos, blue)
	}
}

func (p *printer) remark(at Pos, text string) {
	fmt.Fprintf(p.out, "%s %s %s\n", margin(at), p.paint(blue, "="), printable(text))
}

// repeat prints one line: what differs from the first of its group, or else its line of the source.
func (p *printer) repeat(d, first *Diagnostic) {
	text := d.sentence()
	if line := []rune(strings.TrimSpace(string(p.line(d.Pos)))); text == first.sentence() && len(line) > 0 {
		if text = string(line); len(line) > repeatWidth {
			text = string(line[:repeatWidth]) + "..."
		}
	} else if d.Hint == first.Hint && d.Notes == nil {
		text = d.Message
	}
	fmt.Fprintf(p.out, "%s %s\n", p.paint(bold, d.Pos.String()+":"), printable(text))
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
