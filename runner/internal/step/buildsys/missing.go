package buildsys

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// notFoundStatus is what a shell exits with when it finds no such program.
const notFoundStatus = 127

// notFound matches what dash, bash and make say of a program that is not on PATH.
var notFound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\S+: (?:\d+: ([\w.+-]+): not found|(?:line \d+: )?([\w.+-]+): command not found)$|^g?make(?:\[\d+\])?: ([\w.+-]+): (?:No such file or directory|Command not found)$`)
})

// notStarted matches how autoreconf ends when one of its tools is not on PATH.
var notStarted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Can't exec "([\w.+-]+)": No such file or directory`)
})

// missingProgram watches a build for a program that it needs and the machine lacks.
type missingProgram struct {
	last string
	// fatal is one that a recipe failed for. Builds also try programs that they can do without.
	fatal string
}

func (m *missingProgram) line(line []byte) {
	switch {
	case bytes.HasSuffix(line, []byte("] Error 127")), m.last != "" && bytes.HasPrefix(line, []byte("autoreconf: error: "+m.last+" failed")):
		m.fatal = cmp.Or(m.fatal, m.last)
	case bytes.HasPrefix(line, []byte("Can't exec")):
		if match := notStarted().FindSubmatch(line); match != nil {
			m.last = string(match[1])
		}
	case bytes.HasSuffix(line, []byte(" not found")) || bytes.HasSuffix(line, []byte("or directory")):
		if match := notFound().FindSubmatch(line); match != nil {
			m.last = string(bytes.Join(match[1:], nil))
		}
	}
}

// explain names the program that a command failed for, or returns its error as it is.
func (m *missingProgram) explain(err error) error {
	if exit, failed := errors.AsType[*proc.ExitError](err); failed && exit.Code == notFoundStatus && m.fatal == "" {
		m.fatal = m.last
	}
	if m.fatal == "" {
		return err
	}
	return say.Errorf("the build needs %s, which is not installed; add its package to the job, likely as `packages: [%[1]s]`", m.fatal)
}

// noteEmptySubmodules is for a build that has failed. Many build without theirs, so it is no more than a likely cause.
func (p *project) noteEmptySubmodules(ctx context.Context) {
	submodules, _ := git.Repository{Dir: p.w.Root, Env: p.w.Env.Copy()}.Submodules(ctx) // without git there are none
	var empty []string
	for _, submodule := range submodules {
		if files, _ := os.ReadDir(filepath.Join(p.w.Root, submodule.Path)); len(files) == 0 {
			empty = append(empty, submodule.Path)
		}
	}
	if empty != nil {
		p.w.Note("the build may need a submodule that is empty (%s): run `git submodule update --init --recursive`; in CI, the job needs `checkout: {submodules: recursive}`", strings.Join(empty, ", "))
	}
}
