package profile

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/perf"
)

const countersFile = "counters.json"

// event is one that the step asks for.
type event struct {
	name string
	// An event is counted by perf if it is available, or else may be simulated.
	available, simulated bool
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
func (p *profiler) probeEvents(ctx context.Context, names []string, programs programs) {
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
		if p.events[i].available = p.hasPerf && perf.Counts(ctx, p.w, e.name); p.events[i].available {
			continue
		}
		lacking = append(lacking, e.name)
		if len(e.simulation()) > 0 {
			err := programs.any("valgrind")
			if p.events[i].simulated = err == nil; err != nil {
				p.w.Note("no counters are simulated: %s", err)
			}
		}
	}
	if len(lacking) > 0 && p.hasPerf {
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
		stat := perf.Stat{Events: available, Folder: s.scratch, Run: func(command proc.Command) error { return s.run(ctx, command) }}
		var err error
		if counters, err = stat.WithoutShell(s.command); err != nil {
			return "", err
		}
	}
	var simulation []perf.Counter
	if events := slices.DeleteFunc(slices.Clone(p.events), func(e event) bool { return !e.simulated }); len(events) > 0 {
		var err error
		if simulation, err = p.simulateCounters(ctx, s, events); err != nil {
			if len(available) == 0 || ctx.Err() != nil {
				return "", leftOut{err}
			}
			simulation = nil
			p.w.Note("no counters are simulated for %s: %s", s.label, err)
		}
	}
	values, summary := describeCounters(p.events, counters, simulation)
	data, err := json.MarshalIndent(values, "", "  ")
	if err != nil {
		return "", err
	}
	return summary, s.out.WriteFile(countersFile, append(data, '\n'))
}

// describeCounters gives every event and rate, with nil for one that is unavailable. What was simulated has names of its own.
func describeCounters(events []event, counters, simulation []perf.Counter) (values map[string]*float64, summary string) {
	values, shown, unavailable := figures(events, counters)
	events = slices.Clone(events)
	for i, e := range events {
		events[i].inRate = e.inRate && e.name != "cache-misses"
	}
	simulated, shownSimulated, _ := figures(events, simulation)
	for name, value := range simulated {
		if value != nil {
			values["simulated "+name] = value
		}
	}
	unavailable = slices.DeleteFunc(unavailable, func(name string) bool { return simulated[name] != nil })
	var parts []string
	for i, list := range [][]string{shown, shownSimulated, unavailable} {
		if len(list) > 0 {
			parts = append(parts, []string{"", "simulated by valgrind: ", "unavailable: "}[i]+strings.Join(list, ", "))
		}
	}
	return values, strings.Join(parts, "; ")
}

func figures(events []event, counters []perf.Counter) (values map[string]*float64, shown, unavailable []string) {
	values = map[string]*float64{}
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
	return values, shown, unavailable
}
