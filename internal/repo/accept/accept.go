// Package accept edits the file of known findings, and changes no line that it need not.
package accept

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/model/knownfile"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

const header = "# Findings that fail no cell. `specc accept` adds to them, and keeps your comments."

// Edit returns a valid file with some entries added at its end and others dropped. A file that is not there is nil.
func Edit(content []byte, add, drop []plan.Known) ([]byte, error) {
	saved := encodingOf(content)
	text, err := saved.NewDecoder().String(string(content))
	if err != nil {
		return nil, err
	}
	f := split(text)
	want := append(slices.DeleteFunc(knownfile.Entries(f.parse()), func(known plan.Known) bool { return slices.Contains(drop, known) }), add...)
	f.edit(add, drop)
	// Only YAML itself can tell that lines were where they seemed to be.
	if after := f.parse(); after == nil || !slices.Equal(knownfile.Entries(after), want) {
		return nil, errors.New("cannot change " + configfile.Known + " in place, so no file was changed; start each entry on a line of its own, with `- `, and use no aliases")
	}
	return saved.NewEncoder().Bytes([]byte(strings.Join(f.lines, "")))
}

func encodingOf(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\ufeff")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

// file is lines with their ends, and the end that a new one gets.
type file struct {
	lines []string
	end   string
}

var (
	anyLine   = regexp.MustCompile(`[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+`)
	emptyList = regexp.MustCompile(`:[ \t]*(?:\[[ \t]*\]|~|null|Null|NULL)`)
	plainText = regexp.MustCompile(`^[A-Za-z_](?:[\w./+-]|::\w)*$`)
)

func split(text string) *file {
	f := &file{lines: anyLine.FindAllString(text, -1), end: "\n"}
	if at := strings.IndexAny(text, "\r\n"); at >= 0 {
		f.end = f.lines[0][at:]
	}
	if text != "" && !strings.ContainsAny(text[len(text)-1:], "\r\n") {
		f.lines[len(f.lines)-1] += f.end
	}
	return f
}

func (f *file) parse() *tree.Node {
	root, faults := tree.Parse(configfile.Known, []byte(strings.Join(f.lines, "")))
	if faults.HasErrors() {
		return nil
	}
	return root
}

func (f *file) insert(at int, lines ...string) {
	for i := range lines {
		lines[i] += f.end
	}
	f.lines = slices.Insert(f.lines, at, lines...)
}

func (f *file) edit(add, drop []plan.Known) {
	if len(f.lines) == 0 {
		f.insert(0, header)
	}
	if f.parse() == nil {
		f.insert(len(f.lines), "version: 1")
	}
	root := f.parse()
	if root.Entry("findings").Key == nil && root != nil {
		f.insert(root.Get("version").Pos.Line, indentOf(root)+"findings:")
		root = f.parse()
	}
	list := root.Entry("findings")
	if list.Key == nil || list.Value.Flow && len(list.Value.Items) > 0 {
		return
	}
	// starts holds the line of each entry's dash, from 0, and last the line after the list.
	var starts []int
	for _, item := range list.Value.Items {
		at := item.Pos.Line - 1
		for at > 0 && !strings.HasPrefix(strings.TrimSpace(f.lines[at]), "-") {
			at--
		}
		starts = append(starts, at)
	}
	after, dash := list.Key.Pos.Line, indentOf(root)+"  - "
	if len(starts) == 0 {
		f.lines[after-1] = emptyList.ReplaceAllString(f.lines[after-1], ":")
	} else {
		last := starts[len(starts)-1]
		indent := f.lines[last][:max(strings.Index(f.lines[last], "-"), 0)]
		after, dash = f.endOf(last, len(indent)), indent+"- "
	}
	var added []string
	for _, known := range add {
		added = append(added, dash+Line(known))
	}
	f.insert(after, added...)

	starts = append(starts, after)
	for i, known := range knownfile.Entries(root) {
		for at := starts[i]; at < starts[i+1] && slices.Contains(drop, known); at++ {
			if !isRemark(f.lines[at]) {
				f.lines[at] = ""
			}
		}
	}
}

// endOf is the line after the last one of an entry: all the rest of it is indented beyond its dash.
func (f *file) endOf(start, indent int) (end int) {
	end = start + 1
	for at := end; at < len(f.lines); at++ {
		if line := f.lines[at]; strings.TrimSpace(line) != "" && strings.HasPrefix(line, strings.Repeat(" ", indent+1)) {
			end = at + 1
		} else if !isRemark(line) {
			break
		}
	}
	return end
}

func isRemark(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func indentOf(root *tree.Node) string { return strings.Repeat(" ", root.Pairs[0].Key.Pos.Column-1) }

// Line is an entry as Edit writes it.
func Line(known plan.Known) string {
	var fields []string
	for _, field := range [][2]string{{"tool", known.Tool}, {"kind", known.Kind}, {"file", known.File}, {"function", known.Function}} {
		if field[1] != "" {
			fields = append(fields, fmt.Sprintf("%s: %s", field[0], quoted(field[1])))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func quoted(text string) string {
	if plainText.MatchString(text) && !slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}
