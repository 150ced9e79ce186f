package cell

import (
	"context"

	"example.com/specc/runner/internal/instrument/cache"
	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/instrument/emulator"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// contributor returns what one part of specc adds to a step.
type contributor func(context.Context, workspace.Workspace) (workspace.Additions, error)

// contributors is the order in which a step's variables, flags and launcher are
// made. Each sees what those before it have added, and Workspace.With merges its own.
func contributors(wrap contributor) []contributor {
	return []contributor{
		host.Environ,        // finds the compilers that all the others ask
		emulator.Configure,  // a launcher, unless a checker replaces it
		cache.Configure,     // ccache, which the wrapper runs
		sanitizer.Configure, // flags, options and a checker's launcher
		coverage.Configure,  // flags, after the sanitizers'
		stacks.Configure,    // the recorder of crashes
		wrap,                // puts the flags so far in front of the compilers
		buildsys.Environ,    // hands the wrapped compilers, Go's flags and the launcher to cargo and go
	}
}

// instrument makes a bare workspace ready for a step. A step's own env replaces
// what GITHUB_ENV holds, so this happens for every step anew.
func instrument(ctx context.Context, bare workspace.Workspace, purpose workspace.Purpose) (workspace.Workspace, error) {
	bare.Purpose = purpose
	return merge(ctx, bare, contributors(wrapper.Install)...)
}

// merge stops at the first contributor that fails, with what has been added until then.
func merge(ctx context.Context, w workspace.Workspace, all ...contributor) (workspace.Workspace, error) {
	for _, contribute := range all {
		added, err := contribute(ctx, w)
		if err != nil {
			return w, err
		}
		w = w.With(added)
	}
	return w, nil
}
