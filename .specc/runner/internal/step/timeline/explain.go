package timeline

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
)

// Explain says how the slowest sample differs from the usual one.
func (t *Trace) Explain() string {
	slowest := slices.MaxFunc(t.samples, func(a, b *Sample) int { return cmp.Compare(a.wall(), b.wall()) })
	text := fmt.Sprintf("traced, the slowest of %d samples (number %d) took %s against a median of %s",
		len(t.samples), slowest.number, show(slowest.wall()), show(t.median((*Sample).wall)))
	if excess := slowest.excess(t.usual()); excess != "" {
		text += ", with " + excess
	}
	return text
}

// Table has a line for each sample.
func (t *Trace) Table() []byte {
	var text bytes.Buffer
	table, usual := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), t.usual()
	fmt.Fprintln(table, "sample\ttraced time\tsystem calls\tpreempted\tlargest excess over the median")
	for _, s := range t.samples {
		fmt.Fprintf(table, "%d\t%s\t%d\t%s\t%s\n", s.number, show(s.wall()), s.calls, show(s.spent[preempted]), s.excess(usual))
	}
	table.Flush()
	return text.Bytes()
}

// usual is the median time of each activity.
func (t *Trace) usual() map[string]time.Duration {
	usual := map[string]time.Duration{}
	for _, sample := range t.samples {
		for activity := range sample.spent {
			if _, known := usual[activity]; !known {
				usual[activity] = t.median(func(s *Sample) time.Duration { return s.spent[activity] })
			}
		}
	}
	return usual
}

// excess names the activity in which a sample most exceeds the usual. A thread
// that waits for another's delay shows that delay too, so waits come last.
func (s *Sample) excess(usual map[string]time.Duration) string {
	culprit, most := "", time.Duration(0)
	for _, activity := range slices.Sorted(maps.Keys(s.spent)) {
		weight := s.spent[activity] - usual[activity]
		if slices.Contains([]string{"wait4", "waitid", "futex"}, activity) {
			weight /= 4
		}
		if weight > most {
			culprit, most = activity, weight
		}
	}
	if culprit == "" {
		return ""
	}
	return show(s.spent[culprit]-usual[culprit]) + " more in " + culprit
}

func (t *Trace) median(of func(*Sample) time.Duration) time.Duration {
	values := make([]float64, len(t.samples))
	for i, sample := range t.samples {
		values[i] = float64(of(sample))
	}
	return time.Duration(stats.Median(values))
}

func show(duration time.Duration) string { return result.Amount(float64(duration), "ns") }
