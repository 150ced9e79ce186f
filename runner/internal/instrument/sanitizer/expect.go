package sanitizer

import (
	"path"
	"strings"

	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// excuse marks a report that is no finding.
func (c *collector) excuse(happened *incident.Incident) {
	for i, expectation := range c.w.Cell.Sanitize.Expect {
		if matches(c.w, expectation, happened.Finding, happened.Program) {
			c.st.Met[i], happened.Excuse = true, incident.Expected
		}
	}
}

func matches(w workspace.Workspace, expected plan.Expected, found result.Finding, program string) bool {
	kind, file, name := w.Text(expected.Kind), w.Expand(expected.File), w.Expand(expected.Program)
	// An entry whose values all came out empty names no report, and must not excuse every one.
	return kind+file+name != "" && (kind == "" || matchesKind(kind, found.Kind)) &&
		(file == "" || found.File != "" && (glob.Match(file, found.File) || glob.Match(file, path.Base(found.File)))) &&
		(name == "" || program != "" && glob.Match(path.Base(name), strings.TrimSuffix(program, ".exe")))
}

// matchesKind takes a glob, or whole words of the kind: leak matches memory-leak.
func matchesKind(pattern, kind string) bool {
	pattern, kind = strings.ToLower(strings.Join(strings.Fields(pattern), "-")), strings.ToLower(kind)
	return glob.Match(pattern, kind) || strings.Contains("-"+kind+"-", "-"+pattern+"-")
}

func noteExpectations(w workspace.Workspace, st *state) {
	for i, expected := range w.Cell.Sanitize.Expect {
		var fields []string
		for _, field := range [][2]plan.Text{{"kind", expected.Kind}, {"file", expected.File}, {"program", expected.Program}} {
			if value := w.Text(field[1]); value != "" {
				fields = append(fields, string(field[0])+": "+value)
			}
		}
		outcome := say.Own("did not occur")
		if st.Met[i] {
			outcome = "occurred"
		}
		w.Note("the expected report {%s} %s", strings.Join(fields, ", "), outcome)
	}
}
