package pipeline

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"example.com/specc/compiler"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// checkNames refuses the specs whose names cannot be those of their generated files.
func checkNames(workflows []*compiler.Workflow) (faults diag.List) {
	taken := map[string]string{}
	for _, w := range workflows {
		if !stamp.IsSpec(w.Spec.Path) {
			continue // it is only being linted
		}
		// Many file systems take two spellings for one name.
		name, file := strings.ToLower(w.Spec.Name), path.Base(w.Spec.Path)
		refuse := func(format string, args ...any) {
			faults.Errorf(start(w.Spec), "spec-name", format, args...).Hint = "rename the file; its `name` key sets what GitHub shows"
		}
		switch {
		case name == "specc-check":
			refuse("the name specc-check is that of specc's own workflow")
		case taken[name] != "":
			refuse("%s and %s would be two specs of one name", taken[name], file)
		case !utf8.ValidString(file) || strings.ContainsFunc(file, func(r rune) bool { return !unicode.IsPrint(r) }):
			refuse("the file's name holds a character that cannot be printed")
		case w.Plan != nil && strings.Trim(name, nameCharacters) != "":
			refuse("the name %q also names a binary and its cells, so it may hold only ASCII letters, digits and . _ -", w.Spec.Name)
		case w.Plan != nil && module.CheckFilePath(name) != nil:
			refuse("the name %q cannot be that of a binary on every system", w.Spec.Name)
		}
		taken[name] = file
	}
	return faults
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789._-"
