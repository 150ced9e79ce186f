package profile

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/perf"
)

const countersFile = "counters.json"

// event is one that the step asks for.
type event struct {
	name      string
	available bool
	// inRate is for a default event that the summary shows only as part of a rate.
	inRate bool
}

var defaultEvents = []event{
	{name: "cycles"}, {name: "instructions"},
	{name: "cache-references", inRate: true}, {name: "cache-misses", inRate: true},
	{name: "branches", inRate: true}, {name: "branch-misses", inRate: true},
	{name: "task-clock"}, {name: "page-faults"}, {name: "context-switches"},
}

// rates are given when the step asks for both of their events.
var rates = []struct {
	name, of, per string
	percent       bool
}{
	{"IPC", "instructions", "cycles", false},
	{"cache-miss rate", "cache-misses", "cache-references", true},
	{"branch-miss rate", "branch-misses", "branches", true},
}

// probeEvents tries each event alone, because perf counts none if it does not know one.
func (p *profiler) probeEvents(ctx context.Context, names []string) {
	p.events = nil
	for _, list := range names {
		for _, name := range splitEvents(list) {
			p.events = append(p.events, event{name: name})
		}
	}
	if len(p.events) == 0 {
		p.events = append(p.events, defaultEvents...)
	}
	var lacking []string
	for i, e := range p.events {
		if p.events[i].available = perf.Counts(ctx, p.w, e.name); !p.events[i].available {
			lacking = append(lacking, e.name)
		}
	}
	if len(lacking) > 0 {
		p.w.Note("counters that are unavailable on this machine: %s (`perf list` names those that it has; most virtual machines have no hardware counters)", strings.Join(lacking, ", "))
	}
}

// splitEvents splits a list as perf does: at commas, but not within cpu/event=0x3c,umask=0/.
func splitEvents(list string) []string {
	inside := false
	return strings.FieldsFunc(list, func(r rune) bool {
		inside = inside != (r == '/')
		return !inside && (r == ',' || r == ' ')
	})
}

func (p *profiler) counters(ctx context.Context, s *subject) (string, error) {
	var available []string
	for _, e := range p.events {
		if e.available {
			available = append(available, e.name)
		}
	}
	var counters []perf.Counter
	if len(available) > 0 {
		file := s.scratch.Path("counters")
		_, err := s.run(ctx, perf.Stat(s.command, file, available...))
		if err == nil {
			counters, err = perf.ReadStat(file)
		}
		if err != nil {
			return "", err
		}
	}
	values, summary := describeCounters(p.events, counters)
	data, err := json.MarshalIndent(values, "", "  ")
	if err != nil {
		return "", err
	}
	return summary, s.out.WriteFile(countersFile, append(data, '\n'))
}

// describeCounters gives every event and rate, with nil for one that is unavailable.
func describeCounters(events []event, counters []perf.Counter) (values map[string]*float64, summary string) {
	values = map[string]*float64{}
	var shown, unavailable []string
	for _, e := range events {
		counter := perf.Find(counters, e.name)
		if values[e.name] = nil; counter.Counted {
			values[e.name] = &counter.Value
		}
		switch {
		case e.inRate:
		case !counter.Counted:
			unavailable = append(unavailable, e.name)
		case counter.Unit == "ns":
			shown = append(shown, result.Amount(counter.Value, "ns")+" "+e.name)
		default:
			shown = append(shown, result.Amount(counter.Value, strings.TrimSpace(counter.Unit+" "+e.name)))
		}
	}
	for _, rate := range rates {
		of, ofAsked := values[rate.of]
		per, perAsked := values[rate.per]
		switch {
		case !ofAsked || !perAsked:
		case of == nil || per == nil || *per == 0:
			values[rate.name], unavailable = nil, append(unavailable, rate.name)
		case rate.percent:
			values[rate.name], shown = new(*of / *per), append(shown, fmt.Sprintf("%s %.2f%%", rate.name, 100**of / *per))
		default:
			values[rate.name], shown = new(*of / *per), append(shown, fmt.Sprintf("%s %.2f", rate.name, *of / *per))
		}
	}
	summary = strings.Join(shown, ", ")
	if len(unavailable) > 0 {
		summary = strings.TrimPrefix(summary+"; unavailable: "+strings.Join(unavailable, ", "), "; ")
	}
	return values, summary
}
