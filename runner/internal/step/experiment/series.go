package experiment

import (
	"math"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/format/harness"
)

// Series is the samples of one metric of one benchmark at one point.
type Series struct {
	Package, Name, Unit string
	// Metric is as the spec names it, and is empty where the harness chose.
	Metric string
	// Better may be unknown. A rise then counts as worse, and a fall proves nothing.
	Better units.Direction
	// Samples is indexed by Side, and ordered by round.
	Samples [2][]Sample
	// Gate is the change that it must not exceed, if there is one.
	Gate *float64
}

// Sample is one run's values for a benchmark. The first is the one compared.
type Sample struct {
	Trial, Round int
	Values       []harness.Value
}

// ratio says how much worse one run was than another of the same round, as a logarithm.
type ratio struct {
	round int
	log   float64
}

func (s *Series) changes() []ratio { return s.worseThan(s.Samples[Head], s.Samples[Base]) }

// Ratios says of each pair how many times worse the head's run was.
func (s *Series) Ratios() []float64 {
	ratios := logs(s.changes())
	for i, log := range ratios {
		ratios[i] = math.Exp(log)
	}
	return ratios
}

func (s *Series) worseThan(these, those []Sample) []ratio {
	ratios := make([]ratio, 0, min(len(these), len(those)))
	for _, this := range these {
		for len(those) > 0 && those[0].Round < this.Round {
			those = those[1:]
		}
		if len(those) > 0 && those[0].Round == this.Round {
			log := logRatio(this.Values[0].Amount, those[0].Values[0].Amount)
			if s.Better == units.Higher {
				log = -log
			}
			ratios = append(ratios, ratio{this.Round, log})
		}
	}
	return ratios
}

// fromNothing takes anything to be a thousand times nothing, so that going from
// no allocations to some is a change that JSON can hold.
const fromNothing = 3 * math.Ln10

func logRatio(a, b float64) float64 {
	switch {
	case a == b:
		return 0
	case b == 0:
		return fromNothing
	case a == 0:
		return -fromNothing
	}
	return math.Log(a) - math.Log(b)
}

func logs(ratios []ratio) []float64 {
	values := make([]float64, len(ratios))
	for i, ratio := range ratios {
		values[i] = ratio.log
	}
	return values
}
