//go:build unix

package shortcut

import (
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"
)

func init() {
	if len(os.Args) > 1 && slices.Contains(os.Args[1:], "-c") && take(os.Args[0], os.Args[1:]) {
		syscall.Exit(0)
	}
}

// take reports whether there was a shortcut, and the compile has succeeded by it.
func take(program string, args []string) bool {
	dir, err := os.Getwd()
	call, ok := Parse(path.Base(program), dir, args)
	if err != nil || !ok {
		return false
	}
	s, found := find(program, call.Kind)
	if !found || slices.ContainsFunc(s.Given, func(given string) bool { return given != Variable(nameOf(given), os.LookupEnv) }) {
		return false
	}
	args = slices.Concat(s.Before, args, s.After)
	complaint, ok := run(slices.Concat(s.Program, args), s.environment())
	if !ok || s.record(call, dir, args) != nil {
		return false
	}
	_, _ = os.Stderr.Write(complaint) // a closed standard error is no reason to fail a build
	return true
}

func find(program, kind string) (Shortcut, bool) {
	folders := []string{path.Dir(program)}
	if !contains(program, "/") {
		folders = split(os.Getenv("PATH"), ':')
	}
	for _, folder := range folders {
		if data, err := os.ReadFile(path.Join(folder, Folder, kind)); err == nil {
			return decode(data)
		}
	}
	return Shortcut{}, false
}

func nameOf(variable string) string { return split(variable, '=')[0] }

func (s Shortcut) environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool { return slices.Contains(s.Given, variable) })
	return slices.Concat(kept, slices.DeleteFunc(s.Unwrapped, func(variable string) bool { return !contains(variable, "=") }))
}

// run holds back the complaint, since the long way decides what to show of a failure.
func run(command, env []string) (complaint []byte, ok bool) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, false
	}
	defer from.Close()
	process, err := syscall.ForkExec(command[0], command, &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, to.Fd()}})
	if err := errors.Join(err, to.Close()); err != nil {
		return nil, false
	}
	complaint, _ = io.ReadAll(from) // only the exit status decides
	var status syscall.WaitStatus
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(process, &status, 0, nil)
	}
	return complaint, err == nil && status.Exited() && status.ExitStatus() == 0
}

// record appends the earlier call's entry with this one's files. Of two equal keys in JSON, the last counts.
func (s Shortcut) record(call Call, dir string, args []string) error {
	absolute := func(file string) string {
		if path.IsAbs(file) {
			return path.Clean(file)
		}
		return path.Join(dir, file)
	}
	object, err := os.Stat(call.Output)
	if err != nil {
		return err
	}
	line := s.Entry[:len(s.Entry)-1] + `,"Sources":[` + quoted(absolute(call.Source)) + `],"Output":` + quoted(absolute(call.Output)) +
		`,"Modified":` + strconv.FormatInt(object.ModTime().UnixNano(), 10) + `,"Args":[` + quoted(args...) + "]}\n"
	journal, err := os.OpenFile(s.Journal, os.O_WRONLY|os.O_APPEND|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	_, err = journal.WriteString(line)
	return errors.Join(err, journal.Close())
}
