// Package trend chains the comparisons of single pushes into a benchmark's course over time.
//
// A link compares a push with the commit before it, on one machine. An anchor
// compares it with an older commit, such as a release. A level says how much worse a
// push is than the start of its chain. Inside this package all three are logarithms.
package trend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/result"
)

// Key says which benchmark a series is of.
type Key struct {
	Spec string `json:"spec"`
	Call string `json:"call,omitempty"`
	Cell string `json:"cell"`
	Name string `json:"name"`
	// Point is the values of the sweep.
	Point string `json:"point,omitempty"`
	Unit  string `json:"unit"`
}

// Series is one benchmark through the pushes.
type Series struct {
	Key
	// Label names it within its cell, with its metric where the last run had several.
	Label  string
	Pushes []Push
	Steps  []Step
	// Compared is false if no run had a baseline, so that there are only medians.
	Compared bool
}

// Push is a benchmark at one commit.
type Push struct {
	Run     *history.Run
	Machine string
	Median  float64
	// Level counts only real steps and anchors, as a fraction: 0.05 is 5% worse.
	// Low and High allow for all that was measured and not counted.
	Level, Low, High float64
	// Chain is the index of the push that began the chain, and Start that push's own base.
	Chain int
	Start string
	// Lift is the logarithm by which a picture raises the chain, lest a break look like a step back to zero.
	Lift float64
	// Anchor is the tag or commit that fixed the level, if one did.
	Anchor string

	link, anchor *result.Bench
}

// Step is a change that lies in the commits After..Commit.
type Step struct {
	Key
	After  string `json:"after"`
	Commit string `json:"commit"`
	// Change is a fraction: 0.05 is 5% worse. Low and High are its 95% interval.
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Zero is "from" or "to" where one side is zero. The other counts as a thousand times that.
	Zero string `json:"zero,omitempty"`
	// Push is an index into the series.
	Push   int     `json:"-"`
	Series *Series `json:"-"`
}

// Text is the step's size for people.
func (s Step) Text() string {
	if s.Zero != "" {
		return s.Zero + " zero"
	}
	return Percent(s.Change)
}

// Percent writes a change, and a very large one as a factor.
func Percent(fraction float64) string {
	if fraction >= 10 {
		return fmt.Sprintf("%.1f×", 1+fraction)
	}
	return strings.Replace(fmt.Sprintf("%+.1f%%", 100*fraction), "-0.0", "+0.0", 1)
}

// fraction turns a logarithm into a change, within bounds at which it can be turned back, and JSON can hold it.
func fraction(log float64) float64 { return math.Expm1(min(max(log, -30), 30)) }

// Of gives the series of all benchmarks in runs that are in order.
func Of(runs []history.Run) []*Series {
	var all []*Series
	index := map[Key]*Series{}
	for i := range runs {
		run := &runs[i]
		for _, cell := range run.Cells {
			for j, key := range KeysOf(run, cell) {
				row := &cell.Bench[j]
				if row.Gone || row.Unit == "" { // a geometric mean has no unit, and no pairs
					continue
				}
				if index[key] == nil {
					index[key] = &Series{Key: key}
					all = append(all, index[key])
				}
				index[key].add(run, cell.Machine, row)
			}
		}
	}
	var chaining sync.WaitGroup
	for _, series := range all {
		chaining.Go(series.chain)
	}
	chaining.Wait()
	return all
}

// KeysOf names the series of a cell's rows. Where a second step measures a benchmark
// of the cell again, against a tag, its row is the anchor of the first one's series.
func KeysOf(run *history.Run, cell result.Cell) []Key {
	keys := make([]Key, len(cell.Bench))
	for i, row := range cell.Bench {
		keys[i] = Key{run.Spec, run.Call, cell.ID, row.Name, row.Point, row.Unit}
	}
	if !slices.ContainsFunc(keys, func(key Key) bool { return strings.Contains(key.Name, "#") }) {
		return keys
	}
	tagged := map[Key]bool{}
	for i, row := range cell.Bench {
		tagged[keys[i]] = row.Tag != ""
		first := keys[i]
		first.Name = row.Name[:max(0, strings.LastIndexByte(row.Name, '#'))]
		if hasTag, found := tagged[first]; found && hasTag != (row.Tag != "") {
			keys[i] = first
		}
	}
	return keys
}

