package diag

import (
	"net/url"
	"strings"
)

type object = map[string]any

// sarifLog is SARIF 2.1.0, with the fields that GitHub's code scanning requires.
func sarifLog(list List) object {
	rules, results := []object{}, []object{}
	seen := map[string]bool{}
	for _, d := range list {
		if !seen[d.Code] {
			seen[d.Code] = true
			title := object{"text": strings.ReplaceAll(d.Code, "-", " ")}
			rules = append(rules, object{"id": d.Code, "shortDescription": title, "fullDescription": title, "help": title})
		}
		results = append(results, sarifResult(d))
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "specc", "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	}
}

func sarifResult(d *Diagnostic) object {
	result := object{"ruleId": d.Code, "level": d.Severity, "message": object{"text": d.sentence()}}
	if d.Pos.File != "" {
		result["locations"] = []object{{"physicalLocation": sarifPlace(d.Pos)}}
	}
	var related []object
	for i, note := range d.Notes {
		if note.Pos.File != "" {
			related = append(related, object{"id": i + 1, "message": object{"text": note.Message}, "physicalLocation": sarifPlace(note.Pos)})
		}
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	return result
}

func sarifPlace(at Pos) object {
	line := max(at.Line, 1)
	start, end := at.columns()
	return object{
		"artifactLocation": object{"uri": (&url.URL{Path: at.File}).String()},
		"region":           object{"startLine": line, "startColumn": start, "endLine": line, "endColumn": end},
	}
}
