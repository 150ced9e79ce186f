package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/base/argv"
	"example.com/specc/runner/base/wait"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// machine is a draft of a workspace on a particular system. Tests describe other systems with it.
type machine struct {
	*workspace.Draft
	os, arch  string
	top       string // the folder that holds etc, opt, proc and usr
	superuser bool
	// pauses are the waits between the attempts at a download.
	pauses []time.Duration
}

// processors spells each GOARCH as triples do.
var processors = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

func here(w workspace.Workspace) *machine {
	return &machine{
		Draft: w.Draft(), os: runtime.GOOS, arch: runtime.GOARCH, top: "/",
		superuser: os.Geteuid() <= 0, // -1 on Windows, which has no sudo to use
		pauses:    []time.Duration{3 * time.Second, 10 * time.Second},
	}
}

// system locates one of the operating system's own files.
func (m *machine) system(path ...string) string {
	return filepath.Join(m.top, filepath.Join(path...))
}

// variable reads a variable, whose name has no fixed case on Windows.
func (m *machine) variable(name string) string {
	return m.Env[m.spelling(name)]
}

func (m *machine) spelling(name string) string {
	if _, exact := m.Env[name]; !exact && m.os == "windows" {
		for other := range m.Env {
			if strings.EqualFold(other, name) {
				return other
			}
		}
	}
	return name
}

// search puts the folders that exist in front of a search path, unless they are on it.
func (m *machine) search(variable string, folders ...string) {
	listed := filepath.SplitList(m.Env[variable])
	m.Env.Prepend(variable, slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !disk.Exists(folder) || slices.Contains(listed, folder)
	})...)
}

func (m *machine) output(ctx context.Context, args ...string) (string, error) {
	return m.Command(args...).Output(ctx)
}

// toolError is the last line of a failed program's output, where tools say what went wrong.
type toolError struct {
	line  string
	cause error
}

func (e *toolError) Error() string { return e.line }
func (e *toolError) Unwrap() error { return e.cause }

// run shows a command and its output in the log.
func (m *machine) run(ctx context.Context, command proc.Command) error {
	tail := proc.NewTail(500)
	command.Stdout = io.MultiWriter(m.Log, tail)
	command.Stderr = command.Stdout
	err := m.Run(ctx, command)
	if said := strings.TrimSpace(tail.String()); err != nil && ctx.Err() == nil && said != "" {
		return &toolError{strings.TrimSpace(said[strings.LastIndex(said, "\n")+1:]), err}
	}
	return err
}

var errNoRoot = say.Error("that takes root, and there is no sudo")

// asRoot makes a command run as root. sudo must not ask for a password: cells
// run side by side, away from the terminal.
func (m *machine) asRoot(args ...string) (proc.Command, error) {
	switch {
	case m.superuser:
		return m.Command(args...), nil
	case m.Env.Has("sudo"):
		return m.Command(append([]string{"sudo", "-n"}, args...)...), nil
	}
	return proc.Command{}, errNoRoot
}

func (m *machine) runAsRoot(ctx context.Context, args ...string) error {
	command, err := m.asRoot(args...)
	if err != nil {
		return err
	}
	return m.explainSudo(m.run(ctx, command))
}

func (m *machine) writeAsRoot(ctx context.Context, path, text string) error {
	command, err := m.asRoot("tee", path)
	if err != nil {
		return err
	}
	command.Stdin = strings.NewReader(text)
	_, err = command.Output(ctx)
	return m.explainSudo(err)
}

func (m *machine) explainSudo(err error) error {
	if err != nil && !m.CI && strings.Contains(err.Error(), "password is required") {
		return say.Errorf("%w; run `sudo -v` first", err)
	}
	return err
}

// typedAsRoot is a command as the user would type it to run it as root.
func (m *machine) typedAsRoot(args ...string) string {
	if m.superuser {
		return argv.Quote(args...)
	}
	return "sudo " + argv.Quote(args...)
}

// retry repeats something that needs the network, for as long as a program runs and fails.
func (m *machine) retry(ctx context.Context, attempt func() error) error {
	for _, pause := range m.pauses {
		err := attempt()
		if _, failed := errors.AsType[*proc.ExitError](err); !failed {
			return err
		}
		fmt.Fprintf(m.Log, "%v\ntrying again in %v\n", err, pause)
		if err := wait.For(ctx, pause); err != nil {
			return err
		}
	}
	return attempt()
}

// download fetches a file into Scratch. curl knows the machine's proxies and certificates.
func (m *machine) download(ctx context.Context, url, name string) (string, error) {
	if err := m.ensure(ctx, "curl"); err != nil {
		return "", err
	}
	path := m.Scratch.Path(name)
	return path, m.retry(ctx, func() error {
		return m.run(ctx, m.Command("curl", "--proto", "=https", "-fsSL", "-o", path, url))
	})
}

// remembered finds a value once for the whole cell. A failure is not remembered.
func remembered[T any](m *machine, name string, find func() (T, error)) (T, error) {
	var value T
	if found, err := m.Load(name, &value); found || err != nil {
		return value, err
	}
	value, err := find()
	if err != nil {
		return value, err
	}
	return value, m.Save(name, value)
}
