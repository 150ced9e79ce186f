package drift

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

// flow writes a value on one line. Two values that GitHub tells apart never come out the same.
func flow(n *tree.Node) string { return tree.Inline(n, flowScalar) }

func flowScalar(n *tree.Node) string {
	_, isString := tree.Literal(n.Text).Value().(string)
	if (isString || n.Plain) && n.Text == strings.TrimSpace(n.Text) && !strings.ContainsAny(n.Text, "\n\",") {
		return n.Text
	}
	return strconv.Quote(n.Text)
}

func show(n *tree.Node) string { return clip(flow(n)) }

const maxShown = 72

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxShown {
		return string(runes[:maxShown]) + "…"
	}
	return text
}

func contrast(before, after *tree.Node) string { return contrastTexts(flow(before), flow(after)) }

// contrastTexts shows long texts from shortly before where they part.
func contrastTexts(before, after string) string {
	a, b := []rune(before), []rune(after)
	if common := commonPrefix(a, b); common > maxShown/2 && max(len(a), len(b)) > maxShown {
		from := common - maxShown/4
		before, after = "…"+string(a[from:]), "…"+string(b[from:])
	}
	return clip(before) + " → " + clip(after)
}

// changedLine shows the first line of a script that differs.
func changedLine(before, after string) string {
	a, b := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	i := commonPrefix(a, b)
	if strings.TrimSuffix(before, "\n") == strings.TrimSuffix(after, "\n") {
		return "differs in its last line break"
	}
	if i < min(len(a), len(b)) && a[i] != "" && b[i] != "" && strings.TrimSuffix(a[i], "\n") == strings.TrimSuffix(b[i], "\n") {
		i++ // one ends with this line, and the other goes on
	}
	line := func(lines []string) string {
		if i == len(lines) || lines[i] == "" {
			return "the end"
		}
		return strconv.Quote(strings.TrimSuffix(lines[i], "\n"))
	}
	return fmt.Sprintf("line %d: %s", i+1, contrastTexts(line(a), line(b)))
}

func commonPrefix[T comparable](a, b []T) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
