// Package reuse reads how a repository states its licences, if it follows the
// REUSE specification (https://reuse.software).
package reuse

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/model/licence"
)

// Places in a repository, and the ending of a file that holds the tags of another.
const (
	TextDir  = "LICENSES"
	Sidecar  = ".license"
	dep5Path = ".reuse/dep5"
	tomlName = "REUSE.toml"
)

// `reuse lint` looks no further than this for a file's tags.
const headerSize = 4096

// IsFollowed reports whether a repository follows REUSE. A LICENSES folder is no proof: many
// hold only the texts of bundled code. So the project's own files must carry tags too.
func IsFollowed(repo fs.FS) bool {
	if isFile(repo, dep5Path) || isFile(repo, tomlName) {
		return true
	}
	entries, _ := fs.ReadDir(repo, TextDir) // none is an answer
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, strings.TrimSuffix(entry.Name(), path.Ext(entry.Name())))
		}
	}
	if names == nil {
		return false
	}
	used := identifiersNearTop(repo)
	return used != nil && slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(used, name) || plainlyAnID().MatchString(name)
	})
}

var plainlyAnID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(LicenseRef-.+|BSD-\d-Clause.*|(A?GPL|LGPL|Apache|MPL|CC[-A-Z0]*)-\d\.\d.*)$`)
})

// identifiersNearTop lists the licences in the tags of the files nearest to the root, specc's own aside.
// Without a file that speaks for others, REUSE has every file tagged, so a sample is enough.
func identifiersNearTop(repo fs.FS) (used []string) {
	left := 100
	for folders := []string{"."}; len(folders) > 0 && left > 0; folders = folders[1:] {
		entries, _ := fs.ReadDir(repo, folders[0]) // what cannot be read shows nothing
		for _, entry := range entries {
			switch file := path.Join(folders[0], entry.Name()); {
			case file == ".git" || file == TextDir:
			case entry.IsDir():
				folders = append(folders, file)
			case entry.Type().IsRegular() && left > 0:
				left--
				head := read(repo, file, headerSize)
				if _, rest, tagged := strings.Cut(head, licence.IDTag); tagged && !strings.Contains(head, licence.Holder) {
					expression, _, _ := strings.Cut(rest, "\n")
					used = append(used, strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(" \t\r()*/", r) })...)
				}
			}
		}
	}
	return used
}

// HasText reports whether a licence's text is there, in any folder and with any extension. A second one is an error to REUSE.
func HasText(repo fs.FS, id string) (found bool) {
	_ = fs.WalkDir(repo, TextDir, func(file string, entry fs.DirEntry, err error) error {
		if name := path.Base(file); err == nil && !entry.IsDir() && path.Ext(name) != Sidecar {
			found = found || strings.TrimSuffix(name, path.Ext(name)) == id
		}
		return nil
	})
	return found
}

func isFile(repo fs.FS, file string) bool {
	info, err := fs.Stat(repo, file)
	return err == nil && info.Mode().IsRegular()
}

// read gives the start of a file, or nothing if it is none or cannot be read.
func read(repo fs.FS, name string, limit int64) string {
	if !isFile(repo, name) { // opening a pipe would wait for ever
		return ""
	}
	file, err := repo.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(content)
}
