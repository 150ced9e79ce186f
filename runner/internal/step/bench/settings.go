package bench

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

const (
	defaultBudget = 2 * time.Minute
	// Without a budget of the user's, a slow harness gets this much more to reach a verdict at all.
	defaultOvertime = 28 * time.Minute
	// defaultThreshold sorts changes into verdicts where there is no gate.
	defaultThreshold = 0.02

	quickSamples = 20
	// slowSamples is for runs that take seconds. It is the fewest that give a speed-up an interval.
	slowSamples = 6
)

// settings is a step with its expressions evaluated and its defaults filled in.
type settings struct {
	name    string
	format  *harness.Format // nil when the whole process is measured, or the sizes of files
	sizes   bool
	metrics metrics
	points  []sweep.Point
	// reference maps a point to the one that its speed-up is against.
	reference map[int]int
	gate      gate
	design    experiment.Design
}

func readSettings(w workspace.Workspace, step plan.Bench, baseline bool) (*settings, error) {
	s := &settings{design: experiment.Design{Baseline: baseline}}
	var err error
	if s.metrics, err = readMetrics(w, step); err != nil {
		return nil, err
	}
	if err := s.readFormat(cmp.Or(w.Text(step.Format), "time")); err != nil {
		return nil, err
	}
	if s.points, err = sweep.Points(w, step.Sweep); err != nil {
		return nil, err
	}
	return s, errors.Join(s.readReference(w, step.Reference), s.readSampling(w, step), s.readGate(w, step))
}

func (s *settings) readFormat(name string) error {
	if format, ok := harness.Lookup(name); ok {
		s.format = &format
		return nil
	}
	if s.sizes = name == harness.Size; s.sizes {
		s.design.Counts = true
		return nil
	}
	if name != "time" {
		return say.Errorf("format must be time, google, go, criterion, catch2, libtest, json or size, not %q", name)
	}
	for _, metric := range s.metrics.names {
		if !slices.Contains([]string{harness.Time, harness.CPU, harness.Memory, harness.Instructions}, metric) {
			return say.Errorf("with the format time, metric must be time, cpu, memory or instructions, not %q", metric)
		}
	}
	s.design.Counts = slices.Equal(s.metrics.names, []string{harness.Instructions})
	return nil
}

func (s *settings) readSampling(w workspace.Workspace, step plan.Bench) error {
	d := &s.design
	d.Warmup, d.Samples, d.Least = 1, quickSamples, 3
	if s.sizes || s.format != nil && s.format.WarmsUp {
		d.Warmup, d.Samples = 0, slowSamples
	} else if d.Counts {
		d.Samples = slowSamples
	}
	var errs [4]error
	d.Warmup, errs[0] = w.Count("warmup", step.Warmup, d.Warmup)
	d.Samples, errs[1] = w.Count("samples", step.Samples, d.Samples)
	d.Trials, errs[2] = w.Count("trials", step.Trials, 1)
	d.Budget, errs[3] = w.Duration("budget", step.Budget, defaultBudget)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	if d.Samples == 0 || d.Trials == 0 {
		return say.Error("samples and trials must be at least 1")
	}
	if w.Text(step.Budget) == "" {
		d.Overtime = defaultOvertime
	} else {
		d.Least = 1
	}
	if w.Cell.History && w.CI {
		if _, isKept := history.ThisPush(w.Env.Copy()); isKept {
			d.LeastPairs = result.LeastRatios
		}
	}
	if w.Text(step.Samples) != "" {
		d.Least = d.Samples
	}
	return nil
}

func (s *settings) readGate(w workspace.Workspace, step plan.Bench) (err error) {
	s.gate, err = readGate(w, step)
	s.design.Threshold, s.design.Geomean = defaultThreshold, s.gate.geomean
	s.design.Gate = func(point int, series *experiment.Series) *float64 {
		b := result.Bench{Name: series.Name, Point: s.points[point].String()}
		plain := b.Label()
		b.Metric = cmp.Or(series.Metric, series.Unit)
		return s.gate.of(series.Name, series.Package+"."+series.Name, plain, b.Label(), series.Name+" ["+b.Metric+"]")
	}
	return err
}

// readReference groups the points that differ only in the reference's axes.
func (s *settings) readReference(w workspace.Workspace, reference []plan.Variable) error {
	byName := map[string]int{}
	for i, point := range s.points {
		byName[point.String()] = i
	}
	labels := map[string]string{}
	for _, variable := range reference {
		if label := sweep.Label(w, variable.Value); label != "" {
			labels[variable.Name] = label
		}
		if _, swept := s.points[0].Params()[variable.Name]; !swept {
			return say.Errorf("reference names %s, which is not swept", variable.Name)
		}
	}
	s.reference = map[int]int{}
	groups := make([][]int, len(s.points))
	for i, point := range s.points {
		wanted := slices.Clone(point)
		for axis := range wanted {
			wanted[axis].Label = cmp.Or(labels[wanted[axis].Axis], wanted[axis].Label)
		}
		at, found := byName[wanted.String()]
		if !found {
			return say.Errorf("the reference %s is not a point of the sweep", wanted)
		}
		groups[at] = append(groups[at], i)
		if len(labels) > 0 {
			s.reference[i] = at
		}
	}
	s.design.Groups = slices.DeleteFunc(groups, func(group []int) bool { return group == nil })
	return nil
}
