package diag

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/specc/internal/base/annotation"
)

// Formats are the ones that Write knows.
var Formats = []string{"text", "json", "github", "sarif"}

// Sorted returns the diagnostics by place, each once. A template or an anchor
// yields its faults again wherever it is used.
func (l List) Sorted() List {
	order := func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.SortedStableFunc(slices.Values(l), func(a, b *Diagnostic) int { return cmp.Or(order(a, b), cmp.Compare(a.Hint, b.Hint)) })
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return order(a, b) == 0 })
}

// Write prints diagnostics, sorted and each once, in one of Formats. The text
// format quotes lines from sources, which maps a file's name to its bytes.
func Write(w io.Writer, format string, list List, sources map[string][]byte, color bool) error {
	list = list.Sorted()
	switch format {
	case "text":
		return writeText(w, list, sources, color)
	case "json":
		return encode(w, map[string]any{"diagnostics": Entries(list)})
	case "github":
		return writeCommands(w, list)
	case "sarif":
		return encode(w, sarifLog(list))
	}
	return fmt.Errorf("unknown format %q: use %s", format, strings.Join(Formats, ", "))
}

// String is the place as compilers print one, less what is not known.
func (p Pos) String() string {
	switch {
	case p.File == "":
		return "specc"
	case p.Line == 0:
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, max(p.Column, 1))
}

// sentence is all that a diagnostic says, for formats that have one field for it.
func (d *Diagnostic) sentence() string {
	text := d.Message
	if d.Hint != "" {
		text += "; " + d.Hint
	}
	for _, note := range d.Notes {
		text += fmt.Sprintf(" (%s: %s)", note.Pos, note.Message)
	}
	return text
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Entry is a diagnostic as JSON has it.
type Entry struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
}

// Entries flattens diagnostics. A message takes in its hint and its notes.
func Entries(list List) []Entry {
	entries := make([]Entry, len(list))
	for i, d := range list {
		entries[i] = Entry{d.Pos.File, d.Pos.Line, d.Pos.Column, d.Severity, d.Code, d.sentence()}
	}
	return entries
}

// writeCommands prints workflow commands, which GitHub shows as annotations.
func writeCommands(w io.Writer, list List) error {
	for _, d := range list {
		var start, end int
		if d.Pos.Line > 0 {
			start, end = d.Pos.columns()
		}
		command := annotation.Command(annotation.Level(d.Severity), d.sentence(), annotation.File(d.Pos.File),
			annotation.Line(d.Pos.Line), annotation.Column(start), annotation.EndColumn(end), annotation.Title(d.Code))
		if _, err := io.WriteString(w, command); err != nil {
			return err
		}
	}
	return nil
}

// columns gives the first column and the one after the last.
func (p Pos) columns() (start, end int) {
	start = max(p.Column, 1)
	return start, start + max(p.Width, 1)
}
