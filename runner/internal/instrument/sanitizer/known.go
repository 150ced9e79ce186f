package sanitizer

import (
	"fmt"
	"slices"

	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// mostAcceptable is far more than the findings that a cell lists, so that one `specc accept` takes them all.
const mostAcceptable = 5000

// recognize marks a report that the repository has accepted, and otherwise records the entries that would.
func (c *collector) recognize(happened *incident.Incident, report finding.Report) {
	// A forked child's summary counts its parent's errors too, which that one's log has.
	if report.Tool == "valgrind" && report.Kind == "error" && report.Frames == nil && hasKnown(c.w.Cell, report.Tool) {
		happened.Excuse, happened.Survived = incident.Expected, true
		return
	}
	sides := []result.Finding{happened.Finding}
	// Either access of a race may come second, and so be the one that is reported. Both must be known.
	if report.Frames = report.Rival; report.Frames != nil {
		if rival := report.Locate(c.sources.Find); rival.File != "" {
			rival.Report = happened.Report
			sides = append(sides, rival)
		}
	}
	cell, known := c.w.Result, true
	for _, side := range sides {
		entry, matched := finding.Entry(side), false
		for _, accepted := range c.w.Cell.Sanitize.Known {
			if finding.IsAcceptable(entry) && finding.Covers(accepted, entry) {
				cell.Matched, matched = result.AppendNew(cell.Matched, accepted), true
			}
		}
		if !matched && len(cell.Unmatched) < mostAcceptable {
			cell.Unmatched = result.AppendNew(cell.Unmatched, entry)
		}
		if !matched && known {
			happened.Finding, known = side, false
		}
	}
	if known {
		happened.Excuse, happened.Survived = incident.Known, c.survived(*happened)
	}
}

// keepKnown counts a known finding. The list has no limit but the entries' own number.
func (c *collector) keepKnown(found result.Finding) {
	cell := c.w.Result
	at := slices.IndexFunc(cell.Known, func(other result.Finding) bool { return finding.Alike(other, found) })
	if at < 0 && len(cell.Known) >= finding.Most {
		entry := finding.Entry(found)
		found.Report = ""
		at = slices.IndexFunc(cell.Known, func(other result.Finding) bool { return other.File == found.File && finding.Entry(other) == entry })
	}
	if at < 0 {
		cell.Known = append(cell.Known, found)
		fmt.Fprintf(c.w.Log, "%s: the known %s\n", found.Tool, incident.Incident{Finding: found}.Headline())
	} else {
		finding.Absorb(&cell.Known[at], found)
	}
}

func hasKnown(cell *plan.Cell, tool string) bool {
	return isActive(cell, tool) && slices.ContainsFunc(cell.Sanitize.Known, func(known plan.Known) bool { return known.Tool == tool })
}
