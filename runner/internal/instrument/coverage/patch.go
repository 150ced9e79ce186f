package coverage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// edit is how a file differs from the base's.
type edit struct {
	// From is its path in the base. It is empty for a new file.
	From  string `json:"from,omitempty"`
	Hunks []hunk `json:"hunks,omitempty"`
}

// hunk puts the lines from Line on in the place of some of the base's.
type hunk struct {
	Line    int `json:"line"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// lines lists those that the base does not have.
func (e edit) lines() (lines []int) {
	for _, h := range e.Hunks {
		for i := range h.Added {
			lines = append(lines, h.Line+i)
		}
	}
	return lines
}

// origin is a line's number in the base, and 0 for one that is new or changed.
func (e edit) origin(line int) int {
	moved := 0
	for _, h := range e.Hunks {
		if line < h.Line {
			break
		} else if line < h.Line+h.Added {
			return 0
		}
		moved += h.Added - h.Removed
	}
	return line - moved
}

// editsOf has the files that differ from the base. One that was moved has only its edits.
//
// The two checkouts share no history, so git compares copies of the files that
// differ. A copy is named by its index, which spares reading quoted names.
func editsOf(ctx context.Context, w workspace.Workspace, base string, files []string) (map[string]edit, error) {
	if err := host.Ensure(ctx, w, "git"); err != nil {
		return nil, err
	}
	dir, err := w.Scratch.Unique("patch-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Discard() }()
	files = slices.Concat(files, removedFiles(base, w.Root, files))
	if err := stage(dir, base, w.Root, files); err != nil {
		return nil, err
	}

	edits, file := map[string]edit{}, ""
	named := func(copied string) string {
		index, _ := strconv.Atoi(path.Base(copied))
		return files[index]
	}
	diff := w.Command("git", "diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--find-renames", "-l0",
		"--unified=0", "--inter-hunk-context=0", "--diff-algorithm=histogram", "--ignore-cr-at-eol", "old", "new")
	// Outside any repository, git does not care whose the checkout is.
	diff.Dir, diff.Env = dir.Path(), w.Env.With("GIT_CEILING_DIRECTORIES", w.Scratch.Path())
	diff.Stdout = proc.NewLines(func(line []byte) {
		if bytes.HasPrefix(line, []byte("diff --git ")) {
			words := strings.Fields(string(line))
			if file = named(words[3]); strings.Contains(words[2], "old/") {
				edits[file] = edit{From: filepath.ToSlash(named(words[2]))}
			}
		} else if bytes.HasPrefix(line, []byte("@@ ")) {
			edits[file] = edit{edits[file].From, append(edits[file].Hunks, parseHunk(string(line)))}
		}
	})
	err = diff.Run(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && exit.Code == 1 { // they differ
		err = nil
	}
	return edits, err
}

// parseHunk reads a header such as "@@ -3,0 +4,2 @@".
func parseHunk(header string) (h hunk) {
	side := func(word int) (first, count int) {
		start, length, _ := strings.Cut(strings.Fields(header)[word], ",")
		first, _ = strconv.Atoi(start)
		count, _ = strconv.Atoi(cmp.Or(length, "1"))
		return first, count
	}
	_, h.Removed = side(1)
	// With nothing added, git names the line before.
	if h.Line, h.Added = side(2); h.Added == 0 {
		h.Line++
	}
	return h
}

// removedFiles lists the files of the base that the new ones among files may have come from.
func removedFiles(base, root string, files []string) (removed []string) {
	extensions := map[string]bool{}
	for _, file := range files {
		if !disk.Exists(base, file) {
			extensions[filepath.Ext(file)] = true
		}
	}
	if len(extensions) == 0 {
		return nil
	}
	for _, path := range filesIn(base, func(entry fs.DirEntry) bool { return extensions[filepath.Ext(entry.Name())] }) {
		if file, _ := filepath.Rel(base, path); !disk.Exists(root, file) {
			removed = append(removed, file)
		}
	}
	return removed
}

// stage copies the files that differ to dir/old and dir/new.
func stage(dir owned.Folder, base, root string, files []string) error {
	err := errors.Join(dir.Sub("old").Make(), dir.Sub("new").Make())
	for index, file := range files {
		// A file that cannot be read is one that its side lacks.
		before, _ := os.ReadFile(filepath.Join(base, file))
		after, _ := os.ReadFile(filepath.Join(root, file))
		for side, content := range map[string][]byte{"old": before, "new": after} {
			if content != nil && !bytes.Equal(before, after) {
				err = errors.Join(err, dir.Sub(side).WriteFile(strconv.Itoa(index), content))
			}
		}
	}
	return err
}
