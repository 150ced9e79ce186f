package compiler

import (
	"cmp"
	"regexp"
	"strings"

	"example.com/specc/internal/syntax/tree"
)

var outsideID = regexp.MustCompile(`[^A-Za-z0-9+._-]`)

func (j *jobCompiler) cellID(r *row) string {
	return strings.TrimSuffix(clean(j.spec.Name)+"/"+j.id.Text+"/"+r.id(), "/")
}

func clean(text string) string { return outsideID.ReplaceAllString(text, "-") }

// segmentsOf names a row by its values. A row that include adds is named by
// its scalars alone, unless it has none.
func segmentsOf(values *tree.Node, nested bool) []string {
	if len(values.Pairs) == 0 {
		return []string{segment(values)}
	}
	var segments []string
	for _, pair := range values.Pairs {
		if nested || pair.Value.Str() != "" {
			segments = append(segments, segment(pair.Value))
		}
	}
	if len(segments) == 0 && !nested {
		return segmentsOf(values, true)
	}
	return segments
}

// segment names one value. A mapping goes by its id or name, else by all its values.
func segment(value *tree.Node) string {
	if name := cmp.Or(value.Get("id").Str(), value.Get("name").Str(), value.Str()); name != "" {
		return clean(name)
	}
	var parts []string
	for _, item := range value.Items {
		parts = append(parts, segment(item))
	}
	for _, pair := range value.Pairs {
		parts = append(parts, segment(pair.Value))
	}
	return cmp.Or(strings.Join(parts, "-"), "-")
}

func idSegments(id *tree.Node) []string { return []string{segment(id)} }
