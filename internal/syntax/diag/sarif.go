package diag

import (
	"strings"

	"example.com/specc/internal/base/sarif"
)

func sarifLog(list List) *sarif.Log {
	log, run := sarif.New()
	run.ColumnKind = "unicodeCodePoints"
	for _, d := range list {
		title := sarif.Message{Text: strings.ReplaceAll(d.Code, "-", " ")}
		run.Declare(sarif.Rule{ID: d.Code, Short: title, Full: title, Help: title})
		run.Results = append(run.Results, sarifResult(d))
	}
	return log
}

func sarifResult(d *Diagnostic) sarif.Result {
	result := sarif.Result{RuleID: d.Code, Level: string(d.Severity), Message: sarif.Message{Text: d.sentence()}}
	if d.Pos.File != "" {
		result.Locations = []sarif.Location{sarifPlace(d.Pos)}
	}
	for i, note := range d.Notes {
		if note.Pos.File != "" {
			related := sarifPlace(note.Pos)
			related.ID, related.Message.Text = i+1, note.Message
			result.Related = append(result.Related, related)
		}
	}
	return result
}

func sarifPlace(at Pos) sarif.Location {
	line := max(at.Line, 1)
	start, end := at.columns()
	return sarif.At(at.File, sarif.Region{StartLine: line, StartColumn: start, EndLine: line, EndColumn: end})
}
