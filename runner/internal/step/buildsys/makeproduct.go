package buildsys

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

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

// onlyLinks reports whether a goal is a program whose recipe starts nothing after linking it.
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
	for _, line := range slices.Backward(commands) {
		if linked, only := onlyBuilds(line); !only || slices.Contains(linked, filepath.Clean(goal)) {
			return only, nil
		}
	}
	return false, nil
}

// onlyLinksOthers reports whether a goal that has ended with linking a program has no command but those that build.
// Automake's rules are left out, since under -B they would configure again.
func (r *testRun) onlyLinksOthers(ctx context.Context, command proc.Command, output *goalOutput) bool {
	if linked, only := onlyBuilds(output.lastOther); r.Name != "make" || !only || linked == nil {
		return false
	}
	commands, err := r.dryRun(ctx, command, "-n", "-B")
	return err == nil && len(commands) > 0 && len(commands) <= fewLines && !slices.ContainsFunc(commands, func(line string) bool {
		_, only := onlyBuilds(line)
		return !only
	})
}

var compilerName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[/-])(?:g?cc|[cg]\+\+|clang(?:\+\+)?|ld|nvcc|hipcc|gfortran|mpi\S+|ccache|libtool)(?:-[\d.]+)?$`)
})

// onlyBuilds holds for a recipe's line that cannot start a test, and gives the programs that it links.
func onlyBuilds(line string) (linked []string, only bool) {
	line = flagQuery().ReplaceAllString(line, "")
	if strings.Contains(line, "$(") || strings.Contains(line, "`") {
		return nil, false
	}
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|", r) }) {
		args := strings.Fields(command)
		switch output := slices.Index(args, "-o") + 1; {
		case len(args) == 0 || slices.Contains(words("ar", "chmod", "cp", "echo", "ln", "mkdir", "printf", "ranlib", "rm", "strip", "touch"), args[0]):
		case !compilerName().MatchString(args[0]):
			return nil, false
		case output > 0 && output < len(args) && args[output] != os.DevNull &&
			!slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words("-c", "-E", "-S", "-shared"), arg) }):
			linked = append(linked, filepath.Clean(args[output]))
		}
	}
	return linked, true
}

// flagQuery matches a call of pkg-config or its like.
var flagQuery = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`\\S+-config [^`]*`|\\$\\(\\S+-config [^()]*\\)") })
