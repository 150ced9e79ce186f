package shape

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// Mode is how far along a value is.
type Mode int

// The modes.
const (
	// Whole is a value as the user wrote it, with its templates applied.
	Whole Mode = iota
	// Fragment may lack required keys, since it is merged with others.
	Fragment
	// Resolved has passed as Whole, and then had its expressions of the matrix
	// replaced. Only specc's keys are looked at again.
	Resolved
)

// Check holds the value of a pair to a definition; the key only names and places it.
// It returns the value less what was refused, which is nil when all of it was.
func Check(definition string, pair tree.Pair, mode Mode) (*tree.Node, diag.List) {
	return Definition(definition).Check(pair, mode)
}

// Check is the function Check, for a rule of any linked language.
func (r *Rule) Check(pair tree.Pair, mode Mode) (*tree.Node, diag.List) {
	c := &checker{mode: mode}
	kept := c.value(r, pair.Value, place{key: pair.Key, partial: mode != Whole})
	return kept, c.faults
}

// Form finds the alternative that a list or a mapping is held to. It is nil if there is none.
func (r *Rule) Form(n *tree.Node) *Rule {
	for _, leaf := range r.leaves {
		switch {
		case leaf.Type == Array && n.IsList():
			return leaf
		case leaf.Type == Object && n.IsMap():
			return choose(r, n, false)
		}
	}
	return nil
}

type checker struct {
	mode   Mode
	faults diag.List
}

// place is where a value stands.
type place struct {
	key     *tree.Node // the nearest above
	outer   *Rule      // the mapping that has that key
	item    bool       // the value is in that key's list
	own     bool       // that key is specc's
	partial bool       // required keys may be missing
	caching bool       // it is an input of an action that keeps a cache
}

func (p place) String() string {
	if p.item {
		return fmt.Sprintf("an item of %q", p.key.Text)
	}
	return fmt.Sprintf("%q", p.key.Text)
}

func (c *checker) value(rule *Rule, n *tree.Node, at place) *tree.Node {
	switch n.Kind {
	case tree.Map:
		if slices.ContainsFunc(rule.leaves, func(leaf *Rule) bool { return leaf.Type == Object }) {
			return c.mapping(rule, n, at)
		}
	case tree.List:
		if form := rule.Form(n); form != nil {
			return c.list(form, n, at)
		}
	default:
		if start := strings.LastIndex(n.Text, "${{"); at.own && start >= 0 && !strings.Contains(n.Text[start:], "}}") {
			c.faults.Errorf(n.At(start, start+3), "bad-expression", "this expression is never closed").Hint = "end it with }}"
			return nil
		}
		if c.allows(rule, n) {
			c.warnOfNumber(rule, n, at)
			return n
		}
	}
	return c.refuse(rule, n, at)
}

func (c *checker) list(rule *Rule, n *tree.Node, at place) *tree.Node {
	if rule.NonEmpty && len(n.Items) == 0 {
		c.faults.Errorf(n.Pos, "bad-value", "%s is an empty list", at).Hint = "add an item, or remove the key"
		return nil
	}
	// Lists replace one another in a merge, so each item must be whole by itself.
	at.item, at.partial = true, c.mode == Resolved
	kept := *n
	kept.Items = make([]*tree.Node, 0, len(n.Items))
	for _, item := range n.Items {
		if item = c.value(rule.Items, item, at); item != nil {
			kept.Items = append(kept.Items, item)
		}
		if item == nil || item.Lost() {
			kept.Refused = []string{at.key.Text}
		}
	}
	if len(kept.Items) == 0 && len(n.Items) > 0 {
		return nil
	}
	return &kept
}

// allows reports whether a rule takes a scalar.
func (c *checker) allows(rule *Rule, n *tree.Node) bool {
	kind, number := typeOf(n)
	return slices.ContainsFunc(rule.leaves, func(leaf *Rule) bool {
		switch {
		case c.mode == Resolved && leaf.Type == Boolean && kind == String && n.Text == "":
			return true // an expression that comes out empty turns a switch off
		case leaf.Type != kind:
			return false
		case kind == Number:
			whole := number == math.Trunc(number) && !math.IsInf(number, 0)
			return (!leaf.Integer || whole) && (leaf.Min == nil || number >= *leaf.Min) && (leaf.Max == nil || number <= *leaf.Max)
		case c.mode == Resolved && leaf == language()[matrixExpression]:
			return false
		}
		return (leaf.Values == nil || slices.Contains(leaf.Values, n.Text)) && (!leaf.NonEmpty || n.Text != "") &&
			(leaf.Match == "" || matches(leaf.Match, n.Text)) && (leaf.NotMatch == "" || !matches(leaf.NotMatch, n.Text))
	})
}

