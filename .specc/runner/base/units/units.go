// Package units brings the units that benchmark harnesses print to one scale.
package units

import "strings"

// Unit is a unit in its normal form: ns for a time, B for a size, and a rate per second.
type Unit struct {
	Name string
	// Size and Rate turn an amount into this unit, when it is multiplied by both.
	Size, Rate float64
}

// Time is the normal unit of a time.
const Time = "ns"

// Of normalises a unit.
func Of(written string) Unit {
	what, per, _ := strings.Cut(written, "/")
	if scale := nanoseconds(what); scale > 0 && (per == "" || per == "op" || per == "iter") {
		return Unit{Time, scale, 1}
	}
	unit := Unit{Size: 1, Rate: 1}
	if scale := bytesIn(what); scale > 0 {
		unit.Size, what = scale, "B"
	}
	if scale := nanoseconds(per); scale > 0 {
		unit.Rate, per = 1e9/scale, "s"
	}
	unit.Name = strings.TrimSuffix(what+"/"+per, "/")
	return unit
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
