package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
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
// there, and when a step of this run made it.
func (l *Listing) FollowLinks(runStart time.Time) {
	f := follower{l, muchToCopy, map[string]error{}}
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
			isNew := file.Time >= runStart.UnixNano() && file.Time <= time.Now().UnixNano()
			meant := !disk.Holds(l.w.Root, target) && (l.w.CI || isNew)
			if !meant && !l.isOutput(target) && !runsInPlace(l.w.Root, target) {
				if added, err := f.addTarget(target, queue[0].folder == l.w.Root); err != nil {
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

// runsInPlace recognises a device, and a compiled program, which finds its own files by its path.
func runsInPlace(root, target string) bool {
	info, err := os.Stat(target)
	return err == nil && !disk.Holds(root, target) && !info.IsDir() && (!info.Mode().IsRegular() || info.Mode()&0o111 != 0 && isCompiled(target))
}

func (l *Listing) fromCopy(link, target string) string {
	text, err := filepath.Rel(filepath.Dir(l.copyOf(link).Path()), l.copyOf(target).Path())
	if err != nil {
		return l.copyOf(target).Path()
	}
	return text
}
