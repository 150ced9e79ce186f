package shape

import (
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

var typeNames = map[Type][]string{
	Boolean: {"true", "false"},
	Number:  {"a number"},
	String:  {"text"},
	Array:   {"a list"},
	Object:  {"a mapping"},
}

// Describe says in words what a rule takes, leaving expressions aside.
func Describe(rule *Rule) string {
	var phrases []string
	for _, phrase := range rule.phrases() {
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return either(phrases)
}

func (r *Rule) phrases() (phrases []string) {
	switch {
	case r.Ref == anyExpression || r.Ref == matrixExpression:
		return nil
	case r.Expect != "":
		return []string{r.Expect}
	case r.target != nil:
		return r.target.phrases()
	case r.Values != nil:
		return r.Values
	}
	for _, alternative := range r.Any {
		phrases = append(phrases, alternative.phrases()...)
	}
	return append(phrases, typeNames[r.Type]...)
}

func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func found(n *tree.Node) string {
	switch {
	case n.IsMap():
		return "a mapping"
	case n.IsList():
		return "a list"
	case n.Text == "" || n.IsNull():
		return "empty"
	}
	return fmt.Sprintf("%.60q", n.Text)
}
