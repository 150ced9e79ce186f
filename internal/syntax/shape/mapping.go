package shape

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// object is a mapping that is being checked against one alternative of a rule.
type object struct {
	*checker
	rule, form *Rule
	node       *tree.Node
	at         place
	// doubted is set once a key has been refused, which may be the missing one.
	doubted bool
	present map[string]bool // the keys, once has needs them
}

// has is asked for each unknown key, so a search would be quadratic.
func (o *object) has(key string) bool {
	if o.present == nil {
		o.present = make(map[string]bool, len(o.node.Pairs))
		for _, pair := range o.node.Pairs {
			o.present[pair.Key.Text] = true
		}
	}
	return o.present[key]
}

func (c *checker) mapping(rule *Rule, n *tree.Node, at place) *tree.Node {
	o := object{checker: c, rule: rule, form: choose(rule, n, at.partial), node: n, at: at}
	if o.form == nil {
		o.reportFormless()
		return nil
	}
	kept := *n
	kept.Pairs = make([]tree.Pair, 0, len(n.Pairs))
	for _, pair := range n.Pairs {
		checked := o.pair(pair)
		if checked.Value != nil {
			kept.Pairs = append(kept.Pairs, checked)
		}
		if checked.Value == nil || checked.Value.Lost() {
			kept.Refused = append(kept.Refused, cmp.Or(checked.Key, pair.Key).Text)
		}
	}
	for _, field := range o.form.all {
		if !field.Required || at.partial || kept.Get(field.Name) != nil {
			continue
		}
		if n.Get(field.Name) == nil && !o.doubted {
			c.faults.Errorf(o.position(), "missing-key", "%s needs the key %q", o.name(), field.Name)
		}
		return nil
	}
	return &kept
}

// choose finds the form of mapping that is meant: the only one, else the first
// that has its required keys, else the first that has a near miss of them.
func choose(rule *Rule, n *tree.Node, partial bool) *Rule {
	forms := forms(rule)
	if len(forms) == 1 {
		return forms[0]
	}
	// Of two keys that exclude each other, the later is the one at fault.
	written := func(form *Rule) int {
		return cmp.Or(1+slices.IndexFunc(n.Pairs, func(pair tree.Pair) bool { return slices.Contains(form.needs, pair.Key.Text) }), len(n.Pairs)+1)
	}
	first := forms[0]
	slices.SortStableFunc(forms, func(a, b *Rule) int { return written(a) - written(b) })
	exact := func(name string) bool { return n.Get(name) != nil }
	misspelt := func(name string) bool {
		return slices.ContainsFunc(n.Pairs, func(pair tree.Pair) bool {
			_, near := diag.Nearest(pair.Key.Text, []string{name})
			return near
		})
	}
	for _, has := range []func(string) bool{exact, misspelt} {
		for _, form := range forms {
			if !slices.ContainsFunc(form.needs, func(name string) bool { return !has(name) }) {
				return form
			}
		}
	}
	if partial {
		return first
	}
	return nil
}

func forms(rule *Rule) []*Rule {
	return slices.DeleteFunc(slices.Clone(rule.leaves), func(leaf *Rule) bool { return leaf.Type != Object })
}

// required lists the keys that tell forms apart.
func required(forms ...*Rule) (keys []string) {
	for _, form := range forms {
		for _, field := range form.all {
			if field.Required {
				keys = append(keys, field.Name)
			}
		}
	}
	return keys
}

func (o *object) reportFormless() {
	o.faults.Errorf(o.node.Pos, "missing-key", "%s needs one of the keys %s", o.name(), either(required(forms(o.rule)...))).
		Hint = "a dash starts a new item, so check the dashes here and on the next line"
}

func (o *object) name() string { return cmp.Or(o.rule.resolved().In, o.at.String()) }

func (o *object) position() diag.Pos {
	if o.at.item {
		return o.node.Pos
	}
	return o.at.key.Pos
}

// pair checks one entry. The value that it returns is nil if the entry is refused.
func (o *object) pair(pair tree.Pair) tree.Pair {
	inner := place{key: pair.Key, outer: o.form, own: o.at.own, partial: o.at.partial}
	inner.caching = o.at.caching || pair.Key.Text == "with" && slices.Contains(wordsIn(o.node.Get("uses").Str()), "cache")
	switch field := o.form.Field(pair.Key.Text); {
	case field != nil:
		// Steps are GitHub's, but hold keys of specc's.
		if inner.own = field.Own; o.mode != Resolved || field.Name == "steps" || field.Own && field.Name != "matrix" {
			pair.Value = o.value(field.Rule, pair.Value, inner)
		}
	case o.form.Rest != nil:
		return o.free(pair, inner)
	case o.mode != Resolved || !o.form.Open():
		return o.unknown(pair)
	}
	return pair
}

