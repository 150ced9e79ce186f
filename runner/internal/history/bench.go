package history

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/result"
)

// storedBench is a result.Bench with few keys, since reading those is most of the time that a long history takes.
type storedBench struct {
	Name    string            `json:"name"`
	Params  map[string]string `json:"params,omitempty"`
	Point   string            `json:"point,omitempty"`
	Unit    string            `json:"unit"`
	Metric  string            `json:"metric,omitempty"`
	Verdict string            `json:"verdict,omitempty"`
	// Against is left out where it is the run's Before.
	Against    string `json:"against,omitempty"`
	Tag        string `json:"tag,omitempty"`
	New        bool   `json:"new,omitempty"`
	Gone       bool   `json:"gone,omitempty"`
	Unmeasured bool   `json:"unmeasured,omitempty"`
	// Figures holds the numbers between commas, in the order of figuresOf. One that the row lacks is empty.
	Figures string `json:"figures"`
	// Pairs holds the ratios' logarithms in ascending order, each as a varint of how many ratioUnit it is above the last.
	Pairs []byte `json:"pairs,omitempty"`
}

const (
	ratioUnit  = 1e-4
	largestLog = 100
)

// figure is a field of a row, and the digits of it that are more than noise.
type figure struct {
	plain    *float64
	optional **float64
	digits   int
}

// figuresOf is part of the format, so a new figure goes at the end.
func figuresOf(b *result.Bench, samples *float64) [16]figure {
	return [...]figure{
		{&b.Median, nil, 7}, {samples, nil, 7}, {&b.Quartiles[0], nil, 4}, {&b.Quartiles[1], nil, 4}, {&b.P95, nil, 4}, {&b.Max, nil, 4},
		{nil, &b.Baseline, 7}, {nil, &b.Change, 3}, {nil, &b.Low, 3}, {nil, &b.High, 3}, {nil, &b.Gate, 7},
		{&b.CPU, nil, 4}, {&b.PeakMemory, nil, 4}, {nil, &b.Speedup, 4}, {nil, &b.SpeedupLow, 4}, {nil, &b.SpeedupHigh, 4},
	}
}

func (r Run) pack(row result.Bench) storedBench {
	stored := storedBench{
		Name: row.Name, Params: row.Params, Point: row.Point, Unit: row.Unit, Metric: row.Metric, Verdict: row.Verdict,
		Tag: row.Tag, New: row.New, Gone: row.Gone, Unmeasured: row.Unmeasured,
	}
	if row.Against != r.Before {
		stored.Against = row.Against
	}
	for _, f := range figuresOf(&row, new(float64(row.Samples))) {
		if f.plain != nil && *f.plain != 0 {
			stored.Figures += strconv.FormatFloat(*f.plain, 'g', f.digits, 64)
		} else if f.optional != nil && *f.optional != nil {
			stored.Figures += strconv.FormatFloat(**f.optional, 'g', f.digits, 64)
		}
		stored.Figures += ","
	}
	stored.Figures = strings.TrimRight(stored.Figures, ",")
	var last int64
	for _, ratio := range slices.Sorted(slices.Values(row.Ratios[:min(len(row.Ratios), result.MostRatios)])) {
		units := int64(math.Round(min(max(math.Log(ratio), 1-largestLog), largestLog-1) / ratioUnit))
		stored.Pairs, last = binary.AppendVarint(stored.Pairs, units-last), units
	}
	return stored
}

func (r Run) unpack(stored *storedBench, row *result.Bench) error {
	*row = result.Bench{
		Name: stored.Name, Params: stored.Params, Point: stored.Point, Unit: stored.Unit, Metric: stored.Metric, Verdict: stored.Verdict,
		Tag: stored.Tag, New: stored.New, Gone: stored.Gone, Unmeasured: stored.Unmeasured,
	}
	if row.Params == nil {
		row.Params = map[string]string{}
	}
	var samples float64
	var text string
	rest := stored.Figures
	for _, f := range figuresOf(row, &samples) {
		if text, rest, _ = strings.Cut(rest, ","); text == "" {
			continue
		}
		switch value, err := strconv.ParseFloat(text, 64); {
		case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
			return fmt.Errorf("a figure of %.100q is no number", row.Label())
		case f.plain != nil:
			*f.plain = value
		default:
			*f.optional = new(value)
		}
	}
	if row.Samples = int(samples); row.Change != nil || row.Verdict != "" {
		row.Against = cmp.Or(stored.Against, r.Before)
	}
	row.Ratios = make([]float64, 0, min(len(stored.Pairs), result.MostRatios))
	for log, rest := 0.0, stored.Pairs; len(rest) > 0 && len(row.Ratios) < result.MostRatios; {
		units, size := binary.Varint(rest)
		if log += float64(units) * ratioUnit; size <= 0 || math.Abs(log) > largestLog {
			return fmt.Errorf("the pairs of %.100q are no ratios", row.Label())
		}
		row.Ratios, rest = append(row.Ratios, math.Exp(log)), rest[size:]
	}
	return nil
}
