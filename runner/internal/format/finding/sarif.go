package finding

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"example.com/specc/runner/internal/result"
)

type object = map[string]any

// SARIF writes findings as GitHub's code scanning reads them. It refuses a
// result without a place, so those are put at the top of the fallback file.
func SARIF(cell string, findings []result.Finding, fallback string) ([]byte, error) {
	var ids []string
	rules, results := []object{}, []object{}
	for _, found := range findings {
		id := found.Tool + "/" + found.Kind
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
			rules = append(rules, sarifRule(id, found))
		}
		file := url.URL{Path: cmp.Or(found.File, fallback)}
		results = append(results, object{
			"ruleId": id, "ruleIndex": slices.Index(ids, id), "level": "error", "occurrenceCount": max(found.Count, 1),
			"message": object{"text": cmp.Or(found.Message, found.Kind)},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": file.String()},
				"region":           object{"startLine": max(found.Line, 1)},
			}}},
			"properties": object{"report": cmp.Or(found.Report, found.Kind)},
		})
	}
	return json.MarshalIndent(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "specc", "rules": rules}},
			// The category keeps one cell's upload from closing another's alerts.
			"automationDetails": object{"id": cell + "/"},
			"results":           results,
		}},
	}, "", "  ")
}

func sarifRule(id string, found result.Finding) object {
	return object{
		"id":               id,
		"shortDescription": object{"text": found.Kind},
		"fullDescription":  object{"text": fmt.Sprintf("%s reported %s while the tests ran.", found.Tool, found.Kind)},
		"help":             object{"text": "The cell's log has the whole report, and `specc run CELL` reproduces it."},
	}
}
