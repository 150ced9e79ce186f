package workspace

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
)

// Additions is what one instrument, or the toolchain, adds to a step.
type Additions struct {
	// Env holds whole values. One that extends a variable includes what it held.
	Env   proc.Env
	Unset []string
	Extras
	// Watcher reads the step's output on its way to the log.
	Watcher io.Writer
}

// Extras is what is added to the commands of a build system, beside variables.
type Extras struct {
	// CompilerFlags and RustFlags are appended by the compiler wrapper.
	CompilerFlags []string
	RustFlags     []string
	GoFlags       []string // for go build and go test
	// LinkFlags are appended to each link of a program or a shared library, and the C
	// files in LinkedC join it, uninstrumented. A link that they break goes without both.
	LinkFlags, LinkedC []string
	// Recorder is a C file that joins each program that can take it. With one, compiles get line tables.
	Recorder string
	// Symbols gives compiles line tables without a recorder, and keeps links from stripping.
	Symbols bool
	// Ccache is the program that the wrapper runs compiles through, if any.
	Ccache string
	// Launcher goes in front of each test program, and not of the test
	// driver: an emulator, or a checker such as valgrind.
	Launcher []string
	// Prefix goes in front of a build, a test driver or a script, as setarch does.
	Prefix []string
	// GoProfiles is a folder in which each go test leaves a coverage profile of its own.
	GoProfiles string
	// Doctests is a folder in which each of Rust's doctests leaves a copy of its program.
	Doctests string
	// Miri makes cargo interpret the tests.
	Miri bool
}

// OnPath returns the addition that puts a folder in front of PATH.
func (w Workspace) OnPath(folder string) Additions {
	env := proc.Env{"PATH": w.Env.Get("PATH")}
	env.Prepend("PATH", folder)
	return Additions{Env: env}
}

// With merges additions into a new workspace. Flags and prefixes follow those
// that are there. A variable, a launcher or a program replaces the earlier one.
func (w Workspace) With(added Additions) Workspace {
	env := w.Env.Copy()
	env.Merge(added.Env)
	for _, name := range added.Unset {
		delete(env, name)
	}
	w.Env, w.extras = Variables{env}, w.extras.and(added.Extras)
	if added.Watcher != nil {
		w.Watcher, w.Log = added.Watcher, io.MultiWriter(added.Watcher, w.Log)
	}
	return w
}

// and shares no memory with either side.
func (e Extras) and(later Extras) Extras {
	if len(later.Launcher) > 0 {
		e.Launcher = later.Launcher
	}
	return Extras{
		CompilerFlags: slices.Concat(e.CompilerFlags, later.CompilerFlags),
		RustFlags:     slices.Concat(e.RustFlags, later.RustFlags),
		GoFlags:       slices.Concat(e.GoFlags, later.GoFlags),
		LinkFlags:     slices.Concat(e.LinkFlags, later.LinkFlags),
		LinkedC:       slices.Concat(e.LinkedC, later.LinkedC),
		Recorder:      cmp.Or(later.Recorder, e.Recorder),
		Symbols:       e.Symbols || later.Symbols,
		Ccache:        cmp.Or(later.Ccache, e.Ccache),
		Launcher:      slices.Clone(e.Launcher),
		Prefix:        slices.Concat(e.Prefix, later.Prefix),
		GoProfiles:    cmp.Or(later.GoProfiles, e.GoProfiles),
		Doctests:      cmp.Or(later.Doctests, e.Doctests),
		Miri:          e.Miri || later.Miri,
	}
}

// Draft is a private copy of a workspace, in which to work out Additions when
// one variable depends on another.
type Draft struct {
	// Workspace sees each change to Env, and so do its commands.
	Workspace
	Env proc.Env
	// Added holds only the draft's own extras.
	Added  Extras
	before Variables
}

// Draft starts from the workspace as it is.
func (w Workspace) Draft() *Draft {
	d := &Draft{Workspace: w, Env: w.Env.Copy(), before: w.Env}
	d.Workspace.Env = Variables{d.Env}
	return d
}

// SetDefault sets a variable, unless it has a value.
func (d *Draft) SetDefault(name, value string) {
	if d.Env[name] == "" {
		d.Env[name] = value
	}
}

// AddWords appends to a variable that holds words, unless an earlier step has handed them on.
func (d *Draft) AddWords(name string, words ...string) {
	if added := strings.Join(words, " "); !strings.Contains(d.Env[name], added) {
		d.Env[name] = strings.TrimSpace(d.Env[name] + " " + added)
	}
}

// Additions is how the draft differs from the workspace that it started from.
func (d *Draft) Additions() Additions {
	added := Additions{Env: proc.Env{}, Extras: d.Added}
	for name, value := range d.Env {
		if before, set := d.before.env[name]; !set || before != value {
			added.Env[name] = value
		}
	}
	for name := range d.before.env {
		if _, kept := d.Env[name]; !kept {
			added.Unset = append(added.Unset, name)
		}
	}
	return added
}
