package wrapper

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
)

// Run acts as a compiler if the process was started through a shim. args is
// os.Args.
func Run(args []string) (status int, handled bool) {
	env := proc.Environ(os.Environ())
	program := args[0]
	if runtime.GOOS == "windows" {
		// There the first word need not be what was started, and may be a short name such as CLANG_~1.EXE.
		program, _ = os.Executable()
		program, _ = filepath.EvalSymlinks(program)
		program = cmp.Or(program, args[0])
	}
	s, self, found := findShim(program, env)
	if !found {
		return 0, false
	}
	// What the compiler starts in turn, such as rustc's linker, is not wrapped again.
	call := invocation{settings: s, env: Unwrapped(env), wrappedEnv: env}
	delete(call.env, shortcutWanted)
	var err error
	if call.dir, err = os.Getwd(); err == nil {
		err = call.as(self, args[1:])
	}
	var exit *exec.ExitError
	switch {
	case err == nil:
		return 0, true
	case errors.As(err, &exit) && exit.ExitCode() > 0:
		return exit.ExitCode(), true
	}
	fmt.Fprintf(os.Stderr, "specc: %s: %v\n", programName(args[0]), err)
	return 1, true
}

// findShim finds the shim that a command's first word leads to.
func findShim(program string, env proc.Env) (*settings, shim, bool) {
	folders := []string{filepath.Dir(program)}
	if filepath.Base(program) == program {
		folders = filepath.SplitList(env["PATH"])
	}
	for _, folder := range folders {
		if s, err := readSettings(folder); err == nil {
			if found, ok := s.Shims[programName(program)]; ok {
				return s, found, true
			}
		}
	}
	// A project may keep a link of its own to a shim.
	if target, err := os.Readlink(program); err == nil && filepath.IsAbs(target) && runtime.GOOS != "windows" {
		if _, err := os.Stat(target); err == nil {
			return findShim(target, env)
		}
	}
	return nil, shim{}, false
}

// invocation is one start of a shim.
type invocation struct {
	*settings
	dir        string
	env        proc.Env
	wrappedEnv proc.Env
}

func (v invocation) as(self shim, args []string) error {
	switch self.Role {
	case roleCcache:
		return v.ccache(self, args)
	case roleLinker:
		return v.ld(self, args)
	case roleRustc:
		return v.rustc(nil, self.Command[0], args)
	case roleRustWrapper:
		return v.rustWrapper(self, args)
	case roleRustdoc:
		return v.rustdoc(self, args)
	case roleGoLinker:
		return v.goLinker(args)
	case roleGo:
		return v.golang(self, args)
	}
	return v.cc(self, args)
}

// ccache turns `ccache SHIM` inside out, so that the cache sees all the flags.
func (v invocation) ccache(self shim, args []string) error {
	if len(args) > 0 {
		if _, compiler, found := findShim(args[0], v.wrappedEnv); found && compiler.Role == roleC {
			v.Ccache = self.Command[0]
			return v.cc(compiler, args[1:])
		}
	}
	return v.run(slices.Concat(self.Command, args))
}

func (v invocation) run(command []string) error {
	return v.command(command, os.Stderr).Run()
}

// command stays in the caller's process group, unlike a proc.Command, so that
// a build system's signal reaches the compiler.
func (v invocation) command(args []string, stderr io.Writer) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = v.env.Pairs(), os.Stdin, os.Stdout, stderr
	return cmd
}

// attempt is a command that has run, and whose complaint has not been shown yet.
type attempt struct {
	complaint []byte
	err       error
}

func (v invocation) try(command []string) attempt {
	var complaint bytes.Buffer
	err := v.command(command, &complaint).Run()
	return attempt{complaint.Bytes(), err}
}

// complains reports whether the command failed with one of the signs.
func (a attempt) complains(signs ...string) bool {
	return a.err != nil && slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(a.complaint, []byte(sign)) })
}

// show makes the attempt the one that counts.
func (a attempt) show() error {
	_, _ = os.Stderr.Write(a.complaint) // a closed standard error is no reason to fail a build
	return a.err
}

// output is what a tool prints, which is nothing if it is not installed.
func (v invocation) output(command ...string) string {
	cmd := v.command(command, nil)
	cmd.Stdin, cmd.Stdout = nil, nil
	text, _ := cmd.Output()
	return string(text)
}

func (v invocation) abs(path string) string { return disk.Abs(v.dir, path) }
