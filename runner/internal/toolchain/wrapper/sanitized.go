package wrapper

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
)

// unfortified stands in front of the header in which the C library reads the macro. Unlike
// -U, that also covers a config.h and a compiler's own default, and the project still sees its macro.
const unfortified = `#pragma push_macro("_FORTIFY_SOURCE")
#undef _FORTIFY_SOURCE
#include_next <features.h>
#pragma pop_macro("_FORTIFY_SOURCE")
`

// addSanitizerSettings gives the shims what they need beside a sanitizer's flags.
func (in installer) addSanitizerSettings() error {
	w, ours := in.w, Sanitizers(in.Flags)
	if facts.AnySanitizer(w.Cell.Sanitize.Has, facts.Sanitizer.Compiled) {
		in.Skip = w.Words(w.Cell.Sanitize.Skip)
	}
	isOurs := func(name string) bool { return slices.Contains(ours, name) }
	if runtime.GOOS != "linux" || !facts.AnySanitizer(isOurs, facts.Runtime.Is) {
		return nil
	}
	if facts.AnySanitizer(isOurs, func(s facts.Sanitizer) bool { return s.Unfortified }) {
		folder := w.Keep.Sub("unfortified")
		in.Unfortified = folder.Path()
		// Every object depends on it, so it keeps its date.
		if !disk.Exists(folder.Path("features.h")) {
			if err := folder.WriteFile("features.h", []byte(unfortified)); err != nil {
				return err
			}
		}
	}
	const state = "wrapper-cxx"
	if found, err := w.Load(state, &in.HasCXX); found || err != nil {
		return err
	}
	in.HasCXX = hasCXX(w.Root)
	return w.Save(state, in.HasCXX)
}

func hasCXX(root string) (found bool) {
	// What cannot be read cannot be compiled.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case IsCXX(path):
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}
