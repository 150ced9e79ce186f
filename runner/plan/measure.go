package plan

import (
	"fmt"
	"strings"

	"example.com/specc/internal/base/scalar"
	"example.com/specc/internal/base/span"
)

// MaxSweepPoints is the most combinations that a sweep may have.
const MaxSweepPoints = span.MaxValues

// Bench is a bench step. Its script is in the Step.
type Bench struct {
	Format      Text       `json:"format,omitempty"`
	Sweep       []Axis     `json:"sweep,omitempty"`
	Warmup      Text       `json:"warmup,omitempty"`
	Samples     Text       `json:"samples,omitempty"`
	Trials      Text       `json:"trials,omitempty"`
	Baseline    Text       `json:"baseline,omitempty"`
	BaselineTag Text       `json:"baselineTag,omitempty"` // a pattern, in place of Baseline
	Reference   []Variable `json:"reference,omitempty"`
	GateEach    Text       `json:"gateEach,omitempty"`
	GateGeomean Text       `json:"gateGeomean,omitempty"`
	GateByName  []Variable `json:"gateByName,omitempty"` // each name is a pattern
	GateStrict  Text       `json:"gateStrict,omitempty"`
	Metric      Text       `json:"metric,omitempty"`
	MoreMetrics []Text     `json:"moreMetrics,omitempty"` // the rest of a list
	Better      []Variable `json:"better,omitempty"`      // by metric; no name stands for all
	Prepare     string     `json:"prepare,omitempty"`     // a script, which reads its run-time values from variables
	Budget      Text       `json:"budget,omitempty"`
}

// Profile is a profile step. Its script is in the Step.
type Profile struct {
	Sweep       []Axis `json:"sweep,omitempty"`
	Tools       []Text `json:"tools,omitempty"`
	Events      []Text `json:"events,omitempty"`
	Samples     Text   `json:"samples,omitempty"` // runs in a timeline
	Baseline    Text   `json:"baseline,omitempty"`
	BaselineTag Text   `json:"baselineTag,omitempty"` // a pattern, in place of Baseline
}

// Axis is one swept name, with its values or else a range.
type Axis struct {
	Name   string `json:"name"`
	Values []Text `json:"values,omitempty"`
	From   Text   `json:"from,omitempty"`
	To     Text   `json:"to,omitempty"`
	Factor Text   `json:"factor,omitempty"`
	Step   Text   `json:"step,omitempty"`
}

// SweepVariable names the variable from which a script reads ${{ sweep.NAME }}.
func SweepVariable(name string) string {
	return "SPECC_SWEEP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// Range lists the values of an axis's range, whose keys hold no expressions
// any more. With neither a factor nor a step it counts in ones.
func (a Axis) Range() ([]string, error) {
	numbers := span.Span{}
	for _, bound := range []struct {
		key  span.Key
		text Text
	}{{span.From, a.From}, {span.To, a.To}, {span.Factor, a.Factor}, {span.Step, a.Step}} {
		if number, ok := scalar.Number(string(bound.text)); ok {
			numbers[bound.key] = number
		} else if bound.text != "" || bound.key == span.From || bound.key == span.To {
			return nil, fmt.Errorf("%s must be a number, not %q", bound.key, bound.text)
		}
	}
	values, fault := numbers.Values()
	if fault != nil {
		return nil, fault
	}
	return values, nil
}
