package publish

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/specc/internal/syntax/tree"
)

const byteOrderMark = "\uFEFF"

// setRunner changes `runner` in a configuration that parses, and keeps every comment and every
// byte outside that value. It reads the result to be sure. Root is nil if there are only comments.
func setRunner(file string, content []byte, root *tree.Node, repository string) ([]byte, error) {
	setting := "{from: " + repository + "}"
	if root == nil {
		root = tree.NewMap()
	}
	if text, hadMark := strings.CutPrefix(string(content), byteOrderMark); utf8.ValidString(text) && root.IsMap() {
		wanted := root.Without().Set("runner", tree.NewMap().Set("from", tree.String(repository)))
		for _, edited := range (config{text, root}).edits(repository, setting) {
			if hadMark {
				edited = byteOrderMark + edited
			}
			if got, faults := tree.Parse(file, []byte(edited)); got != nil && !faults.HasErrors() && same(got, wanted) {
				return []byte(edited), nil
			}
		}
	}
	return nil, fmt.Errorf("cannot change %s in place, so nothing was pushed; write `runner: %s` there, or save the file as UTF-8", file, setting)
}

func same(a, b *tree.Node) bool {
	return a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, same) && len(a.Pairs) == len(b.Pairs) &&
		!slices.ContainsFunc(a.Pairs, func(pair tree.Pair) bool {
			other := b.Get(pair.Key.Text)
			return other == nil || !same(pair.Value, other)
		})
}

type config struct {
	text string
	root *tree.Node
}

// edits lists texts that may have the setting, the least changed first.
func (c config) edits(repository, setting string) (texts []string) {
	i := slices.IndexFunc(c.root.Pairs, func(pair tree.Pair) bool { return pair.Key.Text == "runner" })
	if i < 0 {
		return []string{c.added("runner: " + setting)}
	}
	if from := c.root.Get("runner", "from"); from.IsScalar() {
		at := c.offset(from)
		texts = append(texts, c.text[:at]+strings.Replace(c.text[at:], from.Text, repository, 1))
	}
	start, end := c.offset(c.root.Pairs[i].Key), c.end()
	if i+1 < len(c.root.Pairs) {
		end = c.offset(c.root.Pairs[i+1].Key)
	}
	if colon := strings.Index(c.text[start:max(start, end)], ":"); colon >= 0 {
		start += colon + 1
		texts = append(texts, c.text[:start]+" "+setting+c.withoutValue(c.text[start:end])+c.text[end:])
	}
	return texts
}

// offset is the byte at which a node starts.
func (c config) offset(node *tree.Node) (at int) {
	for i, line := range strings.SplitAfter(c.text, "\n") {
		if i+1 == node.Pos.Line {
			starts := tree.CharacterStarts(line)
			return at + starts[min(max(node.Pos.Column, 1), len(starts))-1]
		}
		at += len(line)
	}
	return at
}

// end is where the document stops, before any marker that closes it.
func (c config) end() int {
	start := c.offset(c.root)
	if marker := regexp.MustCompile(`(?m)^(\.\.\.|---)(\s|$)`).FindStringIndex(c.text[start:]); marker != nil {
		return start + marker[0]
	}
	return len(c.text)
}

func (c config) inBraces() bool { return strings.HasPrefix(c.text[c.offset(c.root):], "{") }

func (c config) added(entry string) string {
	if c.inBraces() {
		at := c.offset(c.root) + 1
		if len(c.root.Pairs) > 0 {
			entry += ", "
		}
		return c.text[:at] + entry + c.text[at:]
	}
	lineEnd := "\n"
	if strings.Contains(c.text, "\r\n") {
		lineEnd = "\r\n"
	}
	at, indent := len(c.text), 0
	if len(c.root.Pairs) > 0 {
		at, indent = c.end(), c.root.Pairs[0].Key.Pos.Column-1
	}
	before, after := c.text[:at], c.text[at:]
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += lineEnd
	}
	return before + strings.Repeat(" ", indent) + entry + lineEnd + after
}

// withoutValue is what stays of the text from a key's colon to the next key:
// comments, blank lines, and in braces the sign that ends the entry.
func (c config) withoutValue(text string) string {
	lines := strings.SplitAfter(text, "\n")
	parts := regexp.MustCompile(`(?s)^(\s*)(.*?)((?:^|[ \t]+)#.*|\s*)$`)
	sign, needsSign := "", c.inBraces()
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(strings.TrimSpace(line)+"#", "#") {
			continue
		}
		found := parts.FindStringSubmatch(line)
		indent, value, rest := found[1], found[2], found[3]
		if needsSign {
			if needsSign = false; i > 0 && len(value) == 1 {
				continue // it has a line of its own
			}
			sign = value[len(value)-1:]
		}
		switch {
		case i == 0:
			lines[i] = rest
		case strings.Contains(rest, "#"):
			lines[i] = indent + strings.TrimLeft(rest, " \t")
		default:
			lines[i] = ""
		}
	}
	return sign + strings.Join(lines, "")
}
