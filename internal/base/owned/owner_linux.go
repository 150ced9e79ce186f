package owned

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Owner is a user and a group. The zero one is root.
type Owner struct{ user, group uint32 }

// Owner is the folder's, or the zero one.
func (f Folder) Owner() Owner {
	info, err := os.Stat(f.Path())
	if err != nil {
		return Owner{}
	}
	return ownerOf(info)
}

func ownerOf(info fs.FileInfo) Owner {
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 0 {
		return Owner{stat.Uid, stat.Gid}
	}
	return Owner{}
}

// GiveTo hands the folder over, with all that is in it. It follows no link, and
// leaves out what is mounted there. It goes on after a failure, and returns the first.
func (f Folder) GiveTo(owner Owner) error {
	if owner == (Owner{}) {
		return nil
	}
	path, err := filepath.EvalSymlinks(f.Path())
	if err != nil {
		return err
	}
	root, err := f.open()
	if err != nil {
		return err
	}
	defer root.Close()
	table, _ := os.ReadFile("/proc/self/mountinfo") // without /proc, none is known
	unescape, mounted := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`), map[string]bool{}
	for line := range strings.Lines(string(table)) {
		mounted[unescape.Replace(strings.Split(line, " ")[4])] = true
	}
	return give(root, ".", path, owner, mounted)
}

func give(parent *os.Root, name, path string, owner Owner, mounted map[string]bool) error {
	info, err := parent.Lstat(name)
	if err == nil && ownerOf(info).user != owner.user {
		err = parent.Lchown(name, int(owner.user), int(owner.group))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	} else if !info.IsDir() {
		return nil
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	entries, err := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if inner := filepath.Join(path, entry.Name()); !mounted[inner] {
			err = cmp.Or(err, give(folder, entry.Name(), inner, owner, mounted))
		}
	}
	return err
}
