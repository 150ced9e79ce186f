package harness

import (
	"strings"

	"example.com/specc/runner/base/units"
)

// The metrics that have names of their own. Any other goes by its unit or counter.
const (
	Time         = "time"
	CPU          = "cpu"
	Memory       = "memory"
	Instructions = "instructions"
)

// Value is a measurement. Times are in ns, sizes in B, and rates per second.
type Value struct {
	Metric         string  `json:"metric"`
	Amount         float64 `json:"value"`
	Unit           string  `json:"unit"`
	HigherIsBetter bool    `json:"-"`
}

// NewValue normalises an amount in a harness's unit.
func NewValue(amount float64, unit string) Value {
	normal := units.Of(unit)
	value := Value{Metric: unit, Amount: amount * normal.Size * normal.Rate, Unit: normal.Name}
	if normal.Name == units.Time {
		value.Metric = Time
		return value
	}
	value.HigherIsBetter = strings.HasSuffix(normal.Name, "/s") || isRate(unit)
	return value
}

// isRate knows the rates that are written without "/s".
func isRate(unit string) bool {
	for _, suffix := range []string{"hz", "flops", "iops", "fps", "qps", "rps", "tps", "bps", "per_second"} {
		if strings.HasSuffix(strings.ToLower(unit), suffix) {
			return true
		}
	}
	return false
}
