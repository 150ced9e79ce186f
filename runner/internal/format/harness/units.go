package harness

import "example.com/specc/internal/base/units"

// The metrics that have names of their own. Any other goes by its unit or counter.
const (
	Time         = "time"
	CPU          = "cpu"
	Memory       = "memory"
	Instructions = "instructions"
	Size         = "size"
)

// Value is a measurement. Times are in ns, sizes in B, and rates per second.
type Value struct {
	Metric string          `json:"metric"`
	Amount float64         `json:"value"`
	Unit   string          `json:"unit"`
	Better units.Direction `json:"-"`
}

// NewValue normalises an amount in a harness's unit.
func NewValue(amount float64, unit string) Value {
	normal := units.Of(unit)
	value := Value{Metric: unit, Amount: amount * normal.Size * normal.Rate, Unit: normal.Name, Better: units.DirectionOf(unit)}
	if normal.Name == units.Time {
		value.Metric = Time
	}
	return value
}

// Is reports whether a spec's name for a metric means this value's. A unit names a metric too.
func (v Value) Is(metric string) bool { return v.Metric == metric || v.Unit == units.Of(metric).Name }
