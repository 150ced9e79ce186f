package result

import (
	"fmt"
	"slices"
)

// Rows holds the results that belong to one kind of step. All that must know each of them is in this file.
type Rows struct {
	Bench    []Bench   `json:"bench"`
	Profiles []Profile `json:"profiles,omitempty"`
}

// Append adds another shard's rows.
func (r *Rows) Append(other Rows) {
	r.Bench = append(r.Bench, other.Bench...)
	r.Profiles = append(r.Profiles, other.Profiles...)
}

// Tally is how many there are of what Noun names.
type Tally struct {
	Count int
	Noun  string
}

// Tallies counts the rows of each sort that there are any of.
func (r Rows) Tallies() []Tally {
	all := []Tally{{len(r.Bench), "benchmark"}, {len(r.Profiles), "profile"}}
	return slices.DeleteFunc(all, func(tally Tally) bool { return tally.Count == 0 })
}

// withheld keeps numbers and specc's own words, as Cell.Withheld does.
func (r Rows) withheld() Rows {
	out := Rows{Bench: []Bench{}}
	for i, b := range r.Bench {
		out.Bench = append(out.Bench, b.withheld(i+1))
	}
	for i, p := range r.Profiles {
		out.Profiles = append(out.Profiles, Profile{Name: fmt.Sprint("profile ", i+1), Baseline: p.Baseline, Tool: p.Tool, Files: []string{}})
	}
	return out
}
