package buildsys

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
)

// The cell's own copies of Cargo.lock, in Keep.
const (
	// resolvedLock serves a checkout that has none, or cargo would choose versions and rerun build scripts in every step.
	resolvedLock = "Cargo.lock"
	// usersLock is for the user, should the run be killed before it has put theirs back.
	usersLock = "Cargo.lock.before"
)

// lentLocks are the lock files that cargo has rewritten for the cells that are
// running. Those share the checkout, so what guards it belongs to the process.
var lentLocks = struct {
	sync.Mutex
	byPath map[string]*lentLock
}{byPath: map[string]*lentLock{}}

type lentLock struct {
	users         int
	before, after version
	// staged is git's entry for the file. A user who has added cargo's version to the index wants it.
	staged string
}

// version is a file at one moment. The zero version is a file that is not there.
type version struct {
	content []byte
	info    fs.FileInfo
}

func versionOf(path string) version {
	info, statErr := os.Stat(path)
	content, err := os.ReadFile(path)
	if statErr != nil || err != nil {
		return version{}
	}
	return version{content, info}
}

func (v version) is(other version) bool {
	if v.info == nil || other.info == nil {
		return v.info == nil && other.info == nil
	}
	return bytes.Equal(v.content, other.content) && v.info.ModTime().Equal(other.info.ModTime())
}

// keepingLock runs a cargo command so that a local run leaves Cargo.lock as it
// was, or as missing as it was. Cargo first writes the lock in a short command of
// its own. Any change after that is the user's, and stays.
func (c cargo) keepingLock(ctx context.Context, command []string, run func() error) error {
	if end := slices.Index(command, "--"); end >= 0 {
		command = command[:end]
	}
	if c.w.CI || slices.Contains(command, "--locked") || slices.Contains(command, "--frozen") {
		return run()
	}
	path := c.lendLock(ctx, resolverOptions(command))
	if path == "" {
		return run()
	}
	err := run()
	if restoreErr := c.restoreLock(context.WithoutCancel(ctx), path); restoreErr != nil {
		return errors.Join(err, restoreErr)
	}
	return err
}

// resolverOptions picks the options that bear on which lock cargo writes.
func resolverOptions(args []string) (options []string) {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(words("--manifest-path", "--config", "-Z"), args[i-1])
		if isValue || buildargs.Mentions(words(arg), "--manifest-path", "--config", "-Z", "--offline") {
			options = append(options, arg)
		}
	}
	return options
}

// lendLock has cargo bring the lock up to date, and returns its path.
// Where cargo fails here it fails again in the step, and says why.
func (c cargo) lendLock(ctx context.Context, options []string) (path string) {
	lentLocks.Lock()
	defer lentLocks.Unlock()
	locate := c.command(words("cargo", "locate-project", "--workspace", "--message-format=plain"), options)
	manifest, err := c.recall(locate, nil, func() (string, error) { return locate.Output(ctx) })
	if err != nil {
		return ""
	}
	path = filepath.Join(filepath.Dir(manifest), "Cargo.lock")
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if lent := lentLocks.byPath[path]; lent != nil {
		lent.users++
		return path
	}
	// Of cargo's commands this one resolves as a build does, and compiles nothing.
	resolve := func(more ...string) proc.Command {
		return c.command(words("cargo", "tree", "--depth=0", "--edges=normal", "--no-default-features"), options, more)
	}
	// A lock that is current has its downloads done here, so that the next command, which may still
	// reword it, is over at once.
	_, stale := c.recall(resolve("--locked"), versionOf(path).content, func() (string, error) { return resolve("--locked").Output(ctx) })
	if stale != nil && !strings.Contains(stale.Error(), "--locked") {
		return ""
	}

	lent := &lentLock{users: 1, before: versionOf(path), staged: c.staged(ctx, path)}
	if folder, name := owned.Beside(path); lent.before.info != nil {
		_ = c.w.Keep.WriteFile(usersLock, lent.before.content) // the run itself does not need it
	} else if resolved := versionOf(c.w.Keep.Path(resolvedLock)); resolved.info != nil {
		_ = folder.WriteNew(name, resolved.content, 0o666) // without it cargo chooses anew
	}
	if stale != nil {
		_ = c.w.Run(ctx, resolve())
	} else {
		_, _ = resolve().Output(ctx)
	}
	lent.after, lentLocks.byPath[path] = versionOf(path), lent
	return path
}

func (c cargo) staged(ctx context.Context, path string) string {
	return git.Repository{Dir: filepath.Dir(path), Env: c.w.Env.Copy()}.Ask(ctx, "ls-files", "--stage", "--", filepath.Base(path))
}

// restoreLock acts when the last cell that uses the lock is done with it.
func (c cargo) restoreLock(ctx context.Context, path string) error {
	lentLocks.Lock()
	defer lentLocks.Unlock()
	lent := lentLocks.byPath[path]
	if lent.users--; lent.users > 0 {
		return nil
	}
	delete(lentLocks.byPath, path)
	folder, name := owned.Beside(path)
	switch now := versionOf(path); {
	case now.is(lent.before):
		return nil
	case !now.is(lent.after) || c.staged(ctx, path) != lent.staged:
		c.w.Note("Cargo.lock changed while the cell ran, so it stays as it is now")
		return nil
	case lent.before.info == nil:
		return errors.Join(c.w.Keep.WriteFile(resolvedLock, now.content), folder.Remove(name))
	}
	mode := lent.before.info.Mode().Perm()
	return errors.Join(folder.Write(name, lent.before.content, mode), folder.Chmod(name, mode), folder.SetDate(name, lent.before.info.ModTime()))
}