func typeOf(n *tree.Node) (kind Type, number float64) {
	switch value := n.Value().(type) {
	case nil:
		return Null, 0
	case bool:
		return Boolean, 0
	case float64:
		return Number, value
	}
	return String, 0
}

// warnOfNumber points out a number that GitHub will hand on as other text than was typed.
func (c *checker) warnOfNumber(rule *Rule, n *tree.Node, at place) {
	if at.own || c.mode == Resolved || n.Seen() == n.Text || at.labelsCache() {
		return
	}
	takesText := slices.ContainsFunc(rule.leaves, func(leaf *Rule) bool { return leaf.Type == String && leaf.Match == "" })
	if kind, _ := typeOf(n); kind == Number && takesText {
		c.faults.Warnf(n.Pos, "retyped-number", "GitHub reads %s as the number %s", n.Text, n.Seen()).Hint = fmt.Sprintf("write '%s' to keep it as typed", n.Text)
	}
}

// labelsCache holds for a value that only tells one cache from another, so that its spelling does not matter.
func (p place) labelsCache() bool {
	words := wordsIn(p.key.Text)
	if len(words) == 0 || !slices.Contains([]string{"version", "key", "number", "epoch", "suffix", "prefix"}, words[len(words)-1]) {
		return false
	}
	return slices.Contains(words, "cache") || p.caching && (len(words) == 1 || words[len(words)-1] == "key")
}

// wordsIn keeps ccache and sccache apart from cache, since their versions are real ones.
func wordsIn(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
}

// refuse reports a value that fits no alternative. It returns the value if GitHub may know it.
func (c *checker) refuse(rule *Rule, n *tree.Node, at place) *tree.Node {
	var words []string
	for _, leaf := range rule.leaves {
		words = append(words, leaf.Values...)
	}
	nearest, near := diag.Nearest(n.Str(), words)
	switch growing := slices.ContainsFunc(rule.leaves, func(leaf *Rule) bool { return leaf.Growing }); {
	case strings.Contains(n.Text, "${{") && slices.Contains(rule.leaves, language()[matrixExpression]):
		c.faults.Errorf(n.Pos, "expression-not-allowed", "%s takes no expression, other than one of the matrix alone", at).Hint = "it is needed when compiling: write the value out, or make it a matrix value"
	case strings.Contains(n.Text, "${{"):
		c.faults.Errorf(n.Pos, "expression-not-allowed", "%q takes no expression", at.key.Text).Hint = "write the value out"
	case near && n.IsScalar():
		c.faults.Errorf(n.Pos, "bad-value", "unknown value %q for %q", n.Text, at.key.Text).Suggest(n.Text, words)
		return &tree.Node{Pos: n.Pos, Text: nearest}
	case growing && n.IsScalar():
		c.faults.Warnf(n.Pos, "unknown-value", "unknown value %q for %q", n.Text, at.key.Text).Hint = "it goes to GitHub as written; the known ones are " + strings.Join(words, ", ")
		return n
	case n.IsScalar() && slices.Contains(required(forms(rule)...), n.Text):
		c.faults.Errorf(n.Pos, "bad-value", "%q cannot stand alone", n.Text).Hint = "write it as a key, with a colon" + needs(rule, n.Text)
	default:
		c.faults.Errorf(n.Pos, "bad-value", "%s must be %s, not %s", at, Describe(rule), found(n)).Hint = c.remedy(rule, n)
	}
	return nil
}

// needs names the keys that must stand under a key of one of a rule's forms.
func needs(rule *Rule, key string) string {
	for _, form := range forms(rule) {
		if field := form.Field(key); field != nil && required(forms(field.Rule)...) != nil {
			return " and " + either(required(forms(field.Rule)...)) + " under it"
		}
	}
	return ""
}

// remedy knows the usual slips.
func (c *checker) remedy(rule *Rule, n *tree.Node) string {
	takes := func(kind Type) bool {
		return slices.ContainsFunc(rule.leaves, func(leaf *Rule) bool { return leaf.Type == kind })
	}
	switch {
	case n.IsNull():
		return "give it a value, or remove it"
	case n.IsScalar() && !n.Plain && n.Text != "" && c.allows(rule, tree.Literal(n.Text)):
		return "remove the quotes"
	case n.Plain && strings.Contains(n.Text, ":") && takes(Object):
		return "put a space after the colon"
	case n.IsMap() && takes(Array):
		return "start each item with a dash"
	case n.IsMap() && !n.Flow && len(n.Pairs) == 1 && takes(String):
		return "put text that holds a colon in quotes"
	case n.IsList() && takes(Object):
		return "write `key: value` lines, with no dashes"
	}
	return ""
}
