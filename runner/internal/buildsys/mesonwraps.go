package buildsys

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/disk"
	"example.com/specc/runner/internal/git"
)

// downloading keeps the cells of a local run, which share the checkout, from fetching one wrap twice.
var downloading sync.Mutex

const downloadsIgnored = "# specc: what Meson has downloaded here\n/.gitignore\n"

// hidingDownloads runs a command that may download wraps, and has git ignore
// them. They stay whole, as Meson needs them for `meson subprojects update`.
func (m meson) hidingDownloads(ctx context.Context, run func() error) error {
	folder := filepath.Join(m.source, "subprojects")
	if !disk.Exists(folder) {
		return run()
	}
	downloading.Lock()
	defer downloading.Unlock()
	before, _ := os.ReadDir(folder) // then Meson can download nothing there either
	err := run()

	repo := git.Repository{Dir: folder, Env: m.w.Env}
	untracked, _ := repo.List(context.WithoutCancel(ctx), "ls-files", "--others", "--exclude-standard") // without git there is nothing to hide
	for _, name := range downloadNames(folder) {
		isNew := !slices.ContainsFunc(before, func(old fs.DirEntry) bool { return old.Name() == name })
		shows := slices.ContainsFunc(untracked, func(file string) bool { return strings.HasPrefix(file+"/", name+"/") })
		if isNew && shows && hideDownload(owned.At(folder), name) != nil {
			m.w.Note("Meson has downloaded subprojects/%s, which git does not ignore", name)
		}
	}
	return err
}

// downloadNames lists what Meson may make among the wraps. Anything else that is new there is the user's.
func downloadNames(folder string) []string {
	names := words("packagecache", ".wraplock")
	wraps, _ := fs.Glob(os.DirFS(folder), "*.wrap") // the pattern is well formed
	for _, wrap := range wraps {
		// Meson writes a wrap with a filename to stand for that of a subproject.
		if inner := wrapValue(filepath.Join(folder, wrap), "filename"); inner != "" {
			names, wrap = append(names, wrap), inner
		}
		names = append(names, cmp.Or(wrapValue(filepath.Join(folder, wrap), "directory"), strings.TrimSuffix(filepath.Base(wrap), ".wrap")))
	}
	return names
}

func wrapValue(file, wanted string) (found string) {
	_ = readLines(file, func(line []byte) { // Meson has complained of one that cannot be read
		if key, value, _ := strings.Cut(string(line), "="); strings.TrimSpace(key) == wanted {
			found = strings.TrimSpace(value)
		}
	})
	return found
}

// hideDownload changes no .gitignore but specc's own. Git lists a clone whatever that ignores itself.
func hideDownload(folder owned.Folder, name string) error {
	if string(disk.Head(folder.Path(".gitignore"), len(downloadsIgnored))) != downloadsIgnored {
		err := folder.WriteNew(".gitignore", []byte(downloadsIgnored), 0o666)
		if errors.Is(err, fs.ErrExist) && !git.IsTop(folder.Path(name)) {
			return folder.Sub(name).WriteNew(".gitignore", []byte("*\n"), 0o666)
		}
		if err != nil {
			return err
		}
	}
	return folder.Append(".gitignore", []byte("/"+name+"\n"))
}
