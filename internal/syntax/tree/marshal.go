package tree

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// mark brackets the number of a text that is held back from the encoder, which
// would escape a whole script for one emoji or one space at the end of a line.
const mark = "\uE000"

// Marshal writes a node as YAML. Plain scalars come out as typed, and all
// others read back as the same string under YAML 1.1 and 1.2.
func Marshal(root *Node) []byte {
	var (
		w       = writer{anchored: map[string]bool{}}
		encoded bytes.Buffer
	)
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if err := encoder.Encode(w.convert(root, false)); err != nil {
		panic(err) // every node is well formed, and a buffer takes any write
	}
	return w.finish(encoded.String(), root.IsMap())
}

type writer struct {
	held     []string
	anchored map[string]bool
}

func (w *writer) convert(n *Node, flow bool) *yaml.Node {
	if n == nil {
		n = Literal("null")
	}
	if n.Anchor != "" {
		if w.anchored[n.Anchor] {
			return &yaml.Node{Kind: yaml.AliasNode, Value: n.Anchor}
		}
		w.anchored[n.Anchor] = true
	}
	if n.Kind == Scalar {
		y := w.scalar(n, flow)
		y.Anchor, y.LineComment = n.Anchor, comment(strings.ReplaceAll(n.Comment, "\n", " "))
		return y
	}
	y := &yaml.Node{Kind: yaml.SequenceNode, Anchor: n.Anchor, HeadComment: comment(n.Comment)}
	if flow = flow || n.Flow && n.fitsLine(); flow {
		y.Style = yaml.FlowStyle
	}
	for _, item := range n.Items {
		y.Content = append(y.Content, w.convert(item, flow))
	}
	if n.Kind == Map {
		y.Kind = yaml.MappingNode
	}
	for _, pair := range n.Pairs {
		y.Content = append(y.Content, w.key(pair.Key), w.convert(pair.Value, flow))
	}
	return y
}

// fitsLine reports whether nothing inside a node needs a line of its own.
func (n *Node) fitsLine() bool {
	spills := func(n *Node) bool { return n != nil && (n.Comment != "" || !n.fitsLine()) }
	return !strings.Contains(n.Text, "\n") && !slices.ContainsFunc(n.Items, spills) &&
		!slices.ContainsFunc(n.Pairs, func(pair Pair) bool { return spills(pair.Key) || spills(pair.Value) })
}

func (w *writer) key(n *Node) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text, HeadComment: comment(n.Comment)}
	switch {
	case needsQuotes(n.Text):
		// The encoder picks a key's form by its length, which leading zeros keep.
		quoted := strconv.Quote(n.Text)
		y.Value = mark + strings.Repeat("0", len(quoted)) + strings.TrimPrefix(w.hold(quoted), mark)
	case !n.Plain && n.Text != "on" && ambiguous(n.Text):
		y.Style = yaml.SingleQuotedStyle
	}
	return y
}

func (w *writer) scalar(n *Node, flow bool) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	switch {
	case fitsBlock(n.Text):
		body := strings.TrimSuffix(n.Text, "\n")
		y.Style, y.Value = yaml.LiteralStyle, w.hold(body)+n.Text[len(body):]
	case needsQuotes(n.Text):
		y.Value = w.hold(strconv.Quote(n.Text)) // Go's escapes are YAML's too
	case strings.ContainsFunc(n.Text, func(r rune) bool { return r > 0xFFFF }):
		y.Value = w.hold("'" + strings.ReplaceAll(n.Text, "'", "''") + "'")
	case n.Plain && n.Text == "" && flow:
		y.Value = "null"
	case !n.Plain && ambiguous(n.Text):
		y.Style = yaml.SingleQuotedStyle
	}
	return y
}

func (w *writer) hold(text string) string {
	w.held = append(w.held, text)
	return mark + strconv.Itoa(len(w.held)-1) + mark
}

// needsEscape reports whether some YAML reader would refuse or change a raw character.
func needsEscape(r rune) bool {
	return !printable(r) || strings.ContainsRune("\u0085\u2028\u2029\uFEFF"+mark, r)
}

// needsQuotes reports whether text fits on one line only with escapes.
func needsQuotes(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r == '\n' || needsEscape(r) })
}

// fitsBlock reports whether text makes a literal block that needs no
// indentation indicator, and that a blank line after it cannot change.
func fitsBlock(text string) bool {
	if !strings.Contains(text, "\n") || strings.ContainsAny(text[:1], " \t\n") || needsQuotes(strings.ReplaceAll(text, "\n", "")) {
		return false
	}
	body := strings.TrimSuffix(text, "\n")
	return strings.TrimSpace(body[strings.LastIndex(body, "\n")+1:]) != ""
}

// keywords are what YAML 1.1 or 1.2 reads as something other than a string.
var keywords = []string{"", "~", "null", "true", "false", "y", "n", "yes", "no", "on", "off", "<<", "=", ".inf", "-.inf", "+.inf", ".nan"}

// ambiguous reports whether a string could be taken for another type without quotes.
func ambiguous(text string) bool {
	if len(text) <= len("false") && slices.Contains(keywords, strings.ToLower(text)) {
		return true
	}
	// Numbers in any base, base 60 included, and timestamps.
	digits := strings.TrimLeft(text, "+-._")
	return digits != "" && digits[0] >= '0' && digits[0] <= '9' && strings.Trim(digits, "0123456789abcdefABCDEFxXoOtTZ_:.+- ") == ""
}

func comment(text string) string {
	if text == "" {
		return ""
	}
	text = strings.Map(func(r rune) rune {
		if needsEscape(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace("# " + line)
	}
	return strings.Join(lines, "\n")
}

// finish puts the held texts back, and a blank line between sections and between jobs.
func (w *writer) finish(encoded string, sections bool) []byte {
	var out bytes.Buffer
	section, previous := "", "#"
	for line := range strings.Lines(encoded) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		starts := indent == "" || indent == "  " && section == "jobs:\n" && previous != section
		if sections && starts && line != "\n" && !strings.HasPrefix(previous[min(len(indent), len(previous)):], "#") {
			out.WriteByte('\n')
		}
		if previous = line; indent == "" {
			section = line
		}
		for i, part := range strings.Split(line, mark) {
			if i%2 == 0 {
				out.WriteString(part)
				continue
			}
			number, _ := strconv.Atoi(part)
			writeIndented(&out, w.held[number], indent)
		}
	}
	return out.Bytes()
}

func writeIndented(out *bytes.Buffer, text, indent string) {
	first := true
	for line := range strings.Lines(text) {
		if !first && line != "\n" {
			out.WriteString(indent)
		}
		out.WriteString(line)
		first = false
	}
}
