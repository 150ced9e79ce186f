package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/base/scalar"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

const defaultFilesystemSize = "1G"

// formatters holds the command that formats an image of each type; tmpfs has
// no image. ext4 would otherwise go on writing its tables under a benchmark.
var formatters = map[string][]string{
	"ext4":  {"mkfs.ext4", "-q", "-F", "-m", "0", "-E", "lazy_itable_init=0,lazy_journal_init=0"},
	"xfs":   {"mkfs.xfs", "-q", "-f"},
	"tmpfs": nil,
}

func filesystemVariable(name string) string {
	return "SPECC_FS_" + strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// mountPoint is outside the checkout, which a mount left by a killed job would
// keep from being cleaned.
func (m *machine) mountPoint(name string) owned.Folder {
	folder := strings.ToLower(strings.TrimPrefix(filesystemVariable(name), "SPECC_"))
	if m.MayChangeMachine {
		return m.ledgerFolder().Sub(folder)
	}
	return m.Scratch.Sub(folder)
}

func (m *machine) mountFilesystems(ctx context.Context) error {
	for _, filesystem := range m.Cell.Filesystems {
		if err := m.mountFilesystem(ctx, filesystem); err != nil {
			return say.Errorf("filesystem %s: %w", filesystem.Name, err)
		}
	}
	return nil
}

func (m *machine) mountFilesystem(ctx context.Context, filesystem plan.Filesystem) error {
	kind, point := m.Text(filesystem.Type), m.mountPoint(filesystem.Name)
	written := cmp.Or(m.Text(filesystem.Size), defaultFilesystemSize)
	size, isSize := scalar.Size(written)
	switch _, known := formatters[kind]; {
	case !known:
		return say.Errorf("the type must be ext4, xfs or tmpfs, not %q", kind)
	case !isSize:
		return say.Errorf("the size must be such as 512M or 2G, not %q", written)
	case !m.MayChangeMachine:
		m.Note("$%s is a plain folder, not %s; --setup mounts it", filesystemVariable(filesystem.Name), kind)
		return point.Make()
	case m.os != "linux":
		return say.Errorf("%s can be mounted on Linux only", kind)
	}
	m.Progress("mounting " + filesystem.Name)
	changing.Lock()
	err := m.record(func(l *ledger) { l.Mounts = append(l.Mounts, point.Path()) })
	changing.Unlock()
	if err := errors.Join(err, point.Make()); err != nil {
		return err
	}
	return m.mount(ctx, kind, size, point.Path())
}

func (m *machine) mount(ctx context.Context, kind string, size int64, point string) error {
	source, options := "tmpfs", fmt.Sprintf("size=%d,mode=755", size)
	if formatters[kind] != nil {
		source, options = point+".img", "loop"
		if err := m.format(ctx, kind, size, source); err != nil {
			return err
		}
	}
	if err := m.runAsRoot(ctx, "mount", "-t", kind, "-o", options, source, point); err != nil {
		return say.Errorf("%w%s", err, m.privilegeHint())
	}
	if mounted := m.mountedAt(point); mounted != kind {
		return say.Errorf("mount succeeded, but %s holds %s and not %s", point, cmp.Or(mounted, "no filesystem"), kind)
	}
	return m.runAsRoot(ctx, "chown", "-R", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()), point)
}

func (m *machine) format(ctx context.Context, kind string, size int64, image string) error {
	formatter := formatters[kind]
	if err := m.ensure(ctx, formatter[0]); err != nil {
		return err
	}
	file, err := m.ledgerFolder().Create(image, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Truncate(size), file.Close()); err != nil {
		return err
	}
	if smallest := int64(300 << 20); kind == "xfs" && size < smallest {
		return say.Error("xfs needs a size of at least 300M")
	}
	return m.run(ctx, m.Command(append(formatter[:len(formatter):len(formatter)], image)...))
}

// unmount also frees the loop device, which mount set up to go with the filesystem.
func (m *machine) unmount(ctx context.Context, point string) error {
	if m.mountedAt(point) == "" || m.runAsRoot(ctx, "umount", point) == nil {
		return nil
	}
	return m.runAsRoot(ctx, "umount", "-l", point) // a stray process still has a file open
}

// mountedAt returns the type of the filesystem that is mounted at a folder, or "".
func (m *machine) mountedAt(point string) string {
	if resolved, err := filepath.EvalSymlinks(point); err == nil {
		point = resolved
	}
	escaped := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(point)
	table, _ := os.ReadFile(m.system("proc/self/mounts")) // without it, no mount is confirmed
	kind := ""
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == escaped {
			kind = fields[2]
		}
	}
	return kind
}
