package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
)

// Paths are a cell's folders. All are absolute and exist.
type Paths struct {
	// Root is the checkout. It is the user's, so its type has no way to write.
	Root string
	// Build is $SPECC_BUILD. A local run finds it as the last one left it. A build
	// system that builds among its sources has its copy of the checkout there.
	Build owned.Folder
	// Tree is Build, unless Root is a subfolder of git's work tree. Build is then that subfolder of Tree.
	Tree owned.Folder
	Out  owned.Folder // $SPECC_OUT, which is uploaded; empty when the cell starts
	// Scratch is private, and empty when the cell starts.
	Scratch owned.Folder
	// Keep is private, and lives as long as Build does.
	Keep owned.Folder
}

// Abs resolves a path that starts at the repository root.
func (p Paths) Abs(path string) string { return disk.Abs(p.Root, path) }

// Linked holds the copies of what the checkout's links lead to, outside it.
func (p Paths) Linked() owned.Folder { return p.Keep.Sub("linked") }

// SourcePath turns a path that a tool printed into one relative to the
// repository root, with forward slashes. It fails for a file that is not the
// project's own: a system header, or something fetched or generated.
func (p Paths) SourcePath(path string) (relative string, ok bool) {
	path = p.Abs(path)
	// On Windows this gives a name its true case too, without which GitHub finds no file.
	if resolved, err := filepath.EvalSymlinks(path); err == nil && (!disk.Within(p.Root, path) || strings.EqualFold(resolved, path)) {
		path = resolved
	}
	base := p.Root
	if disk.Within(p.Build.Path(), path) {
		base = p.Build.Path()
	}
	relative, err := filepath.Rel(base, path)
	if err != nil || !filepath.IsLocal(relative) || disk.Within(".specc", relative) {
		return "", false
	}
	if info, err := os.Stat(filepath.Join(p.Root, relative)); err != nil || info.IsDir() {
		return "", false
	}
	return filepath.ToSlash(relative), true
}
