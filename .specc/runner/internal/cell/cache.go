package cell

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/workspace"
)

const defaultCacheSize = "500M"

// A laptop keeps its build folders and its own caches, so only CI caches.
func cached(w *workspace.Workspace) bool { return w.CI && w.Switch(w.Cell.Cache.Enabled, true) }

func cacheFolder(w *workspace.Workspace) string {
	return filepath.Join(w.Env["RUNNER_TEMP"], "specc-cache")
}

// useCache points ccache and Go at the folder that the workflow saves, unless the user has chosen one.
func useCache(w *workspace.Workspace) {
	if !cached(w) {
		return
	}
	setDefault := func(name, value string) {
		if w.Env[name] == "" {
			w.Env[name] = value
		}
	}
	if ccache, err := w.Env.LookPath("ccache"); err == nil {
		w.Extras.Ccache = ccache
		setDefault("CCACHE_DIR", filepath.Join(cacheFolder(w), "ccache"))
		setDefault("CCACHE_MAXSIZE", w.Text(w.Cell.Cache.Size))
		setDefault("CCACHE_MAXSIZE", defaultCacheSize)
		// A compiler that every job installs anew has a new date each time.
		setDefault("CCACHE_COMPILERCHECK", "content")
	}
	if w.Cell.Toolchain.Go != "" {
		setDefault("GOCACHE", filepath.Join(cacheFolder(w), "go"))
	}
}

// announceCache tells the workflow's cache steps what to keep, under a key of the cell and its compiler.
func announceCache(ctx context.Context, w *workspace.Workspace) error {
	if !cached(w) {
		return nil
	}
	useCache(w)
	paths, version := []string{w.Env["CCACHE_DIR"]}, []string{w.Env["CC"], "--version"}
	switch {
	case w.Cell.Toolchain.Go != "":
		modules, _ := w.Command("go", "env", "GOMODCACHE").Output(ctx) // without Go there is nothing to keep
		paths, version = append(paths, w.Env["GOCACHE"], modules), []string{"go", "version"}
	case w.Cell.Toolchain.Rust != "":
		home := w.Env["CARGO_HOME"]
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
	outputs := w.Env["GITHUB_OUTPUT"]
	return errors.Join(actions.Set(outputs, "cache-key", key), actions.Set(outputs, "cache-paths", listed))
}
