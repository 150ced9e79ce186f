package worktree

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/disk"
	"example.com/specc/runner/internal/git"
	"example.com/specc/runner/internal/say"
)

// The most that is copied of what one link leads to. It may be a disk of test data, or all of /usr.
const (
	mostLinkedFiles = 20_000
	mostLinkedBytes = 512 << 20
)

// A reach is a folder that is copied whole, with the links in it that are still to be followed.
type reach struct {
	folder string
	links  []string
}

// FollowLinks adds what the links lead to, and aims them at the copies of that.
// Otherwise `cd vendor/lib && make clean` would work on the user's own files.
//
// A link out of the checkout stays as it is in CI, where no one's work lies
// there, and when a step of this run made it, which is after byThisRun.
func (l *Listing) FollowLinks(byThisRun time.Time) {
	for queue := []reach{{l.w.Root, linksOf(l.Files)}}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].links {
			file, link := l.Files[name], l.w.Abs(name)
			if staysIn(queue[0].folder, link, file.Link) {
				continue
			}
			target, text := resolve(link, file.Link), file.Link
			if !filepath.IsAbs(text) {
				text = filepath.Join(filepath.Dir(link), text)
			}
			meant := !holds(l.w.Root, target) && (l.w.CI || file.Time >= byThisRun.UnixNano() && file.Time <= time.Now().UnixNano())
			if !meant && !l.isOutput(target) && !runsInPlace(l.w.Root, target) {
				if added, err := l.addTarget(target); err != nil {
					l.w.Note("the link %s leads to the original, which the build can change: %v", name, err)
				} else {
					text, queue = l.fromCopy(link, target), append(queue, added)
				}
			}
			l.reaimed[name] = text != file.Link
			file.Link = text
			l.Files[name] = file
		}
	}
}

func linksOf(files map[string]File) (names []string) {
	for name, file := range files {
		if file.Link != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func holds(folder, path string) bool { return path == folder || disk.Within(folder, path) }

// staysIn reports whether a link means the same in a copy of a folder. After a
// name, which may be another link, ".." can lead anywhere.
func staysIn(folder, link, text string) bool {
	inside, err := filepath.Rel(folder, filepath.Dir(link))
	return err == nil && !filepath.IsAbs(text) && filepath.IsLocal(inside) && filepath.IsLocal(filepath.Join(inside, text)) &&
		!strings.Contains(strings.TrimLeft(filepath.ToSlash(text), "./")+"/", "/../")
}

// resolve finds where a link ends, also when nothing is there yet: a build could make it.
func resolve(link, text string) string {
	if target, err := filepath.EvalSymlinks(link); err == nil {
		return target
	}
	if !filepath.IsAbs(text) {
		text = filepath.Join(filepath.Dir(link), text)
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(text)); err == nil {
		return filepath.Join(folder, filepath.Base(text))
	}
	return filepath.Clean(text)
}

// runsInPlace recognises a device, and a program of the machine, which finds its own files by its path.
func runsInPlace(root, target string) bool {
	info, err := os.Stat(target)
	return err == nil && !holds(root, target) && !info.IsDir() && (!info.Mode().IsRegular() || info.Mode()&0o111 != 0)
}

func (l *Listing) fromCopy(link, target string) string {
	text, err := filepath.Rel(filepath.Dir(l.copyOf(link).Path()), l.copyOf(target).Path())
	if err != nil {
		return l.copyOf(target).Path()
	}
	return text
}

// addTarget lists what a link leads to, ignored files too: a library may have been built there.
func (l *Listing) addTarget(target string) (reach, error) {
	if _, listed := l.Files[l.name(target)]; listed || l.folders[target] {
		return reach{}, nil
	}
	info, err := os.Lstat(target)
	switch {
	case err != nil:
		if folder := filepath.Dir(target); disk.Exists(folder) && !l.folders[folder] {
			l.Files[l.name(folder)] = File{Mode: fs.ModeDir}
		}
		return reach{}, nil
	case holds(target, l.w.Root):
		return reach{}, say.Error("it holds the checkout itself")
	}
	// A folder of another work tree needs its neighbours, and its git.
	if top := git.Top(target); info.IsDir() && top != target && !holds(top, l.w.Root) {
		if added, err := l.addWhole(top); err == nil {
			return added, nil
		}
	}
	return l.addWhole(target)
}

func (l *Listing) addWhole(start string) (reach, error) {
	files, size := map[string]File{}, int64(0)
	err := l.visit(start, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case !copiable(info.Mode()):
			return say.Error("it holds a socket, a pipe or a device")
		case info.Mode().IsRegular() && disk.Head(path, 1) == nil:
			return say.Error("it holds a file that cannot be read")
		}
		files[l.name(path)] = fileOf(path, info)
		if size += info.Size(); len(files) > mostLinkedFiles || size > mostLinkedBytes {
			return say.Error("it is larger than the 20,000 files and 512 MB that specc copies")
		}
		return nil
	})
	if err != nil {
		return reach{}, err
	}
	maps.DeleteFunc(files, func(name string, file File) bool {
		_, listed := l.Files[name]
		return listed
	})
	for name, file := range files {
		if l.Files[name] = file; file.Mode.IsDir() {
			l.folders[l.w.Abs(name)] = true
		}
	}
	return reach{start, linksOf(files)}, nil
}
