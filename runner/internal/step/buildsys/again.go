package buildsys

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/workspace"
)

// alone is the command that runs a failed test alone, or all that a stand-in stands for.
func (r *testRun) alone(c *testlog.Case) string {
	switch {
	case !r.only.listed || c.StandIn && c.Suite == "":
		return ""
	case c.StandIn && c.Aborted:
		return again(r.w, c.Suite, "(: |$)")
	}
	return again(r.w, c.Title(), "$")
}

// Again returns a function for the command that runs one of the cell's tests alone.
// That is empty for a test that has not run, or that only runs with the others of its script.
func Again(w workspace.Workspace) func(title string) string {
	ran := sync.OnceValue(func() map[string]bool {
		account, _ := AccountOf(w) // without one, the cell's own command serves
		return setOf(account.Ran)
	})
	return func(title string) string {
		if !ran()[title] {
			return ""
		}
		return again(w, title, "$")
	}
}

func again(w workspace.Workspace, title, end string) string {
	if start, clipped := strings.CutSuffix(title, "…"); clipped {
		title, end = start, ""
	}
	var pattern strings.Builder
	for _, char := range regexp.QuoteMeta(title) {
		if unicode.IsControl(char) {
			fmt.Fprintf(&pattern, `\x{%x}`, char)
		} else {
			pattern.WriteRune(char)
		}
	}
	// GitHub would not mask a secret that the escapes have changed.
	if w.Again == "" || w.Secrets && (pattern.String() != title || strings.Contains(title, "'")) {
		return ""
	}
	return w.Again + " --test " + argv.Quote("^"+pattern.String()+end)
}
