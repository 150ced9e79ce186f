package sanitizer

import (
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// Disarm has the hook in the cell's programs do nothing, as between runs.
func Disarm(w workspace.Workspace) { leave(w) }

// ToTerminal returns what sends a test step's reports to standard error, once the hook is disarmed.
func ToTerminal(w workspace.Workspace) workspace.Additions {
	added := workspace.Additions{Env: OnTerminal(w, w.Env.Copy())}
	if checker, wraps := wrappingChecker(w.Cell); wraps {
		if checker.Kind == facts.Checker {
			added.Env["VALGRIND_OPTS"] = strings.TrimSpace("--quiet " + w.Env.Get("VALGRIND_OPTS"))
		}
		added.Launcher = slices.DeleteFunc(w.Extras().Launcher, func(word string) bool {
			return strings.HasPrefix(word, "--log-file") || strings.HasSuffix(word, logName+".%p")
		})
	}
	return added
}

// OnTerminal returns the runtimes' variables for a program that a test has started with env.
// A test may have replaced or cleared them, and the hook would then have supplied the cell's.
func OnTerminal(w workspace.Workspace, env proc.Env) proc.Env {
	changed := proc.Env{}
	for variable, cells := range runtimeVariables(w) {
		options := env[variable]
		if !strings.Contains(options, cells) {
			options = joinOptions(cells, options, anyLinkOrder)
		}
		// A file of the cell's copy then has its name in the checkout.
		if w.System().InTree {
			options = joinOptions(option("strip_path_prefix", w.Build.Path()+"/"), options)
		}
		changed[variable] = strings.ReplaceAll(options, option("log_path", logPrefix(w, checking)), "log_path=stderr")
	}
	return changed
}

// SelfStarted reports whether programs start the checker by themselves while
// the hook is armed. That checker writes to files in logs, for as long as marker exists.
func SelfStarted(w workspace.Workspace) (logs, marker string, ok bool) {
	checker, wraps := wrappingChecker(w.Cell)
	return checking.folder(w).Path(), checking.marker(w), wraps && checker.Kind == facts.Checker
}

// FindsLeaks reports whether the cell has LeakSanitizer, which fails in a traced program.
func FindsLeaks(w workspace.Workspace) bool { return isActive(w.Cell, "lsan") }