// free checks an entry whose key the user chooses.
func (o *object) free(pair tree.Pair, inner place) tree.Pair {
	if keys := o.form.Keys; keys != nil && !o.allows(keys, tree.String(pair.Key.Text)) {
		fault := o.faults.Errorf(pair.Key.Pos, "bad-name", "%q is not %s", pair.Key.Text, Describe(keys))
		fault.Suggest(pair.Key.Text, keys.leaves[0].Values)
	}
	before := len(o.faults)
	value := o.value(o.form.Rest, pair.Value, inner)
	if o.faults[before:].HasErrors() {
		if _, near := diag.Nearest(pair.Key.Text, names([]*Rule{o.form})); near {
			o.faults = o.faults[:before]
			return o.unknown(pair)
		}
	}
	return tree.Pair{Key: pair.Key, Value: value}
}

func (o *object) unknown(pair tree.Pair) tree.Pair {
	key := pair.Key
	if other := o.rival(key.Text); other != "" {
		o.faults.Errorf(key.Pos, "conflicting-keys", "%q %s", key.Text, other)
		return tree.Pair{}
	}
	known := names([]*Rule{o.form})
	nearest, near := diag.Nearest(key.Text, known)
	parent, home := o.parentOf(key.Text), homeOf(key.Text)
	if !near && parent == "" && home == "" && o.form.Open() {
		o.faults.Warnf(key.Pos, "unknown-key", "unknown key %q in %s", key.Text, o.name()).Hint = "it goes to GitHub as written, and GitHub refuses a key that it does not know"
		return pair
	}
	o.doubted = true
	fault := o.faults.Errorf(key.Pos, "unknown-key", "unknown key %q in %s", key.Text, o.name())
	switch {
	case parent != "":
		fault.Hint = fmt.Sprintf("it belongs under %q", parent)
	case near:
		fault.Suggest(key.Text, known)
		return o.respelt(pair, nearest)
	case o.at.outer != nil && o.at.outer.Field(key.Text) != nil:
		fault.Hint = fmt.Sprintf("it belongs one level up, beside %q", o.at.key.Text)
	case home != "" && o.form.Open():
		fault.Hint = "it is specc's, and belongs " + home
	default:
		fault.Hint = "it takes " + either(known)
	}
	return tree.Pair{}
}

// respelt goes on as if a key were spelt right, provided that its value then
// passes. Nothing that depends on the key is then reported as well.
func (o *object) respelt(pair tree.Pair, name string) tree.Pair {
	field, trial := o.form.Field(name), &checker{mode: o.mode}
	key := &tree.Node{Pos: pair.Key.Pos, Text: name}
	value := trial.value(field.Rule, pair.Value, place{key: key, own: field.Own, partial: o.at.partial})
	if o.has(name) || trial.faults.HasErrors() {
		return tree.Pair{}
	}
	return tree.Pair{Key: key, Value: value}
}

// rival explains a key that only another form of this mapping takes.
func (o *object) rival(key string) string {
	for _, form := range forms(o.rule) {
		if form.Field(key) == nil {
			continue
		}
		if own := required(o.form); own != nil {
			return fmt.Sprintf("cannot stand beside %q in %s", own[0], o.name())
		}
		return fmt.Sprintf("needs %q beside it in %s", required(form)[0], o.name())
	}
	return ""
}

// homeOf says where one of specc's own keys belongs. Anywhere else it would only reach GitHub.
func homeOf(key string) string {
	for _, home := range [][2]string{{"ManagedKeys", "in a job"}, {"Spec", "at the top of a spec"}, {"Config", "in .github/specc.yaml"}} {
		if field := language()[home[0]].Field(key); field != nil && field.Own && key != "runs-on" {
			return home[1]
		}
	}
	return ""
}

// parentOf finds the key that a misplaced key belongs under: best one that is
// there already, and specc's own sooner than GitHub's.
func (o *object) parentOf(key string) (parent string) {
	best := 0
	for _, field := range o.form.all {
		if !slices.Contains(names(field.Rule.leaves), key) {
			continue
		}
		rank := 1
		if o.has(field.Name) {
			rank += 2
		}
		if field.Own {
			rank++
		}
		if rank > best {
			parent, best = field.Name, rank
		}
	}
	return parent
}
