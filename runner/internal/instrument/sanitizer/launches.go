package sanitizer

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// start is how a test started one of the cell's programs, as assets/record.c.in writes it down.
type start struct {
	program, dir string
	// env holds only the variables that steer a runtime.
	env proc.Env
}

func launchFolder(w workspace.Workspace) owned.Folder { return w.Scratch.Sub("reports", "launches") }

func isOptionsVariable(name string) bool { return strings.HasSuffix(name, "SAN_OPTIONS") }

func steersRuntime(name string) bool {
	return isOptionsVariable(name) || name == "LD_PRELOAD" || name == "LD_LIBRARY_PATH"
}

func readLaunches(w workspace.Workspace) (starts []start) {
	entries, _ := os.ReadDir(launchFolder(w).Path()) // a cell without sanitizers has none
	for _, entry := range entries {
		data, _ := os.ReadFile(launchFolder(w).Path(entry.Name()))
		// A program that was killed at once may leave less.
		if fields := strings.Split(string(data), "\x00"); len(fields) > 2 {
			starts = append(starts, start{strings.TrimSuffix(fields[0], launch.Suffix), fields[1], proc.Environ(fields[2 : len(fields)-1])})
		}
	}
	slices.SortFunc(starts, func(a, b start) int { return strings.Compare(a.program+"\x00"+a.kind(), b.program+"\x00"+b.kind()) })
	return starts
}

// plainStart is how a program starts that no test gives other variables.
func plainStart(w workspace.Workspace) start {
	env := w.Env.Copy()
	maps.DeleteFunc(env, func(name, _ string) bool { return !steersRuntime(name) })
	return start{dir: w.Root, env: env}
}

// withOptions rewrites each option of the runtimes. An empty one is left out.
func (s start) withOptions(change func(variable, name, value string) string) start {
	s.env = s.env.With()
	for variable, text := range s.env {
		if isOptionsVariable(variable) {
			var options []string
			for _, field := range argv.SanitizerOptions.Split(text) {
				name, value, _ := strings.Cut(field, "=")
				options = append(options, change(variable, name, value))
			}
			s.env[variable] = joinOptions(options...)
		}
	}
	return s
}

func isStream(log string) bool { return log == "stderr" || log == "stdout" }

// kind is the same for starts that differ only in where libraries and logs lie.
func (s start) kind() string {
	alike := s.withOptions(func(_, name, value string) string {
		if name == "log_path" && !isStream(value) {
			return name
		}
		return option(name, value)
	})
	delete(alike.env, "LD_LIBRARY_PATH")
	return strings.Join(slices.Sorted(slices.Values(alike.env.Pairs())), "\x00")
}

// logs lists where the start's variables send reports, other than to the cell.
func (s start) logs(w workspace.Workspace) (logs []string) {
	for variable, text := range s.env {
		if log := lastOption(text, "log_path"); isOptionsVariable(variable) && log != "" && log != logPrefix(w, checking) {
			logs = append(logs, log)
		}
	}
	return logs
}

// ownLogs lists the files to which tests have sent reports in this run.
func ownLogs(w workspace.Workspace) (files []string) {
	var prefixes []string
	for _, s := range readLaunches(w) {
		for _, log := range slices.DeleteFunc(s.logs(w), isStream) {
			if !filepath.IsAbs(log) {
				log = filepath.Join(s.dir, log)
			}
			prefixes = append(prefixes, log)
		}
	}
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		entries, _ := os.ReadDir(filepath.Dir(prefix)) // the test may have removed it
		for _, entry := range entries {
			file := filepath.Join(filepath.Dir(prefix), entry.Name())
			if strings.HasPrefix(file, prefix+".") && processOf(file) > 0 && entry.Type().IsRegular() && !disk.Modified(file).Before(wrapper.Started(w)) {
				files = append(files, file)
			}
		}
	}
	return files
}

// processOf reads the id with which the name of a runtime's log ends.
func processOf(log string) int {
	id, _ := strconv.Atoi(strings.TrimPrefix(filepath.Ext(log), "."))
	return id
}
