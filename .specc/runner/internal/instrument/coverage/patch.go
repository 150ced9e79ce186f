package coverage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// changedLines lists the lines of files that the base does not have. A file
// that was moved has only its edits.
//
// The two checkouts share no history, so git compares copies of the files that
// differ. A copy is named by its index, which spares reading quoted names.
func changedLines(ctx context.Context, w workspace.Workspace, base string, files []string) (map[string][]int, error) {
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

	changed, file := map[string][]int{}, ""
	diff := w.Command("git", "diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--find-renames", "-l0",
		"--unified=0", "--inter-hunk-context=0", "--diff-algorithm=histogram", "--ignore-cr-at-eol", "old", "new")
	// Outside any repository, git does not care whose the checkout is.
	diff.Dir, diff.Env = dir.Path(), w.Env.With("GIT_CEILING_DIRECTORIES", w.Scratch.Path())
	diff.Stdout = proc.NewLines(func(line []byte) {
		if bytes.HasPrefix(line, []byte("diff --git ")) {
			index, _ := strconv.Atoi(string(line[bytes.LastIndexByte(line, '/')+1:]))
			file = files[index]
		} else if bytes.HasPrefix(line, []byte("@@ ")) {
			changed[file] = append(changed[file], hunkLines(string(line))...)
		}
	})
	err = diff.Run(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && exit.Code == 1 { // they differ
		err = nil
	}
	return changed, err
}

// hunkLines lists the new lines of a header such as "@@ -3,0 +4,2 @@".
func hunkLines(header string) (lines []int) {
	start, length, _ := strings.Cut(strings.Fields(header)[2], ",")
	first, _ := strconv.Atoi(start)
	count, _ := strconv.Atoi(cmp.Or(length, "1"))
	for i := range count {
		lines = append(lines, first+i)
	}
	return lines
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
