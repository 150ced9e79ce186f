// Package explain words the comments that tell a reviewer of a workflow what a
// step does: its settings, and the commands of its build system.
//
// In both, <…> is what only a cell or a run knows, such as an expression's
// value. In a command, […] is what only some of them have.
package explain

import (
	"strconv"
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// Lines shows a step's settings, and then its commands, which are a line each.
func Lines(settings *tree.Node, commands string) []string {
	return append(settingLines(settings, "  "), strings.FieldsFunc(commands, func(r rune) bool { return r == '\n' })...)
}

// Comment makes a comment of lines, which holds nothing that GitHub would evaluate.
func Comment(lines []string) string {
	return strings.ReplaceAll("# "+strings.Join(lines, "\n# ")+"\n", "${{", "$ {{")
}

func settingLines(settings *tree.Node, indent string) (lines []string) {
	for _, pair := range settings.Entries() {
		key, value := indent+scalar(pair.Key.Text, "")+":", pair.Value
		switch {
		case len(value.Entries()) > 0:
			lines = append(append(lines, key), settingLines(value, indent+"  ")...)
		case value.IsList() && len(value.Items) > 0 && value.Items[0].IsMap():
			lines = append(lines, key)
			for _, item := range value.Items {
				lines = append(lines, indent+"  - "+inline(item))
			}
		case value.IsScalar():
			lines = append(lines, key+" "+scalar(value.Text, ""))
		default:
			lines = append(lines, key+" "+inline(value))
		}
	}
	return lines
}

// inline shows any value on one line, as YAML's flow style does.
func inline(value *tree.Node) string {
	return tree.Inline(value, func(n *tree.Node) string { return scalar(n.Text, ",[]{}") })
}

// scalar shows a user's text on one line. It is quoted if it holds one of the
// special characters, or if a reader could not see all of it.
func scalar(text, special string) string {
	var shown strings.Builder
	quote := text == "" || text != strings.TrimSpace(text) || text[0] == '"'
	for _, part := range expr.Split(text) {
		if part.Expression {
			shown.WriteString("<" + strings.Join(strings.Fields(part.Text), " ") + ">")
		} else {
			shown.WriteString(part.Text)
			quote = quote || strings.ContainsAny(part.Text, special)
		}
	}
	if quote || strings.ContainsFunc(shown.String(), func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(shown.String())
	}
	return shown.String()
}
