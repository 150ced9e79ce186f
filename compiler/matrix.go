package compiler

import (
	"slices"
	"strings"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/syntax/tree"
)

// asWritten compares scalars as typed, but sanitizers by what they name.
var asWritten = matrix.Comparison{Lenient: true, Scalar: func(axis string, scalar *tree.Node) string {
	if axis != sanitizerAxis {
		return scalar.Text
	}
	if names, unknown := sanitizerNames(scalar.Text); unknown == "" {
		return strings.Join(names, "+")
	}
	return scalar.Text
}}

// readMatrix reads the job's `matrix`, less the values that are refused.
func (j *jobCompiler) readMatrix() *matrix.Matrix {
	node := j.written.Matrix.Node
	written := node.Without("include", "exclude")
	var axes []matrix.Axis
	for _, pair := range written.Pairs {
		values := pair.Value.Each()
		if len(values) == 0 && !j.broken {
			j.failf(pair.Key, "empty-axis", "the axis %s has no value", pair.Key.Text)
		}
		values = slices.DeleteFunc(slices.Clone(values), func(value *tree.Node) bool { return !j.checkValue(pair.Key, value) })
		if len(values) > 0 {
			axes = append(axes, matrix.Axis{Key: pair.Key, Values: values})
		}
	}
	var include []*tree.Node
	for _, entry := range node.Get("include").Each() {
		valid := entry.IsMap()
		for _, pair := range entry.Entries() {
			valid = j.checkValue(pair.Key, pair.Value) && valid
		}
		if valid {
			include = append(include, entry)
		}
	}
	return matrix.New(axes, include, j.checkExcludes(written, node.Get("exclude").Each()), asWritten)
}

func (j *jobCompiler) checkValue(key, value *tree.Node) bool {
	if strings.HasPrefix(key.Text, "specc-") {
		j.failf(key, "reserved-name", "matrix keys that start with specc- are specc's own")
		return false
	}
	valid := !slices.Contains(typedAxes, key.Text) || j.checkTyped(key.Text, value)
	j.broken = j.broken || !valid
	return valid
}

// excludedAxis is an axis as written, and what exclude wants of it.
type excludedAxis struct {
	matrix.Axis
	texts  []string
	listed map[string]bool
	wanted []*tree.Node
	found  []bool // for each wanted value that is still to be checked
}

func excludedAxes(written *tree.Node, exclude []*tree.Node) map[string]*excludedAxis {
	axes := map[string]*excludedAxis{}
	for _, pair := range written.Pairs {
		axes[pair.Key.Text] = &excludedAxis{Axis: matrix.Axis{Key: pair.Key, Values: pair.Value.Each()}, texts: strs(pair.Value)}
	}
	for _, entry := range exclude {
		for _, pair := range entry.Entries() {
			if axis := axes[pair.Key.Text]; axis != nil {
				axis.wanted = append(axis.wanted, pair.Value)
			}
		}
	}
	for _, axis := range axes {
		if axis.wanted == nil {
			continue
		}
		axis.found, axis.listed = asWritten.Found(axis.Axis, axis.wanted), map[string]bool{}
		for _, text := range axis.texts {
			axis.listed[text] = true
		}
	}
	return axes
}

// checkExcludes returns the entries that are valid.
func (j *jobCompiler) checkExcludes(written *tree.Node, exclude []*tree.Node) (kept []*tree.Node) {
	axes, names, before := excludedAxes(written, exclude), keys(written), len(*j.problems)
	theAxes := "the axes are " + matrix.Some(names)
	suggestions := func(candidates []string) []string {
		if len(*j.problems)-before > matrix.MostSuggested {
			return nil
		}
		return candidates
	}
	for _, entry := range exclude {
		valid := len(entry.Entries()) > 0
		for _, pair := range entry.Entries() {
			name := pair.Key.Text
			axis := axes[name]
			switch {
			case axis == nil:
				problem := j.failf(pair.Key, "unknown-axis", "exclude names %q, which is no axis of this matrix", name)
				problem.Hint = theAxes
				problem.Suggest(name, suggestions(names))
				valid = false
				continue
			case !axis.listed[pair.Value.Text] && !j.checkTyped(name, pair.Value):
				valid, j.broken = false, true
			case !j.broken && !axis.found[0]:
				j.problems.Warnf(pair.Value.Pos, "unused-exclude", "the axis %s has no such value, so this excludes nothing", name).
					Suggest(pair.Value.Text, suggestions(axis.texts))
			}
			axis.found = axis.found[1:]
		}
		if valid {
			kept = append(kept, entry)
		}
	}
	return kept
}

// matrixKeys lists every key that a row may have, in the order written.
func matrixKeys(node *tree.Node) []string {
	names := keys(node.Without("include", "exclude"))
	for _, entry := range node.Get("include").Each() {
		names = append(names, keys(entry)...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) (repeated bool) {
		repeated, seen[name] = seen[name], true
		return repeated
	})
}
