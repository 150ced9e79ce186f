// Package git asks about the user's repositories without changing them, and
// gives a copy of one a .git of its own.
package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/proc"
)

// Repository is a folder in which git runs.
type Repository struct {
	Dir string
	Env proc.Env
	// Interactive lets git ask the user for a password.
	Interactive bool
}

// aiming are the variables that point git at a repository whatever its folder. A hook has some of them.
var aiming = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG",
}

// Detached returns the variables under which git finds its repository by its
// folder, and does not rewrite the index in passing, as `git status` would.
func Detached(env proc.Env) proc.Env {
	env = env.With("GIT_OPTIONAL_LOCKS", "0")
	for _, name := range aiming {
		delete(env, name)
	}
	return env
}

func (r Repository) command(args ...string) proc.Command {
	// In a container the checkout belongs to another user, which git refuses by default.
	return proc.Command{Args: append([]string{"git", "-c", "safe.directory=" + r.Dir}, args...), Dir: r.Dir, Env: Detached(r.Env), Foreground: r.Interactive}
}

// Run returns what git printed, trimmed.
func (r Repository) Run(ctx context.Context, args ...string) (string, error) {
	return r.command(args...).Output(ctx)
}

// Ask runs a query to which failure is an answer: there is no such thing.
func (r Repository) Ask(ctx context.Context, args ...string) string {
	answer, err := r.Run(ctx, args...)
	if err != nil {
		return ""
	}
	return answer
}

// Filter runs a command between an input and an output.
func (r Repository) Filter(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	command, complaint := r.command(args...), proc.NewTail(2000)
	command.Stdin, command.Stdout, command.Stderr = input, output, complaint
	if err := command.Run(ctx); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

// List runs a command that takes -z, and returns its entries.
func (r Repository) List(ctx context.Context, verb string, args ...string) ([]string, error) {
	var listing bytes.Buffer
	command := r.command(append([]string{verb, "-z"}, args...)...)
	command.Stdout = &listing
	err := command.Run(ctx)
	return strings.FieldsFunc(listing.String(), func(r rune) bool { return r == 0 }), err
}

// Submodule is a path in the index, and the commit that it should hold.
type Submodule struct{ Path, Commit string }

// Submodules lists those of the index, checked out or not.
func (r Repository) Submodules(ctx context.Context) (found []Submodule, err error) {
	entries, err := r.List(ctx, "ls-files", "--stage")
	for _, entry := range entries {
		if link, isSubmodule := strings.CutPrefix(entry, "160000 "); isSubmodule {
			commit, _, _ := strings.Cut(link, " ")
			_, path, _ := strings.Cut(link, "\t")
			found = append(found, Submodule{path, commit})
		}
	}
	return found, err
}

// Wrote reports whether a file is as git has it in the index, as after a checkout.
func Wrote(ctx context.Context, env proc.Env, file string) bool {
	// A file that is tracked is listed once, and again if it is modified.
	entries, _ := Repository{Dir: filepath.Dir(file), Env: env}.List(ctx, "ls-files", "--cached", "--modified", "--", ":(literal)"+filepath.Base(file))
	return len(entries) == 1
}

// IsTop reports whether a folder is the top of a work tree.
func IsTop(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// Top finds the top of the work tree that holds a folder. Outside any, it is the folder itself.
func Top(folder string) string {
	for top, previous := folder, ""; top != previous; top, previous = filepath.Dir(top), top {
		if IsTop(top) {
			return top
		}
	}
	return folder
}
