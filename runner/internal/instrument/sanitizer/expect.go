package sanitizer

import (
	"path"
	"strings"

	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// excuse marks a report that a test causes on purpose.
func (c *collector) excuse(happened *incident.Incident) {
	for i, expectation := range c.w.Cell.Sanitize.Expect {
		if matches(c.w, expectation, happened.Finding, happened.Program) {
			c.st.Met[i], happened.Excuse = true, incident.Expected
		}
	}
}

func matches(w workspace.Workspace, expected plan.Expected, found result.Finding, program string) bool {
	kind, file, function, name := w.Text(expected.Kind), w.Expand(expected.File), w.Text(expected.Function), w.Expand(expected.Program)
	// An entry whose values all came out empty names no report, and must not excuse every one.
	return kind+file+function+name != "" && (kind == "" || matchesKind(kind, found.Kind)) && (function == "" || matchesFunction(function, found)) &&
		(file == "" || found.File != "" && (glob.Match(file, found.File) || glob.Match(file, path.Base(found.File)))) &&
		(name == "" || program != "" && glob.Match(path.Base(name), strings.TrimSuffix(program, ".exe")))
}

// matchesKind takes a glob, or whole words of the kind: leak matches memory-leak.
func matchesKind(pattern, kind string) bool {
	pattern, kind = strings.ToLower(strings.Join(strings.Fields(pattern), "-")), strings.ToLower(kind)
	return glob.Match(pattern, kind) || strings.Contains("-"+kind+"-", "-"+pattern+"-")
}

// matchesFunction takes a name as any tool prints it, or a glob of one. Outer scopes may be left out.
func matchesFunction(pattern string, found result.Finding) bool {
	name, wanted := finding.FunctionName(found.File, found.Function), finding.FunctionName(found.File, pattern)
	if name == "" || finding.SameFunction(name, wanted) {
		return name != ""
	}
	if !strings.Contains(pattern, "(") {
		wanted = pattern // its brackets are a glob's
	}
	flat := strings.NewReplacer("/", ".", "::", ".").Replace
	for rest, more := flat(name), true; more; _, rest, more = strings.Cut(rest, ".") {
		if glob.Match(flat(wanted), rest) {
			return true
		}
	}
	return false
}

func noteExpectations(w workspace.Workspace, st *state) {
	for i, expected := range w.Cell.Sanitize.Expect {
		var fields []string
		for _, field := range [][2]plan.Text{{"kind", expected.Kind}, {"file", expected.File}, {"function", expected.Function}, {"program", expected.Program}} {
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
