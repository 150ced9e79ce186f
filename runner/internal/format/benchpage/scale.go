package benchpage

import (
	"math"
	"slices"
)

// scale maps values to pixels.
type scale struct {
	low, high   float64
	from, to    float64
	logarithmic bool
}

// fit spans the values. It is logarithmic if they are positive and spread over more than the given ratio.
func fit(values []float64, from, to, ratio float64) scale {
	s := scale{low: slices.Min(values), high: slices.Max(values), from: from, to: to}
	s.logarithmic = s.low > 0 && s.high/s.low > ratio
	if s.low == s.high {
		s.high += max(math.Abs(s.high), 0.01)
	}
	return s
}

func (s scale) at(value float64) float64 {
	fraction := (value - s.low) / (s.high - s.low)
	if s.logarithmic {
		fraction = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return s.from + fraction*(s.to-s.from)
}

// ratioTicks lists round changes on a logarithmic scale of ratios. They start from 1, and leave room for their labels.
func (s scale) ratioTicks() []float64 {
	const room = 44
	round := s.ticks()
	if s.high/s.low < 10 {
		round = nil
		for _, change := range fit([]float64{s.low - 1, s.high - 1}, 0, 1, linear).ticks() {
			round = append(round, 1+change)
		}
	}
	ticks := []float64{1}
	for _, tick := range round {
		if !slices.ContainsFunc(ticks, func(other float64) bool { return math.Abs(s.at(tick)-s.at(other)) < room }) {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// ticks lists a handful of round values within the scale.
func (s scale) ticks() []float64 {
	var ticks []float64
	if s.logarithmic {
		multiples := []float64{1}
		if s.high/s.low < 1000 {
			multiples = []float64{1, 2, 5}
		}
		for power := math.Floor(math.Log10(s.low)); power <= math.Log10(s.high); power++ {
			for _, multiple := range multiples {
				if tick := multiple * math.Pow(10, power); s.low <= tick && tick <= s.high {
					ticks = append(ticks, tick)
				}
			}
		}
		return ticks
	}
	step := math.Pow(10, math.Floor(math.Log10((s.high-s.low)/6)))
	for _, multiple := range []float64{2, 2.5, 2} {
		if (s.high-s.low)/step > 6 {
			step *= multiple
		}
	}
	for n := math.Ceil(s.low / step); n*step <= s.high; n++ {
		ticks = append(ticks, n*step+0) // adding zero turns -0 into 0
	}
	return ticks
}