// add lets a later attempt at a push replace the earlier.
func (s *Series) add(run *history.Run, machine string, row *result.Bench) {
	if last := len(s.Pushes) - 1; last < 0 || s.Pushes[last].Run.Commit != run.Commit {
		s.Pushes = append(s.Pushes, Push{})
	}
	push := &s.Pushes[len(s.Pushes)-1]
	if push.Run != run {
		*push, s.Label = Push{Run: run, Machine: machine, Median: row.Median}, row.Label()
	}
	switch {
	case row.Against == "" || len(row.Ratios) < fewestPairs:
		return
	case row.Against == run.Before && row.Tag == "":
		push.link = row
	default:
		push.anchor = row
	}
	s.Compared = true
}

// place is a level in a chain.
type place struct {
	chain int
	level float64
	// uncounted sums the changes that were no steps: a bias between the sides, or a creep.
	uncounted, variance float64
}

func (s *Series) chain() {
	links, anchors := s.measurements()
	noise := noiseOf(links)
	places := make(map[string]place, len(s.Pushes))
	for i := range s.Pushes {
		push, link, here := &s.Pushes[i], links[i], place{chain: i}
		change, spread, isStep := noise.judge(link)
		if isStep {
			step := Step{s.Key, link.after, push.Run.Commit, fraction(change), fraction(change - 2*spread), fraction(change + 2*spread), "", i, s}
			if link.zero {
				step.Zero = map[bool]string{true: "to", false: "from"}[push.Median == 0]
			}
			s.Steps = append(s.Steps, step)
		}
		// No ratio leads across zero, so a new chain begins there.
		if push.Start = push.Run.Commit; link.after != "" && !link.zero {
			push.Start = link.after
			if earlier, known := places[link.after]; known {
				here = earlier
			} else if anchors[i].after == link.after {
				places[link.after] = here
			}
			if here.variance += spread * spread; isStep {
				here.level += change
				here.uncounted += link.mean - change
			} else {
				here.uncounted += link.mean
			}
		}
		if anchor := anchors[i]; anchor.after != "" && !anchor.zero {
			push.Anchor = cmp.Or(push.anchor.Tag, anchor.after)
			if _, known := places[anchor.after]; !known {
				// It is older than the history, so this first comparison places it.
				tagged := here
				tagged.level, tagged.variance = here.level-anchor.mean, here.variance+anchor.variance()
				places[anchor.after] = tagged
			} else {
				here = places[anchor.after]
				here.level, here.variance = here.level+anchor.mean, here.variance+anchor.variance()
			}
		}
		places[push.Run.Commit] = here
		margin := 2 * math.Sqrt(here.variance)
		push.Chain, push.Level = here.chain, fraction(here.level)
		if push.Lift = s.Pushes[here.chain].Lift; here.chain == i && i > 0 {
			push.Lift = s.Pushes[i-1].Lift + math.Log1p(s.Pushes[i-1].Level)
		}
		push.Low, push.High = fraction(here.level+min(here.uncounted, 0)-margin), fraction(here.level+max(here.uncounted, 0)+margin)
	}
}

// measurements gives each push's link and anchor. Two anchors in a row to one commit make a link too.
func (s *Series) measurements() (links, anchors []measurement) {
	links, anchors = make([]measurement, len(s.Pushes)), make([]measurement, len(s.Pushes))
	for i, push := range s.Pushes {
		links[i], anchors[i] = measure(push.link), measure(push.anchor)
		switch anchor := anchors[i]; {
		case push.link != nil || push.anchor == nil:
		case anchor.after == push.Run.Before:
			links[i] = anchor
		case i > 0 && anchors[i-1].after == anchor.after:
			links[i] = anchor.minus(anchors[i-1], s.Pushes[i-1].Run.Commit)
		}
	}
	return links, anchors
}

// Breaks counts the pushes whose level cannot be compared with the one before.
func (s *Series) Breaks() (count int) {
	for i := 1; i < len(s.Pushes); i++ {
		if s.Pushes[i].Chain != s.Pushes[i-1].Chain {
			count++
		}
	}
	return count
}
