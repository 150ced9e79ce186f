package sanitizer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace"
)

func overlayPath(w workspace.Workspace) string { return w.Keep.Path("known-races.json") }

// recoverGo lets a Go project's tests go on after known findings.
func recoverGo(ctx context.Context, d *workspace.Draft) error {
	w := d.Workspace
	if !w.Uses(facts.Go) {
		return nil
	}
	for _, tool := range activeRuntimes(w.Cell) {
		if flags := recoveryFlags(w, tool, facts.C); flags != nil {
			d.SetDefault("CGO_CFLAGS", "-O2 -g") // go's own default
			d.AddWords("CGO_CFLAGS", flags...)
		}
	}
	if !hasKnown(w.Cell, "tsan") {
		return nil
	}
	// Package testing fails a test in which the count of races has risen, so the cell builds a copy that does not count.
	folders, _ := inProject(w, "go", "env", "GOROOT", "GOMODCACHE").Output(ctx) // a step may still install go
	root, cache, _ := strings.Cut(strings.ReplaceAll(folders, "\r", ""), "\n")
	original, changed := filepath.Join(root, "src", "testing", "testing.go"), w.Keep.Path("testing.go.in")
	source, err := os.ReadFile(original)
	// go allows one overlay, and none for a toolchain that it has downloaded itself.
	if err != nil || cache != "" && disk.Within(cache, root) || strings.Contains(w.Env.Get("GOFLAGS"), "-overlay") {
		return w.Keep.RemoveAll(overlayPath(w))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: changed}})
	d.Added.GoFlags = append(d.Added.GoFlags, "-overlay="+overlayPath(w))
	return errors.Join(err, w.Keep.WriteFile(overlayPath(w), overlay),
		w.Keep.WriteFile(changed, bytes.ReplaceAll(source, []byte("race.Errors()"), []byte("0*race.Errors()"))))
}
