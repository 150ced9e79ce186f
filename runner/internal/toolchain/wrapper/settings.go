// Package wrapper puts the running executable in front of a cell's compilers.
//
// Flags in CFLAGS are lost to any project that sets its own. So Install fills
// a folder with shims, which lead to this executable under the names of
// compilers, and puts it on PATH and in CC. Started as a shim, Run adds the
// cell's flags, runs the real compiler, and records in the journal what it
// built. The journal is the evidence that a build was instrumented.
package wrapper

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
)

// settingsFile lies beside the shims, so that they work in a cleared environment.
const settingsFile = "specc-wrapper.json"

// settings is all that a shim knows.
type settings struct {
	Run     string // tells this run's compiles from those of earlier ones
	Journal string
	// Root is the checkout, and Build the cell's folder, which may hold a copy of it.
	Root, Build string
	Shims       map[string]shim
	// Replaced holds the variables that Install changed.
	Replaced map[string]replacement

	Flags []string
	// LinkFlags and LinkedC go into each program and shared library.
	LinkFlags, LinkedC []string
	// Recorder is a C file for each program that can take it.
	Recorder string
	// Symbols asks for line tables, and for programs that are not stripped.
	Symbols bool
	// Skip holds the globs of sanitize.skip.
	Skip []string
	// Unfortified is a folder of headers that turn fortification off.
	Unfortified string
	// HasCXX says that the project has C++ code.
	HasCXX bool

	RustFlags []string
	// Doctests is the folder for the programs of rustdoc's tests.
	Doctests string
	GoFlags  []string
	// GoProfiles is the folder for the coverage profiles of go test.
	GoProfiles string
	Ccache     string
	Hook       string   // a C file to link into every program
	HookCC     []string // compiles it for rustc
	// Processors are the names of the cell's architecture in a target triple.
	Processors []string
	DeviceASan bool

	shims string // the folder that these were read from
}

type replacement struct{ Original, Wrapped string }

// shim is what one name in the folder stands for.
type shim struct {
	Role    role
	Command []string
	// Aside marks a compiler for another machine than the cell's.
	Aside bool
	Clang bool
}

type role string

const (
	roleC           role = "c"
	roleLinker      role = "ld"
	roleCcache      role = "ccache"
	roleRustc       role = "rustc"
	roleRustWrapper role = "rustc-wrapper"
	roleRustdoc     role = "rustdoc"
	roleGo          role = "go"
	roleGoLinker    role = "go-linker"
)

func readSettings(folder string) (*settings, error) {
	data, err := os.ReadFile(filepath.Join(folder, settingsFile))
	if err != nil {
		return nil, err
	}
	s := &settings{shims: folder}
	return s, json.Unmarshal(data, s)
}

// Unwrapped returns a copy of env that leads to the real compilers.
func Unwrapped(env proc.Env) proc.Env {
	env = env.With()
	unwrap(env)
	return env
}

func unwrap(env proc.Env) {
	hasShims := func(folder string) bool {
		s, err := readSettings(folder)
		if err == nil {
			s.restore(env)
		}
		return err == nil
	}
	if folders := slices.DeleteFunc(filepath.SplitList(env["PATH"]), hasShims); len(folders) > 0 {
		env["PATH"] = strings.Join(folders, string(os.PathListSeparator))
	}
	// A step may have handed these on without PATH.
	for _, variable := range []string{"CC", "CXX", "RUSTC_WRAPPER"} {
		if filepath.IsAbs(env[variable]) {
			hasShims(filepath.Dir(env[variable]))
		}
	}
}

func (s *settings) restore(env proc.Env) {
	for name, change := range s.Replaced {
		switch {
		case env[name] != change.Wrapped:
		case change.Original == "":
			delete(env, name)
		default:
			env[name] = change.Original
		}
	}
}

// replace sets a variable so that Unwrapped can put it back.
func (s *settings) replace(env proc.Env, name, value string) {
	original := env[name]
	if earlier, again := s.Replaced[name]; again && earlier.Wrapped == original {
		original = earlier.Original
	}
	s.Replaced[name] = replacement{Original: original, Wrapped: value}
	env[name] = value
}

// extend is replace for a variable that holds words.
func (s *settings) extend(env proc.Env, name string, words ...string) {
	if len(words) > 0 {
		s.replace(env, name, strings.TrimSpace(env[name]+" "+strings.Join(words, " ")))
	}
}
