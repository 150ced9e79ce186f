package emit

import (
	"strings"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// remark is the `run` of a step that has no script, since the runner knows
// what to do. It tells a reviewer what that is.
func remark(text string, settings *tree.Node) *tree.Node {
	if len(settings.Entries()) == 0 {
		return tree.String("# " + text)
	}
	return tree.String("# " + text + "\n" + remarkLines(settings, "#   "))
}

func remarkLines(settings *tree.Node, indent string) string {
	var lines strings.Builder
	for _, pair := range settings.Entries() {
		lines.WriteString(indent + inert(pair.Key.Text) + ":")
		if pair.Value.IsMap() {
			lines.WriteString("\n" + remarkLines(pair.Value, indent+"  "))
			continue
		}
		for _, value := range pair.Value.Each() {
			if text := inert(value.Str()); text != "" {
				lines.WriteString(" " + text)
			}
		}
		lines.WriteString("\n")
	}
	return lines.String()
}

// inert puts text on one line, and keeps GitHub from evaluating what a remark only quotes.
func inert(text string) string {
	var out strings.Builder
	for _, part := range expr.Split(text) {
		if part.Expression {
			part.Text = "<" + part.Text + ">"
		}
		out.WriteString(part.Text)
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(out.String(), "${{", "$ {{")), " ")
}
