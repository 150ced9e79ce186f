package buildsys

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

const stampFile = "build-stamp.json"

// stamp is what the build folder was last built from. It is kept between local runs.
type stamp struct {
	Settings string
	worktree.Record
}

// settings digests what changes the products without a build system's
// noticing: a define that is taken away stays in its cache. The compiler
// wrapper looks after compilers and their flags.
func (p *project) settings() string {
	w := p.w
	settings := []any{p.Name, p.source, w.Build.Path(), p.preset, p.buildType, p.defines, p.args, w.Cell.Project.Optimize, w.Cell.Toolchain, w.Cell.Target.Cross, w.Cell.Target.GPU}
	for _, name := range []string{"CUDACXX", "CUDAFLAGS", "HIPFLAGS", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "PKG_CONFIG_PATH"} {
		settings = append(settings, w.Env.Get(name))
	}
	text, _ := json.Marshal(settings) // plain data
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// refresh readies the build folder. The cell's first build clears out what an
// earlier run left, if an incremental build from it could be stale.
func (p *project) refresh(ctx context.Context, done *progress) error {
	w := p.w
	if done.Refreshed && !p.InTree {
		return nil
	}
	if err := p.launcher().Restore(); err != nil {
		return err
	}
	var last stamp
	data, err := os.ReadFile(w.Keep.Path(stampFile))
	used := err == nil
	if used && json.Unmarshal(data, &last) != nil {
		last = stamp{} // nothing is known
	}
	listing := p.list(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p.listed = listing.Files
	// A run that is killed from here on leaves a folder of which nothing is known.
	if err := w.Keep.WriteFile(stampFile, nil); err != nil {
		return err
	}

	now := stamp{last.Settings, worktree.Record{Sources: listing.Files}}
	if !done.Refreshed {
		now.Settings = p.settings()
		why := p.compare(last, now)
		if p.InTree {
			why = cmp.Or(why, p.examineCopy(ctx, listing, last))
		}
		if used && why != "" {
			fmt.Fprintf(w.Log, "Building afresh: %s.\n", why)
			if err := errors.Join(removeOlder(w.Tree, p.started()), w.Linked().Discard(), w.Build.Make()); err != nil {
				return err
			}
			last = stamp{}
		}
	}
	if p.InTree {
		if now.Record, err = listing.Copy(ctx, last.Record); err != nil {
			return say.Errorf("copying the checkout: %w", err)
		}
	}
	data, _ = json.Marshal(now) // plain data
	done.Refreshed = true
	return errors.Join(w.Keep.WriteFile(stampFile, data), w.Save(progressRecord, done))
}

// list finds the files that the build depends on, which for a copy are all that go into it.
func (p *project) list(ctx context.Context) *worktree.Listing {
	if !p.InTree {
		// The bindings of a C library lie beside its code, and neither tool follows that.
		if (p.Name == "cargo" || p.Name == "go") && p.source != p.w.Root && disk.Within(p.w.Root, p.source) {
			whole := worktree.List(ctx, p.w, p.w.Root)
			for name := range whole.Files {
				if p.Name == "go" || path.Base(name) == "build.rs" {
					return whole
				}
			}
		}
		return worktree.List(ctx, p.w, p.source)
	}
	listing := worktree.List(ctx, p.w, p.w.Root)
	listing.AddRest(ctx)
	if !p.w.FirstStep {
		listing.AddIgnored(ctx, p.started())
	}
	listing.FollowLinks(p.started())
	return listing
}

func (p *project) outdates(file string) bool { return p.system != nil && p.system.outdatedBy(file) }

func (p *project) overlooked(file string) bool { return p.system != nil && p.system.overlooks(file) }

// buildsFrom counts any link, which may stand for files whose dates say nothing of the products.
func (p *project) buildsFrom(last stamp, file string) bool {
	return isCode(file) || p.outdates(file) || last.Sources[file].Link != ""
}

// examineCopy says why the last build is of no use, if git has changed its sources
// in the copy. A build that regenerates sources, as ./configure does, keeps all
// that it wrote, since those files belong together.
func (p *project) examineCopy(ctx context.Context, listing *worktree.Listing, last stamp) (why string) {
	altered := listing.Examine(last.Record)
	if !slices.ContainsFunc(altered, func(name string) bool { return p.buildsFrom(last, name) }) {
		return ""
	}
	for _, name := range altered {
		if listing.IsRegenerated(ctx, name) {
			listing.Spare(name)
		} else if p.buildsFrom(last, name) {
			return "the last run changed its copy of " + name
		}
	}
	return ""
}

// compare notes the files that changed, and says why the last build is of no use, if so.
func (p *project) compare(last, now stamp) (why string) {
	if last.Settings != now.Settings {
		return "the settings changed"
	}
	for name := range last.Sources {
		if _, kept := now.Sources[name]; !kept && (p.buildsFrom(last, name) || p.overlooked(name)) {
			return name + " is gone"
		}
	}
	for name, file := range now.Sources {
		if before, known := last.Sources[name]; before != file {
			if p.outdates(name) || known && before.Link != file.Link || p.overlooked(name) {
				return name + " changed"
			}
			p.changed = append(p.changed, name)
		}
	}
	return ""
}

// removeOlder empties a folder, but for what this run's earlier steps have put there.
func removeOlder(folder owned.Folder, start time.Time) error {
	entries, err := os.ReadDir(folder.Path())
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() {
			err = errors.Join(err, folder.Chmod(name, 0o755), removeOlder(folder.Sub(name), start))
			_ = folder.Remove(name) // it stays if anything in it does
		} else if info, statErr := entry.Info(); statErr == nil && !newSince(info, start) {
			err = errors.Join(err, folder.Remove(name))
		}
	}
	return err
}

// newSince takes a date in the future for an old file's.
func newSince(info fs.FileInfo, start time.Time) bool {
	return info.ModTime().After(start) && !info.ModTime().After(time.Now())
}
