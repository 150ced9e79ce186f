package owned

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// changes tries each kind of change on one name.
func changes(f Folder, source string) map[string]func(name string) error {
	closed := func(file *os.File, err error) error {
		if err != nil {
			return err
		}
		return file.Close()
	}
	return map[string]func(string) error{
		"WriteFile": func(name string) error { return f.WriteFile(name, nil) },
		"WriteNew":  func(name string) error { return f.WriteNew(name+".new", nil, 0o666) },
		"Create":    func(name string) error { return closed(f.Create(name, 0o666)) },
		"CopyIn":    func(name string) error { return f.CopyIn(source, name, 0o666) },
		"Append":    func(name string) error { return f.Append(name, []byte("more")) },
		"Symlink":   func(name string) error { return f.Symlink("x", name+".new") },
		"Link":      func(name string) error { return f.Link(name, "second") },
		"Rename":    func(name string) error { return f.Rename(name, "moved") },
		"Chmod":     func(name string) error { return f.Chmod(name, 0) },
		"SetDate":   func(name string) error { return f.SetDate(name, time.Unix(1, 0)) },
		"Remove":    f.Remove,
		"RemoveAll": f.RemoveAll,
	}
}

func TestNoChangeLeavesTheFolder(t *testing.T) {
	top := t.TempDir()
	theirs := filepath.Join(top, "theirs", "file")
	require.NoError(t, At(top).WriteFile(theirs, []byte("theirs")))
	before, err := os.Stat(theirs)
	require.NoError(t, err)

	out := At(filepath.Join(top, "out"))
	require.NoError(t, out.Symlink("../../theirs", "cell/relative"))
	require.NoError(t, out.Symlink(filepath.Dir(theirs), "cell/absolute"))
	require.NoError(t, out.Symlink("../theirs", "replaced"))
	for how, change := range changes(out.Sub("cell"), theirs) {
		for _, name := range []string{"relative/file", "absolute/file", "../../theirs/file", theirs} {
			assert.ErrorContains(t, change(name), "specc writes", "%s %s", how, name)
		}
	}
	for how, change := range changes(out.Sub("replaced"), theirs) {
		assert.ErrorContains(t, change("file"), "symbolic link", how)
	}
	require.NoError(t, out.Sub("replaced").Empty())
	require.NoError(t, out.Sub("cell").Discard())
	assert.Error(t, out.Discard(), "a top is never removed")

	entries, err := os.ReadDir(filepath.Dir(theirs))
	require.NoError(t, err)
	require.Len(t, entries, 1)
	after, err := entries[0].Info()
	require.NoError(t, err)
	assert.Equal(t, []any{before.Size(), before.Mode(), before.ModTime()}, []any{after.Size(), after.Mode(), after.ModTime()})
}

func TestWritingReplacesALinkOfEitherKind(t *testing.T) {
	for _, how := range []string{"WriteFile", "Create", "CopyIn"} {
		for _, link := range []func(string, string) error{os.Symlink, os.Link} {
			theirs, f := filepath.Join(t.TempDir(), "file"), At(t.TempDir())
			require.NoError(t, os.WriteFile(theirs, []byte("theirs"), 0o666))
			require.NoError(t, link(theirs, f.Path("name")))
			require.NoError(t, changes(f, "owned_test.go")[how]("name"))
			content, err := os.ReadFile(theirs)
			require.NoError(t, err)
			assert.Equal(t, "theirs", string(content), how)
		}
	}
}

func TestTheTopMayBeALink(t *testing.T) {
	disk, link := t.TempDir(), filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.Symlink(disk, link))
	require.NoError(t, At(link).Sub("cell").WriteFile("deep/file", nil))
	assert.FileExists(t, filepath.Join(disk, "cell", "deep", "file"))
	assert.ErrorIs(t, At(link).WriteNew("cell/deep/file", nil, 0o666), fs.ErrExist)
	assert.NoError(t, At(link).Sub("absent").Remove("file"))
}

func TestRemovingFoldersThatMayNotBeChanged(t *testing.T) {
	f := At(t.TempDir())
	require.NoError(t, f.WriteFile("cache/module/file", nil))
	require.NoError(t, f.Chmod("cache/module", 0o555))
	require.NoError(t, f.Chmod("cache", 0o500))
	require.NoError(t, f.RemoveAll("cache"))
	assert.NoDirExists(t, f.Path("cache"))
}
