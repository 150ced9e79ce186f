package lint

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/syntax/tree"
)

// asTyped takes 3.10 and '3.10' for the same, and Linux and linux for two values, as their author would.
var asTyped = matrix.Comparison{Scalar: func(_ string, scalar *tree.Node) string { return scalar.Text }}

// auditRepeatedValues finds a value that an axis lists twice.
func auditRepeatedValues(j *auditedJob) {
	for _, axis := range j.Node.Get("strategy", "matrix").Without("include", "exclude").Pairs {
		seen := map[string]bool{}
		for _, value := range axis.Value.Items {
			text := spell(value)
			if seen[text] {
				j.Warnf(value.Pos, "doubtful-matrix", "duplicate value %s is found in matrix %q", text, axis.Key.Text)
			}
			seen[text] = true
		}
	}
}

// offer is the values that a key has in the axes and in include, and what exclude wants of it.
type offer struct {
	values, wanted []*tree.Node
	spelt          []string
	seen           map[string]bool
	computed       bool
}

// auditExcludes finds a key or a value under exclude that the matrix does not have.
func auditExcludes(j *auditedJob) {
	written := j.Node.Get("strategy").Entry("matrix")
	exclude, include := written.Value.Get("exclude"), written.Value.Get("include").Each()
	if !exclude.IsList() || len(exclude.Items) == 0 || slices.ContainsFunc(include, (*tree.Node).IsScalar) {
		return
	}
	offers := offersOf(written.Value)
	if len(offers) == 0 {
		j.Warnf(written.Key.Pos, "doubtful-matrix", `"exclude" section exists but no matrix variation exists`)
		return
	}
	names := slices.Sorted(maps.Keys(offers))
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strconv.Quote(name))
	}
	available := "available matrix configurations are " + matrix.Some(quoted)
	unknown := 0
	for _, entry := range exclude.Items {
		for _, pair := range entry.Entries() {
			name := strings.ToLower(pair.Key.Text)
			if o := offers[name]; o != nil {
				o.wanted = append(o.wanted, lowerKeys(pair.Value))
				continue
			}
			fault := j.Errorf(pair.Key.Pos, "bad-matrix", `%q in "exclude" section does not exist in matrix`, name)
			if fault.Hint, unknown = available, unknown+1; unknown <= matrix.MostSuggested {
				fault.Suggest(name, names)
			}
		}
	}
	for name, o := range offers {
		if !o.computed && len(o.wanted) > 0 {
			o.check(j, name)
		}
	}
}

func offersOf(node *tree.Node) map[string]*offer {
	offers := map[string]*offer{}
	offerOf := func(key *tree.Node) *offer {
		name := strings.ToLower(key.Text)
		if offers[name] == nil {
			offers[name] = &offer{seen: map[string]bool{}}
		}
		return offers[name]
	}
	for _, axis := range node.Without("include", "exclude").Pairs {
		o := offerOf(axis.Key)
		o.computed = !axis.Value.IsList()
		for _, value := range axis.Value.Items {
			o.add(value)
		}
	}
	for _, entry := range node.Get("include").Each() {
		for _, pair := range entry.Entries() {
			offerOf(pair.Key).add(pair.Value)
		}
	}
	return offers
}

func (o *offer) add(value *tree.Node) {
	if text := spell(value); !o.seen[text] {
		o.values, o.spelt, o.seen[text] = append(o.values, lowerKeys(value)), append(o.spelt, text), true
	}
}

func (o *offer) check(j *auditedJob, name string) {
	possible := "possible values are " + matrix.Some(o.spelt)
	open := slices.DeleteFunc(slices.Clone(o.values), func(value *tree.Node) bool { return !isComputed(value) })
	for i, found := range asTyped.Found(matrix.Axis{Key: tree.String(name), Values: o.values}, o.wanted) {
		wanted, doubtful := o.wanted[i], open
		if isComputed(wanted) {
			doubtful = o.values
		}
		// No index can know what an expression comes to, so a long list of those is given the benefit of the doubt.
		if !found && len(doubtful) <= maxJobs && !slices.ContainsFunc(doubtful, func(value *tree.Node) bool { return mayFit(value, wanted) }) {
			j.Warnf(wanted.Pos, "doubtful-matrix", `value %s in "exclude" does not match in matrix %q combinations`, spell(wanted), name).Hint = possible
		}
	}
}

func isComputed(value *tree.Node) bool { return value.Search("${{") != nil }

// mayFit takes an expression on either side for the value that would fit.
func mayFit(value, wanted *tree.Node) bool {
	switch {
	case value == nil:
		return false
	case strings.Contains(value.Text, "${{"), strings.Contains(wanted.Text, "${{"):
		return true
	}
	return value.Kind == wanted.Kind && value.Text == wanted.Text && slices.EqualFunc(value.Items, wanted.Items, mayFit) &&
		!slices.ContainsFunc(wanted.Pairs, func(pair tree.Pair) bool { return !mayFit(value.Get(pair.Key.Text), pair.Value) })
}

// lowerKeys copies a value with its keys as expressions see them.
func lowerKeys(value *tree.Node) *tree.Node {
	if value.Kind == tree.Scalar {
		return value
	}
	lowered := &tree.Node{Kind: value.Kind, Pos: value.Pos}
	for _, item := range value.Items {
		lowered.Items = append(lowered.Items, lowerKeys(item))
	}
	for _, pair := range value.Pairs {
		lowered.Pairs = append(lowered.Pairs, tree.Pair{Key: tree.String(strings.ToLower(pair.Key.Text)), Value: lowerKeys(pair.Value)})
	}
	return lowered
}

// spell gives the same text for equal values.
func spell(value *tree.Node) string {
	var parts []string
	switch value.Kind {
	case tree.List:
		for _, item := range value.Items {
			parts = append(parts, spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case tree.Map:
		for _, pair := range value.Pairs {
			parts = append(parts, strconv.Quote(strings.ToLower(pair.Key.Text))+": "+spell(pair.Value))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return strconv.Quote(value.Text)
}
