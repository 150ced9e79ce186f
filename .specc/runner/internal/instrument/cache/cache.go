// Package cache keeps compiled code from one run of a workflow to the next.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/workspace"
)

const defaultSize = "500M"

// A laptop keeps its build folders and its own caches, so only CI caches.
func cached(w workspace.Workspace) bool { return w.CI && w.On.Cache }

func folder(w workspace.Workspace) string {
	return filepath.Join(w.Env.Get("RUNNER_TEMP"), "specc-cache")
}

// Configure points ccache and Go at the folder that the workflow saves, unless the user has chosen one.
func Configure(_ context.Context, w workspace.Workspace) (workspace.Additions, error) {
	if !cached(w) {
		return workspace.Additions{}, nil
	}
	d := w.Draft()
	if ccache, err := w.Env.LookPath("ccache"); err == nil {
		d.Added.Ccache = ccache
		d.SetDefault("CCACHE_DIR", filepath.Join(folder(w), "ccache"))
		d.SetDefault("CCACHE_MAXSIZE", cmp.Or(w.Text(w.Cell.Cache.Size), defaultSize))
		// A compiler that every job installs anew has a new date each time.
		d.SetDefault("CCACHE_COMPILERCHECK", "content")
	}
	if w.Uses(facts.Go) {
		d.SetDefault("GOCACHE", filepath.Join(folder(w), "go"))
	}
	return d.Additions(), nil
}

// Announce tells the workflow's cache steps what to keep, under a key of the cell and its
// compiler. The workspace has what Configure adds.
func Announce(ctx context.Context, w workspace.Workspace) error {
	if !cached(w) {
		return nil
	}
	paths, version := []string{w.Env.Get("CCACHE_DIR")}, []string{w.Env.Get("CC"), "--version"}
	switch {
	case w.Uses(facts.Go):
		modules, _ := w.Command("go", "env", "GOMODCACHE").Output(ctx) // without Go there is nothing to keep
		paths, version = append(paths, w.Env.Get("GOCACHE"), modules), []string{"go", "version"}
	case w.Uses(facts.Rust):
		home := w.Env.Get("CARGO_HOME")
		if home == "" {
			user, _ := os.UserHomeDir()
			home = filepath.Join(user, ".cargo")
		}
		paths, version = append(paths, filepath.Join(home, "registry"), filepath.Join(home, "git")), []string{"rustc", "--version"}
	case version[0] == "":
		version[0] = "cc"
	}
	for _, path := range w.Words(w.Cell.Cache.Paths) {
		if !strings.HasPrefix(path, "~") && !strings.HasPrefix(path, "!") {
			path = w.Abs(path)
		}
		paths = append(paths, path)
	}
	listed := strings.Join(strings.FieldsFunc(strings.Join(paths, "\n"), func(r rune) bool { return r == '\n' }), "\n")
	if listed == "" {
		return nil
	}
	compiler, _ := w.Command(version...).Output(ctx) // one that a later step installs shares a key
	key := fmt.Sprintf("specc-%s-%.4x-", w.Cell.Slug(), sha256.Sum256([]byte(compiler)))
	outputs := w.Env.Get("GITHUB_OUTPUT")
	return errors.Join(actions.Set(outputs, "cache-key", key), actions.Set(outputs, "cache-paths", listed))
}
