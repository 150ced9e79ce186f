package sanitizer

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// activeRuntimes lists the cell's runtimes, with those that they contain.
func activeRuntimes(cell *plan.Cell) []facts.Sanitizer {
	return facts.SanitizersWhere(func(tool facts.Sanitizer) bool { return tool.Kind == facts.Runtime && isActive(cell, tool.Name) })
}

func isActive(cell *plan.Cell, name string) bool { return provide(toolNames(cell), name) }

// provide reports whether one of some sanitizers is the named one, or contains it.
func provide(tools []string, name string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool { return facts.SanitizerNamed(tool).Provides(name) })
}

func configureRuntimes(d *workspace.Draft, st *state, now phase) error {
	w := d.Workspace
	optionsOf := runtimeOptions(w)
	for variable, tool := range optionsVariables(w) {
		users := st.usersPart(d.Env[variable])
		if variable == tool.Reports.Variable {
			if err := mergeSuppressions(w, tool, lastOption(users, "suppressions")); err != nil {
				return err
			}
		}
		d.Env[variable] = joinOptions(insisted(w, tool), optionsOf(tool, now, users))
		if strings.Contains(d.Env["LD_PRELOAD"], interpreterLibrary) && tool.Name == "asan" {
			d.Env[variable] = joinOptions(d.Env[variable], anyLinkOrder)
		}
		st.Given[d.Env[variable]] = users
	}
	if w.Purpose == workspace.Testing {
		st.Options = slices.CompactFunc(append(st.Options, runtimeVariables(w)), maps.Equal)
	}
	return setRuntimeHook(w)
}

// insisted repeats a runtime's own defaults, which a C program may have replaced.
// One that shares another's runtime has none, since they would undo the user's options for that.
func insisted(w workspace.Workspace, tool facts.Sanitizer) string {
	contained := slices.ContainsFunc(toolNames(w.Cell), func(name string) bool { return slices.Contains(facts.SanitizerNamed(name).Implies, tool.Name) })
	if !hasHook || contained || !slices.Equal(w.Languages(), []facts.Language{facts.C}) {
		return ""
	}
	return tool.Reports.Defaults
}

// usersPart leaves out of a variable what an earlier step was given, and has handed on through GITHUB_ENV.
func (st *state) usersPart(options string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, given := range slices.SortedFunc(maps.Keys(st.Given), longestFirst) {
		options = strings.ReplaceAll(options, given, st.Given[given])
	}
	return strings.Trim(options, ":")
}

// optionsVariables names the runtime that reads each variable.
func optionsVariables(w workspace.Workspace) map[string]facts.Sanitizer {
	readers := map[string]facts.Sanitizer{}
	for _, tool := range activeRuntimes(w.Cell) {
		readers[tool.Reports.Variable] = tool
		if variable := tool.For(facts.Go).Variable; variable != "" && w.Uses(facts.Go) {
			readers[variable] = tool
		}
	}
	return readers
}

// runtimeVariables is the options that Configure has given a step.
func runtimeVariables(w workspace.Workspace) map[string]string {
	variables := map[string]string{}
	for variable := range optionsVariables(w) {
		variables[variable] = w.Env.Get(variable)
	}
	return variables
}

// runtimeOptions composes the runtimes' options. The last of a name wins: the
// catalog's, the spec's, the user's variable, and what the logs need.
func runtimeOptions(w workspace.Workspace) func(tool facts.Sanitizer, now phase, users string) string {
	var shared string // found once, since the search takes milliseconds
	if symbolizer := findSymbolizer(w); symbolizer != "" {
		shared = option("external_symbolizer_path", symbolizer)
	}
	return func(tool facts.Sanitizer, now phase, users string) string {
		return joinOptions(shared, joinOptions(settings(w, tool.Name)...), users, machinery(w, tool, now))
	}
}

func machinery(w workspace.Workspace, tool facts.Sanitizer, now phase) string {
	// The name of the log says which program wrote it, for `expect`.
	options := []string{option("log_path", logPrefix(w, now)), "log_exe_name=1", "print_summary=1"}
	if file := suppressionsFile(w, tool); file != "" {
		options = append(options, option("suppressions", file))
	}
	options = append(options, tool.Reports.LogOptions, recoveryOptions(w, tool, now))
	if now == building {
		options = append(options, tool.Reports.BuildOptions)
	}
	return joinOptions(options...)
}

func joinOptions(options ...string) string {
	return strings.Join(slices.DeleteFunc(options, func(text string) bool { return text == "" }), ":")
}

const logName = "report"

func logPrefix(w workspace.Workspace, now phase) string {
	return now.folder(w).Path(logName)
}

// variables lists a checker's options from the catalog, then from the spec.
func variables(w workspace.Workspace, name string) []plan.Variable {
	var all []plan.Variable
	for _, tool := range w.Cell.Sanitize.Tools {
		if tool.Name == name {
			all = append(all, tool.Options...)
		}
	}
	return append(all, w.Cell.Sanitize.Tuning[name].Options...)
}

func settings(w workspace.Workspace, name string) []string {
	var options []string
	for _, variable := range variables(w, name) {
		options = append(options, option(variable.Name, w.Expand(variable.Value)))
	}
	return options
}

// option quotes a value for the runtimes' parser, which knows no escapes.
func option(name, value string) string {
	switch {
	case !strings.ContainsAny(value, " ,:\t\r\n\"'"):
		return name + "=" + value
	case strings.Contains(value, `"`):
		return name + "='" + value + "'"
	}
	return name + `="` + value + `"`
}

// lastOption reads the value that a runtime would use.
func lastOption(options, name string) string {
	for _, field := range slices.Backward(argv.SanitizerOptions.Split(options)) {
		if value, ok := strings.CutPrefix(field, name+"="); ok {
			return value
		}
	}
	return ""
}

// findSymbolizer finds what LLVM's runtimes do not: a symbolizer beside the
// compiler, with a version in its name, or when a test has cleared PATH.
// gcc's runtimes read debug information themselves, and on a Mac there is atos.
func findSymbolizer(w workspace.Workspace) string {
	if !needsSymbolizer(w) {
		return ""
	}
	env := wrapper.Unwrapped(w.Env.Copy())
	var beside []string
	if path, err := env.LookPath(cCompiler(w)[0]); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			beside = []string{filepath.Join(filepath.Dir(path), "llvm-symbolizer")}
		}
	}
	versioned, _ := filepath.Glob("/usr/lib/llvm-*/bin/llvm-symbolizer")
	slices.Reverse(versioned)
	for _, candidate := range slices.Concat(beside, []string{"llvm-symbolizer"}, versioned, []string{"addr2line"}) {
		if path, err := env.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

func needsSymbolizer(w workspace.Workspace) bool {
	llvm := w.Family() == facts.Clang || facts.FamilyOf(w.Env.Get("CC")) == facts.Clang || w.Uses(facts.Rust)
	return llvm && runtime.GOOS == "linux"
}
