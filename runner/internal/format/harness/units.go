package harness

import "strings"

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
	what, per, _ := strings.Cut(unit, "/")
	if scale := nanoseconds(what); scale > 0 && (per == "" || per == "op" || per == "iter") {
		return Value{Metric: Time, Amount: amount * scale, Unit: "ns"}
	}
	value := Value{Metric: unit, Amount: amount}
	if scale := bytesIn(what); scale > 0 {
		value.Amount, what = amount*scale, "B"
	}
	if scale := nanoseconds(per); scale > 0 {
		value.Amount, per = value.Amount*(1e9/scale), "s"
	}
	value.Unit = strings.TrimSuffix(what+"/"+per, "/")
	value.HigherIsBetter = per == "s" || isRate(unit)
	return value
}

// nanoseconds is the length of a unit of time, and 0 for any other unit.
func nanoseconds(unit string) float64 {
	switch unit {
	case "ps":
		return 1e-3
	case "ns", "nsec", "nanoseconds":
		return 1
	case "us", "µs", "μs", "usec", "microseconds":
		return 1e3
	case "ms", "msec", "milliseconds":
		return 1e6
	case "s", "sec", "second", "seconds":
		return 1e9
	case "min", "minute", "minutes":
		return 60e9
	}
	return 0
}

// bytesIn is the size of a unit of data, and 0 for any other unit.
func bytesIn(unit string) float64 {
	switch unit {
	case "B", "bytes":
		return 1
	case "kB", "KB":
		return 1e3
	case "MB":
		return 1e6
	case "GB":
		return 1e9
	case "TB":
		return 1e12
	case "KiB":
		return 1 << 10
	case "MiB":
		return 1 << 20
	case "GiB":
		return 1 << 30
	case "TiB":
		return 1 << 40
	}
	return 0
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
