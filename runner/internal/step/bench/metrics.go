package bench

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// metrics is what a step compares. With no names, that is each benchmark's own figure.
type metrics struct {
	names []string
	// better holds the spec's directions by metric, and under "" the one for all.
	better map[string]units.Direction
}

func readMetrics(w workspace.Workspace, step plan.Bench) (m metrics, err error) {
	for _, text := range append([]plan.Text{step.Metric}, step.MoreMetrics...) {
		if name := w.Text(text); name != "" && !slices.Contains(m.names, name) {
			m.names = append(m.names, name)
		}
	}
	m.better = map[string]units.Direction{}
	for _, stated := range step.Better {
		direction := units.Direction(w.Text(stated.Value))
		if !slices.Contains([]units.Direction{units.Unknown, units.Lower, units.Higher}, direction) {
			err = errors.Join(err, say.Errorf("better must be lower or higher, not %q", direction))
		}
		m.better[w.Text(plan.Text(stated.Name))] = direction
	}
	return m, err
}

// pick gives a reading for each metric of each benchmark.
func (m metrics) pick(readings []harness.Reading) (picked []harness.Reading) {
	for _, reading := range readings {
		if len(m.names) == 0 {
			picked = append(picked, reading)
		}
		for _, name := range m.names {
			if selected, has := reading.Select(name); has {
				picked = append(picked, selected)
			}
		}
	}
	// One `better` for figures of several units is meant for those that need it, and must not turn a time round.
	alike := len(m.names) < 2 && !slices.ContainsFunc(picked, func(r harness.Reading) bool { return r.Values[0].Unit != picked[0].Values[0].Unit })
	for _, reading := range picked {
		value := &reading.Values[0]
		if alike || value.Better == units.Unknown {
			value.Better = cmp.Or(m.better[""], value.Better)
		}
		for _, name := range slices.Sorted(maps.Keys(m.better)) {
			if name != "" && (name == reading.Metric || reading.Metric == "" && value.Is(name)) {
				value.Better = cmp.Or(m.better[name], value.Better)
			}
		}
	}
	return picked
}

// unreported is the error for the first of some metrics that no reading has.
func unreported(names []string, readings []harness.Reading) error {
	offered := map[string]bool{}
	for _, reading := range readings {
		for _, value := range reading.Values {
			offered[value.Metric] = true
		}
	}
	for _, name := range names {
		if len(metrics{names: []string{name}}.pick(readings)) == 0 {
			return say.Errorf("no benchmark reports the metric %q; there are %q", name, slices.Sorted(maps.Keys(offered)))
		}
	}
	return nil
}
