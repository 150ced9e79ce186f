// Package diagtest compares diagnostics with the marks in the files that caused them.
//
// A line that ends in `#! CODE: TEXT` expects a diagnostic of that code there,
// whose message or hint holds TEXT. A line can have several marks, and a line
// without one must get no diagnostic.
package diagtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
)

const mark = " #! "

// Run makes a subtest of each file that matches a pattern. A .txtar file is a
// repository, and any other is the one spec of a repository.
func Run(t *testing.T, pattern string, check func(files map[string][]byte) diag.List) {
	names, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(name)
			require.NoError(t, err)
			files := map[string][]byte{".github/specs/ci.yaml": data}
			if filepath.Ext(name) == ".txtar" {
				clear(files)
				for _, file := range txtar.Parse(data).Files {
					files[file.Name] = file.Data
				}
			}
			compare(t, files, check)
		})
	}
}

type expectation struct {
	file       string
	line       int
	code, text string
}

func compare(t *testing.T, marked map[string][]byte, check func(map[string][]byte) diag.List) {
	var expected []expectation
	files := map[string][]byte{}
	for file, data := range marked {
		lines := strings.Split(string(data), "\n")
		for i, line := range lines {
			parts := strings.Split(line, mark)
			lines[i] = strings.TrimRight(parts[0], " ")
			for _, part := range parts[1:] {
				code, text, _ := strings.Cut(strings.TrimSpace(part), ": ")
				expected = append(expected, expectation{file, i + 1, code, text})
			}
		}
		files[file] = []byte(strings.Join(lines, "\n"))
	}
	for _, d := range check(files).Sorted() {
		said := string(d.Severity) + ": " + d.Message + "; " + d.Hint
		for _, note := range d.Notes {
			said += "; " + note.Pos.String()
		}
		i := slices.IndexFunc(expected, func(e expectation) bool {
			return e.file == d.Pos.File && e.line == d.Pos.Line && e.code == d.Code && strings.Contains(said, e.text)
		})
		if i < 0 {
			t.Errorf("not expected: %s: %s [%s]", d.Pos, said, d.Code)
		} else {
			expected = slices.Delete(expected, i, i+1)
		}
	}
	assert.Empty(t, expected, "not reported")
}
