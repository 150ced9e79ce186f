package required

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/matrix/strategy"
	"example.com/specc/internal/syntax/tree"
)

// A jobName is the name of a job's check, in pieces. Between two pieces stands
// text that only a run can know. Names err on the side of matching too much,
// so that a check that can be reported is never said to be missing.
type jobName []string

// unknown marks the text between pieces while a name is put together.
const unknown = "\x00"

func (n jobName) matches(check string) bool {
	// GitHub cuts a name at 100 characters.
	if start, cut := strings.CutSuffix(check, "..."); cut && strings.HasPrefix(n[0], start) {
		return true
	}
	rest, ok := strings.CutPrefix(check, n[0])
	if len(n) == 1 {
		return ok && rest == ""
	}
	for _, piece := range n[1 : len(n)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, n[len(n)-1])
}

func jobNames(jobs *tree.Node) (names []jobName) {
	for _, pair := range jobs.Entries() {
		for _, name := range namesOf(pair.Key.Text, pair.Value) {
			if pair.Value.Get("uses") != nil {
				name += " / " + unknown
			}
			names = append(names, strings.Split(name, unknown))
		}
	}
	return names
}

func namesOf(id string, job *tree.Node) (names []string) {
	name, matrix := cmp.Or(job.Get("name").Str(), id), job.Get("strategy", "matrix")
	rows, known := strategy.Rows(matrix)
	templated := strings.Contains(name, "${{")
	switch {
	case matrix == nil, !known && templated:
		return []string{fill(name, nil)}
	case !known:
		return []string{name + " (" + unknown + ")"}
	}
	isAxis := map[string]bool{}
	for _, pair := range matrix.Entries() {
		isAxis[pair.Key.Text] = true
	}
	for _, row := range rows {
		if templated {
			names = append(names, fill(name, row))
			continue
		}
		// Whether the values that an include adds are shown is not documented.
		axes := row.Without()
		axes.Pairs = slices.DeleteFunc(axes.Pairs, func(pair tree.Pair) bool { return !isAxis[pair.Key.Text] })
		for _, shown := range []*tree.Node{axes, row.Node} {
			names = append(names, name+" ("+strings.Join(scalars(shown), ", ")+")")
		}
	}
	return names
}

func fill(text string, row *strategy.Row) string {
	return strategy.Fill(text, row, func(string) string { return unknown })
}

func scalars(value *tree.Node) (texts []string) {
	if value.Str() != "" {
		return []string{fill(value.Seen(), nil)}
	}
	for _, item := range value.Items {
		texts = append(texts, scalars(item)...)
	}
	for _, pair := range value.Pairs {
		texts = append(texts, scalars(pair.Value)...)
	}
	return texts
}
