package buildsys

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
)

// A goal may be the name of the test program, whose recipe links it and then starts it, or does not.

// removeProduct deletes a goal that make has written, in the build or in an
// earlier run, if make would find it up to date and start no test.
func (r *testRun) removeProduct(ctx context.Context, command proc.Command, goal string) error {
	file := filepath.Join(r.dir, goal)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(goal) {
		return nil //nolint:nilerr // most goals are no files
	}
	if disk.Exists(r.source, goal) && !newSince(info, r.started()) {
		return nil
	}
	// A phony goal may start a program of its own name, which another rule has built.
	if _, err := r.dryRun(ctx, withoutGoals(command), "-q", goal); err != nil {
		return context.Cause(ctx)
	}
	return r.w.Build.Remove(file)
}

// onlyLinks reports whether a goal is a program whose recipe ends with writing it.
// The program is put aside meanwhile, since make shows no recipe for what is up to date.
func (r *testRun) onlyLinks(ctx context.Context, command proc.Command, goal string) (bool, error) {
	if !r.isProgram(goal) || !filepath.IsLocal(goal) {
		return false, nil
	}
	file := filepath.Join(r.dir, goal)
	if err := r.w.Build.Rename(file, file+".aside"); err != nil {
		return false, err
	}
	commands, dryErr := r.dryRun(ctx, withoutGoals(command), "-n", goal)
	if err := r.w.Build.Rename(file+".aside", file); err != nil || dryErr != nil || len(commands) == 0 || len(commands) > fewLines {
		return false, errors.Join(err, context.Cause(ctx))
	}
	if slices.ContainsFunc(commands, startsProgram) {
		return false, nil // a prerequisite does
	}
	last := commands[len(commands)-1]
	args := strings.Fields(last)
	output := slices.Index(args, "-o") + 1
	return output > 0 && output < len(args) && filepath.Clean(args[output]) == filepath.Clean(goal) && !strings.ContainsAny(last, ";&|"), nil
}
