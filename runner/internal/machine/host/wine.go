package host

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/workspace"
)

// Wine is the Wine that a target names, and the folders that specc keeps for it.
type Wine struct {
	// Program and Server are paths. They are empty for what is not installed.
	Program, Server string
	// Template is a prefix that all cells share, and Prefix is this cell's.
	Template, Prefix owned.Folder
}

// FindWine returns the zero Wine unless the target's emulator is Wine.
func FindWine(w workspace.Workspace) Wine { return here(w).wine() }

func (m *machine) wine() (wine Wine) {
	emulator := m.Emulator()
	if !m.ForWindows() || len(emulator) == 0 || !strings.HasPrefix(filepath.Base(emulator[0]), "wine") {
		return wine
	}
	first := func(candidates ...string) (path string) {
		if at := slices.IndexFunc(candidates, m.Env.Has); at >= 0 {
			path, _ = m.Env.LookPath(candidates[at])
		}
		return path
	}
	// Debian's wine64 package puts nothing on PATH, and Wine 10 has no program of that name.
	if wine.Program = first(emulator[0]); wine.Program == "" && slices.Contains([]string{"wine", "wine64"}, emulator[0]) {
		wine.Program = first("wine", "wine64", m.system("usr/lib/wine/wine64"))
	}
	target, _ := filepath.EvalSymlinks(wine.Program)
	wine.Server = first(filepath.Join(filepath.Dir(target), "wineserver"), "wineserver")

	// A prefix has a link to /, so it stays out of the checkout, where searches would follow that.
	top, cache := m.Keep, m.Env["XDG_CACHE_HOME"]
	if !filepath.IsAbs(cache) {
		cache = filepath.Join(m.home(), ".cache")
	}
	if !m.CI {
		top = owned.At(filepath.Join(cache, "specc"))
	}
	folder := func(kind, path string) owned.Folder {
		return top.Sub("wine", fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(path))))
	}
	wine.Template, wine.Prefix = folder("template", target), folder("cell", m.Scratch.Path())
	return wine
}

// lacksWindowsGCC holds for a cell whose plain "gcc" means MinGW, on another system than Windows.
func (m *machine) lacksWindowsGCC() bool {
	return m.os != "windows" && m.Cell.Target.OS == "windows" && (m.Cell.Toolchain.Name == "mingw" || m.Cell.Toolchain.MSYS2 != "")
}

// discardPrefix follows the end of the cell's processes.
func (m *machine) discardPrefix() error {
	if wine := m.wine(); wine != (Wine{}) {
		return wine.Prefix.Discard()
	}
	return nil
}
