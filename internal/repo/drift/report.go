package drift

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/base/driftkind"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// Report is the result of looking at one repository or many.
type Report struct {
	Drift []Drift `json:"drift"`
	// Unchecked is what could not be looked at, and so is not known to be clean.
	Unchecked []Unchecked `json:"unchecked"`
	// Warnings say why files that match their specs are of no use.
	Warnings diag.List `json:"-"`
}

// Unchecked is a repository, or one of its settings, that could not be read.
type Unchecked struct {
	Repo   string `json:"repo"`
	Reason string `json:"reason"`
}

// maxRunnerFiles is how many of the runner's files are reported one by one for one cause.
const maxRunnerFiles = 5

// List gives the drift of some changes, with their diffs if asked.
func List(changes []Change, diffs bool) []Drift {
	var list []Drift
	for _, change := range changes {
		if change.File == stamp.ManifestPath && change.Drift[0].Kind == driftkind.Stale && len(changes) > 1 {
			continue // it follows from the others
		}
		if list = append(list, change.Drift...); diffs {
			list[len(list)-1].Diff = change.diff()
		}
	}
	return foldRunner(list)
}

func (c Change) diff() string {
	if c.File == archive.Path {
		return diffArchives(c.Have, c.Want)
	}
	return udiff.Unified("a/"+c.File, "b/"+c.File, stamp.Text(c.Have), stamp.Text(c.Want))
}

// foldRunner makes one entry of many of the runner's files that differ for one cause, as after an upgrade.
func foldRunner(list []Drift) []Drift {
	groups := map[string][]int{}
	for i, d := range list {
		if strings.HasPrefix(d.File, stamp.RunnerDir+"/") && d.Kind != driftkind.Edited {
			cause := string(d.Kind) + d.Fix + d.Details[0]
			groups[cause] = append(groups[cause], i)
		}
	}
	for _, group := range groups {
		if len(group) <= maxRunnerFiles {
			continue
		}
		first := &list[group[0]]
		first.Details = []string{first.Details[0], fmt.Sprintf("%s and %d more files", first.File, len(group)-1)}
		first.File = stamp.RunnerDir
		for _, i := range group[1:] {
			first.Diff += list[i].Diff
			list[i] = Drift{}
		}
	}
	return slices.DeleteFunc(list, func(d Drift) bool { return d.File == "" })
}

// Write prints the report in one of diag.Formats.
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "text":
		if err := diag.Write(w, format, r.Warnings, nil, false); err != nil {
			return err
		}
		_, err := io.WriteString(w, r.text())
		return err
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Report
			Diagnostics []diag.Entry `json:"diagnostics,omitempty"`
		}{Report{Drift: append([]Drift{}, r.Drift...), Unchecked: append([]Unchecked{}, r.Unchecked...)}, diag.Entries(r.Warnings)})
	}
	return diag.Write(w, format, append(r.diagnostics(), r.Warnings...), nil, false)
}

func (r Report) text() string {
	var text strings.Builder
	line := func(parts ...string) { text.WriteString(printable(strings.Join(parts, "")) + "\n") }
	for _, d := range r.Drift {
		line(d.title())
		for _, detail := range d.Details {
			line("    ", detail)
		}
		if d.Advice != "" {
			line("    = ", d.Advice)
		}
		if d.Fix != "" {
			line("    fix: ", d.Fix)
		}
		for diffLine := range strings.Lines(d.Diff) {
			line(strings.TrimSuffix(diffLine, "\n"))
		}
	}
	for _, u := range r.Unchecked {
		line(u.Repo, ": not checked: ", u.Reason)
	}
	return text.String()
}

func (d Drift) title() string {
	title := d.File + ": " + string(d.Kind)
	if d.Repo != "" {
		title = d.Repo + ": " + title
	}
	if !d.Kind.Fails() {
		title += " (a warning)"
	}
	return title
}

// printable keeps text from other people's repositories away from the terminal's controls.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (r Report) diagnostics() (list diag.List) {
	for _, d := range r.Drift {
		add := list.Errorf
		if !d.Kind.Fails() {
			add = list.Warnf
		}
		var steps []string
		if d.Advice != "" {
			steps = append(steps, d.Advice)
		}
		if d.Fix != "" {
			steps = append(steps, "run `"+d.Fix+"`")
		}
		add(diag.Pos{File: d.File, Line: 1}, string(d.Kind), "%s: %s", d.title(), strings.Join(d.Details, "; ")).Hint = strings.Join(steps, "; ")
	}
	for _, u := range r.Unchecked {
		list.Warnf(diag.Pos{File: stamp.SpecDir, Line: 1}, "unchecked", "%s: not checked: %s", u.Repo, u.Reason)
	}
	return list
}
