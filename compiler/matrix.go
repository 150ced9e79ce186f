package compiler

import (
	"slices"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

// matrix is a job's `matrix`, less the values that were refused.
type matrix struct {
	node             *tree.Node
	axes             []axis
	include, exclude []*tree.Node
}

type axis struct {
	key    *tree.Node
	values []*tree.Node
}

func (j *jobCompiler) readMatrix() *matrix {
	m := &matrix{node: j.node.Get("matrix")}
	for _, pair := range m.node.Without("include", "exclude").Pairs {
		values := pair.Value.Each()
		if len(values) == 0 && !j.broken {
			j.failf(pair.Key, "empty-axis", "the axis %s has no value", pair.Key.Text)
		}
		values = slices.DeleteFunc(slices.Clone(values), func(value *tree.Node) bool { return !j.checkValue(pair.Key, value) })
		if len(values) > 0 {
			m.axes = append(m.axes, axis{pair.Key, values})
		}
	}
	for _, entry := range m.node.Get("include").Each() {
		valid := entry.IsMap()
		for _, pair := range entry.Entries() {
			valid = j.checkValue(pair.Key, pair.Value) && valid
		}
		if valid {
			m.include = append(m.include, entry)
		}
	}
	for _, entry := range m.node.Get("exclude").Each() {
		if j.checkExclude(m, entry) {
			m.exclude = append(m.exclude, entry)
		}
	}
	return m
}

func (j *jobCompiler) checkValue(key, value *tree.Node) bool {
	if strings.HasPrefix(key.Text, "specc-") {
		j.failf(key, "reserved-name", "matrix keys that start with specc- are specc's own")
		return false
	}
	valid := j.checkTyped(key.Text, value)
	j.broken = j.broken || !valid
	return valid
}

func (j *jobCompiler) checkExclude(m *matrix, entry *tree.Node) bool {
	written := m.node.Without("include", "exclude")
	valid := len(entry.Entries()) > 0
	for _, pair := range entry.Entries() {
		name := pair.Key.Text
		values := written.Get(name).Each()
		switch {
		case written.Get(name) == nil:
			problem := j.failf(pair.Key, "unknown-axis", "exclude names %q, which is no axis of this matrix", name)
			problem.Hint = "the axes are " + strings.Join(keys(written), ", ")
			problem.Suggest(name, keys(written))
			valid = false
		case !slices.Contains(strs(written.Get(name)), pair.Value.Text) && !j.checkTyped(name, pair.Value):
			valid, j.broken = false, true
		case !j.broken && !slices.ContainsFunc(values, func(value *tree.Node) bool { return fits(name, value, pair.Value) }):
			j.problems.Warnf(pair.Value.Pos, "unused-exclude", "the axis %s has no such value, so this excludes nothing", name).
				Suggest(pair.Value.Text, strs(written.Get(name)))
		}
	}
	return valid
}

func (m *matrix) axisIndex(name string) int {
	return slices.IndexFunc(m.axes, func(a axis) bool { return a.key.Text == name })
}

// rowOf builds the row for a choice of values by index, where -1 leaves an axis out.
func (m *matrix) rowOf(choice []int) *tree.Node {
	row := tree.NewMap()
	for i, a := range m.axes {
		if choice[i] >= 0 {
			row.Pairs = append(row.Pairs, tree.Pair{Key: a.key, Value: a.values[choice[i]]})
		}
	}
	return row
}

// excluded reports whether the values chosen so far already meet an exclude.
func (m *matrix) excluded(choice []int) bool {
	return slices.ContainsFunc(m.exclude, func(entry *tree.Node) bool {
		for _, pair := range entry.Pairs {
			i := m.axisIndex(pair.Key.Text)
			if i < 0 || choice[i] < 0 || !fits(pair.Key.Text, m.axes[i].values[choice[i]], pair.Value) {
				return false
			}
		}
		return true
	})
}

// extends reports whether an include entry overwrites none of the values chosen so far.
func (m *matrix) extends(entry *tree.Node, choice []int) bool {
	for _, pair := range entry.Pairs {
		i := m.axisIndex(pair.Key.Text)
		if i >= 0 && choice[i] >= 0 && !fits(pair.Key.Text, m.axes[i].values[choice[i]], pair.Value) {
			return false
		}
	}
	return true
}

// names lists every key that a row may have, in the order written.
func (m *matrix) names() []string {
	names := keys(m.node.Without("include", "exclude"))
	for _, entry := range m.node.Get("include").Each() {
		names = append(names, keys(entry)...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) (repeated bool) {
		repeated, seen[name] = seen[name], true
		return repeated
	})
}

// fits compares an axis's value with one from include or exclude, which may
// name only some keys of a mapping.
func fits(axis string, value, wanted *tree.Node) bool {
	switch {
	case value.IsNull() || wanted.IsNull():
		return value.IsNull() && wanted.IsNull()
	case wanted.IsMap():
		return !slices.ContainsFunc(wanted.Pairs, func(pair tree.Pair) bool { return !fits("", value.Get(pair.Key.Text), pair.Value) })
	case wanted.IsList():
		return slices.EqualFunc(value.Items, wanted.Items, func(a, b *tree.Node) bool { return fits("", a, b) })
	case value.Text == wanted.Text:
		return value.IsScalar()
	case axis == sanitizerAxis:
		have, _ := sanitizerNames(value.Text)
		want, unknown := sanitizerNames(wanted.Text)
		return unknown == "" && slices.Equal(have, want)
	}
	return false
}
