package perf

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Counter is one event's total. One that was not counted has no value, which is not zero.
type Counter struct {
	Event   string
	Value   float64
	Unit    string
	Counted bool
}

// readStat reads the file that perf stat wrote. The kinds of core in a hybrid processor add up.
func readStat(file string) ([]Counter, error) {
	text, err := os.ReadFile(file)
	var counters []Counter
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(line, ";")
		if len(fields) < 5 || fields[0] == "" {
			continue
		}
		event, hybrid := eventName(fields[2])
		at := slices.IndexFunc(counters, func(c Counter) bool { return c.Event == event })
		if at < 0 {
			at, counters = len(counters), append(counters, Counter{Event: event, Unit: fields[1]})
		}
		value, counted := number(fields[0])
		// perf scales a count up to the whole run, and so would count a hybrid's work twice.
		if running, known := number(fields[4]); hybrid && known {
			value *= running / 100
		}
		if fields[1] == "msec" {
			value, counters[at].Unit = value*1e6, "ns"
		}
		counters[at].Value += value
		counters[at].Counted = counters[at].Counted || counted
	}
	return counters, err
}

func number(text string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil
}

// eventName turns cpu_core/cycles/u into cycles:u.
func eventName(printed string) (name string, hybrid bool) {
	parts := strings.Split(printed, "/")
	if len(parts) != 3 || !strings.HasPrefix(parts[0], "cpu_") {
		return printed, false
	}
	return strings.TrimSuffix(parts[1]+":"+parts[2], ":"), true
}

// Find looks an event up. For a user who may not watch the kernel, perf adds ":u" to the name.
func Find(counters []Counter, event string) Counter {
	for _, name := range []string{event, event + ":u", event + "u"} {
		if at := slices.IndexFunc(counters, func(c Counter) bool { return c.Event == name }); at >= 0 {
			return counters[at]
		}
	}
	return Counter{Event: event}
}
