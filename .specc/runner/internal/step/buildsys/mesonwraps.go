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

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/git"
)

// downloading keeps the cells of a local run, which share the checkout, from fetching one wrap twice.
var downloading sync.Mutex

const downloadsIgnored = "# specc: what Meson has downloaded here. To commit this file, delete this line and the next.\n/.gitignore\n"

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

	ctx, repo := context.WithoutCancel(ctx), git.Repository{Dir: folder, Env: m.w.Env.Copy()}
	untracked, _ := repo.List(ctx, "ls-files", "--others", "--exclude-standard") // without git there is nothing to hide
	for _, name := range downloadNames(folder) {
		isNew := !slices.ContainsFunc(before, func(old fs.DirEntry) bool { return old.Name() == name })
		shows := slices.ContainsFunc(untracked, func(file string) bool { return strings.HasPrefix(file+"/", name+"/") })
		if isNew && shows && hideDownload(ctx, repo, name) != nil {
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

// hideDownload changes no .gitignore but specc's own. Beside one of the user's, it
// takes the list that git keeps for this checkout alone.
func hideDownload(ctx context.Context, repo git.Repository, name string) error {
	folder := owned.At(repo.Dir)
	err := folder.WriteNew(".gitignore", []byte(downloadsIgnored), 0o666)
	if string(disk.Head(folder.Path(".gitignore"), len(downloadsIgnored))) == downloadsIgnored {
		return folder.Append(".gitignore", []byte("/"+name+"\n"))
	}
	list := repo.Ask(ctx, "rev-parse", "--git-path", "info/exclude")
	if !errors.Is(err, fs.ErrExist) || list == "" {
		return err
	}
	if !filepath.IsAbs(list) {
		list = filepath.Join(repo.Dir, list)
	}
	folder, list = owned.Beside(list)
	return folder.Append(list, []byte("\n/"+repo.Ask(ctx, "rev-parse", "--show-prefix")+name+"\n"))
}
