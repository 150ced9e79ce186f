package units

import (
	"slices"
	"strings"
)

// Direction is the way in which a figure gets better.
type Direction string

// The directions, as a spec and the harnesses write them.
const (
	Unknown Direction = ""
	Lower   Direction = "lower"
	Higher  Direction = "higher"
)

// DirectionOf is what a unit says for certain: a rate should rise, and a time, a size or a known cost should fall.
func DirectionOf(written string) Direction {
	if direction := CounterDirection(written); direction != Unknown {
		return direction
	}
	// Go's benchmarks put a qualifier in front, as in p99-ns or gc-ns/op.
	what, per, _ := strings.Cut(written, "/")
	what = what[strings.LastIndexByte(what, '-')+1:]
	switch {
	case nanoseconds(what) == 0 && bytesIn(what) == 0 && !slices.Contains([]string{"allocs", "allocations", "cycles", "instructions"}, what):
		return Unknown
	// What a cycle or a joule buys is work, and no cost. Bytes per byte may be a ratio of compression.
	case slices.Contains([]string{"c", "cyc", "cycle", "cycles", "clk", "clock", "tick", "j", "joule", "w", "watt"}, strings.ToLower(per)), bytesIn(what) > 0 && (bytesIn(per) > 0 || per == "byte"):
		return Unknown
	}
	return Lower
}

// CounterDirection is DirectionOf for a counter of Google Benchmark, which does
// not mark a rate: one that is called "bytes" may be bytes per second.
func CounterDirection(name string) Direction {
	if slices.Contains([]string{"time", "cpu", "ns", "allocs_per_iter", "max_bytes_used", "total_allocated_bytes", "net_heap_growth"}, name) {
		return Lower
	}
	normal := strings.ToLower(Of(name).Name)
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(normal, suffix) })
	}
	if endsIn("/s", "hz", "flops", "iops", "fps", "qps", "rps", "tps", "bps", "per_second") && !endsIn("warps", "https") {
		return Higher
	}
	return Unknown
}
