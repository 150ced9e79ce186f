// Package sweep turns the script of a bench or profile step into commands:
// one for each point, on each side.
//
// A point is one combination of the swept values. A side is a built checkout:
// the head, which is the code under test, or its baseline.
package sweep

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Point has a value for each axis, in the spec's order.
type Point []Value

// Value is one axis's part of a point.
type Value struct {
	Axis string
	// Label stands for the value in results.
	Label string
	text  plan.Text
}

// Points lists every combination, with the last axis changing fastest. No
// axes make one empty point.
func Points(w workspace.Workspace, axes []plan.Axis) ([]Point, error) {
	points := []Point{nil}
	for _, axis := range axes {
		values, err := valuesOf(w, axis)
		if err != nil {
			return nil, say.Errorf("sweep.%s: %w", axis.Name, err)
		}
		if len(points)*len(values) > plan.MaxSweepPoints {
			return nil, say.Error("the sweep is over the limit of 10,000 points")
		}
		var longer []Point
		for _, point := range points {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(point), value))
			}
		}
		points = longer
	}
	return points, nil
}

func valuesOf(w workspace.Workspace, axis plan.Axis) ([]Value, error) {
	texts := axis.Values
	if len(texts) == 0 {
		for _, key := range []*plan.Text{&axis.From, &axis.To, &axis.Factor, &axis.Step} {
			*key = plan.Text(w.Expand(*key))
		}
		numbers, err := axis.Range()
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			texts = append(texts, plan.Text(number))
		}
	}
	var values []Value
	seen := map[string]bool{}
	for _, text := range texts {
		if label := Label(w, text); !seen[label] {
			seen[label] = true
			values = append(values, Value{axis.Name, label, text})
		}
	}
	return values, nil
}

// Label is how results show a swept value. A path keeps its variable, as in
// $SPECC_FS_DISK, because what that holds differs between sides and machines.
func Label(w workspace.Workspace, text plan.Text) string {
	if value := w.Expand(text); !filepath.IsAbs(value) {
		return value
	}
	return w.Text(text)
}

// Params maps each axis to its label.
func (p Point) Params() map[string]string {
	params := map[string]string{}
	for _, value := range p {
		params[value.Axis] = value.Label
	}
	return params
}

func (p Point) String() string {
	words := make([]string, len(p))
	for i, value := range p {
		words[i] = value.Axis + "=" + value.Label
	}
	return strings.Join(words, " ")
}
