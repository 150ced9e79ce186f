package finding

import (
	"cmp"
	"encoding/json"
	"fmt"

	"example.com/specc/runner/base/sarif"
	"example.com/specc/runner/internal/result"
)

// SARIF writes findings as GitHub's code scanning reads them. It refuses a
// result without a place, so those are put at the top of the fallback file.
func SARIF(cell string, findings []result.Finding, fallback string) ([]byte, error) {
	log, run := sarif.New()
	// The category keeps one cell's upload from closing another's alerts.
	run.Automation.ID = cell + "/"
	for _, found := range findings {
		rule := sarifRule(found)
		run.Results = append(run.Results, sarif.Result{
			RuleID: rule.ID, RuleIndex: new(run.Declare(rule)), Level: "error", Occurrences: max(found.Count, 1),
			Message:    sarif.Message{Text: cmp.Or(found.Message, found.Kind)},
			Locations:  []sarif.Location{sarif.At(cmp.Or(found.File, fallback), sarif.Region{StartLine: max(found.Line, 1)})},
			Properties: map[string]string{"report": cmp.Or(found.Report, found.Kind)},
		})
	}
	return json.MarshalIndent(log, "", "  ")
}

func sarifRule(found result.Finding) sarif.Rule {
	return sarif.Rule{
		ID:    found.Tool + "/" + found.Kind,
		Short: sarif.Message{Text: found.Kind},
		Full:  sarif.Message{Text: fmt.Sprintf("%s reported %s while the tests ran.", found.Tool, found.Kind)},
		Help:  sarif.Message{Text: "The cell's log has the whole report, and `specc run CELL` reproduces it."},
	}
}
