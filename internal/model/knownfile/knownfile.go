// Package knownfile is the format of .github/specc-known.yaml: its schema, its
// entries, and the source files that a finding can name.
package knownfile

import (
	_ "embed"
	"path"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// Schema is the file's JSON Schema, which `go generate ./schemas` writes.
//
//go:embed known.schema.json
var Schema string

// Entries lists the findings of a parsed file.
func Entries(root *tree.Node) (known []plan.Known) {
	for _, entry := range root.Get("findings").Each() {
		known = append(known, plan.Known{Tool: entry.Get("tool").Str(), Kind: entry.Get("kind").Str(), File: entry.Get("file").Str(), Function: entry.Get("function").Str()})
	}
	return known
}

var lineSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+?)(?:: ?\d+(?:[:-]\d+)?:?|\(\d+(?:,\d+)?\)|#L\d+|:[^/\\.]*)$`)
})

// windowsFolder is a backslash that escapes nothing in a glob.
var windowsFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\w`) })

// CheckSourceFile refuses a value that is meant for a finding's file, and can be none's.
func CheckSourceFile(faults *diag.List, file *tree.Node) *diag.Diagnostic {
	text, hint := file.Str(), ""
	switch withLine := lineSuffix().FindStringSubmatch(text); {
	case withLine != nil:
		hint = "write " + withLine[1] + " alone; `function` says where in the file"
	case strings.HasPrefix(text, "/"), strings.HasPrefix(path.Clean(text)+"/", "../"), len(text) > 2 && text[1] == ':' && strings.ContainsAny(text[2:3], `/\`):
		hint = "a finding's file is in the repository, and its path starts at the root"
	case windowsFolder().MatchString(text):
		hint = "write paths with forward slashes, on Windows too"
	default:
		return nil
	}
	fault := faults.Errorf(file.Pos, "bad-file", "no finding can be in the file %q", text)
	fault.Hint = hint
	return fault
}
