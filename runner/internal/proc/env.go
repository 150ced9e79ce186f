package proc

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/runner/internal/say"
)

// Env is a set of environment variables. Cells run side by side in one
// process, so each carries its own and none changes the process's.
type Env map[string]string

// Environ reads NAME=VALUE pairs, as os.Environ gives them.
func Environ(pairs []string) Env {
	env := Env{}
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			env[spelled(name)] = value
		}
	}
	return env
}

// spelled puts the names that specc reads in capitals on Windows, where case makes no difference to a name.
// The others keep theirs, for the sake of make and bash.
func spelled(name string) string {
	if runtime.GOOS != "windows" {
		return name
	}
	upper := strings.ToUpper(name)
	if slices.Contains(strings.Fields("PATH CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS RUSTFLAGS GOFLAGS ASAN_OPTIONS UBSAN_OPTIONS"), upper) {
		return upper
	}
	return name
}

// Merge sets the other's variables. On Windows, each replaces one whose name differs only in case.
func (e Env) Merge(other map[string]string) {
	for name, value := range other {
		if _, exact := e[name]; !exact && runtime.GOOS == "windows" {
			maps.DeleteFunc(e, func(old, _ string) bool { return strings.EqualFold(old, name) })
		}
		e[spelled(name)] = value
	}
}

// With returns a copy with the given names and values, which alternate.
func (e Env) With(namesAndValues ...string) Env {
	changed := make(Env, len(e))
	maps.Copy(changed, e)
	for pair := range slices.Chunk(namesAndValues, 2) {
		changed[pair[0]] = pair[1]
	}
	return changed
}

// Prepend puts folders in front of a search path such as PATH.
func (e Env) Prepend(name string, folders ...string) {
	if len(folders) > 0 {
		e[name] = strings.Join(slices.Concat(folders, filepath.SplitList(e[name])), string(os.PathListSeparator))
	}
}

// Pairs lists the variables as NAME=VALUE, sorted.
func (e Env) Pairs() []string {
	pairs := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		pairs = append(pairs, name+"="+e[name])
	}
	return pairs
}

// LookPath finds a program on this environment's PATH. A name with a folder
// in it is only checked.
func (e Env) LookPath(program string) (string, error) {
	candidates := []string{program}
	if filepath.Base(program) == program {
		candidates = nil
		for _, folder := range filepath.SplitList(e["PATH"]) {
			if filepath.IsAbs(folder) {
				candidates = append(candidates, filepath.Join(folder, program))
			}
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", &NotFoundError{Program: program}
}

// Has reports whether LookPath finds the program.
func (e Env) Has(program string) bool {
	_, err := e.LookPath(program)
	return err == nil
}

// NotFoundError is a program that is not installed.
type NotFoundError struct{ Program string }

func (e *NotFoundError) Error() string { return e.Text().String() }

// Text is the message, for package say.
func (e *NotFoundError) Text() say.Text { return say.Sprintf("%s is not installed", e.Program) }

// Is makes errors.Is(err, exec.ErrNotFound) hold.
func (e *NotFoundError) Is(target error) bool { return errors.Is(target, exec.ErrNotFound) }
