package worktree

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"example.com/specc/runner/internal/workspace"
)

// tooMuchToTry is more than a project, such as a home folder.
var tooMuchToTry = allowance{300_000, 4 << 30}

// CopyOnce fills w.Build with a copy of the checkout that no later run will bring up to date.
func CopyOnce(ctx context.Context, w workspace.Workspace) error {
	l := List(ctx, w, w.Root)
	l.dropBuildFolders()
	left := tooMuchToTry
	for _, file := range l.Files {
		if left.files, left.bytes = left.files-1, left.bytes-file.Size; left.files < 0 || left.bytes < 0 {
			return fmt.Errorf("%s holds more than %d files or %d GB", w.Root, tooMuchToTry.files, tooMuchToTry.bytes>>30)
		}
	}
	l.AddRest(ctx)
	l.FollowLinks(time.Now())
	l.Examine(Record{})
	_, err := l.Copy(ctx, Record{})
	return err
}

// dropBuildFolders leaves out what CMake, Meson and cargo have built, where no git ignores it.
func (l *Listing) dropBuildFolders() {
	for name := range l.Files {
		folder, _ := path.Split(name)
		_, isSource := l.Files[folder+"CMakeLists.txt"]
		_, isCMake := l.Files[folder+"CMakeFiles/cmake.check_cache"]
		if base := path.Base(name); base == "coredata.dat" && path.Base(folder) == "meson-private" {
			folder = strings.TrimSuffix(folder, "meson-private/")
		} else if base != ".rustc_info.json" && (base != "CMakeCache.txt" || !isCMake || isSource) {
			continue
		}
		if folder != "" {
			maps.DeleteFunc(l.Files, func(other string, _ File) bool { return strings.HasPrefix(other+"/", folder) })
		}
	}
}
