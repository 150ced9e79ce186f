package bundle

import (
	"bytes"
	"go/scanner"
	"go/token"
	"path"

	"example.com/specc/runner/stamp"
)

// WithoutComments takes a quarter off a module's archive. Directives and
// licence tags stay, and so does the number of every line.
func WithoutComments(module stamp.Files) stamp.Files {
	bare := stamp.Files{}
	for name, content := range module {
		if bare[name] = content; path.Ext(name) == ".go" {
			bare[name] = withoutComments(content)
		}
	}
	return bare
}

func withoutComments(source []byte) []byte {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var tokens scanner.Scanner
	tokens.Init(file, source, nil, scanner.ScanComments)
	bare, copied := make([]byte, 0, len(source)), 0
	for {
		position, kind, text := tokens.Scan()
		if kind == token.EOF {
			return append(bare, source[copied:]...)
		}
		// A directive has no blank after its slashes.
		if start := file.Offset(position); kind == token.COMMENT && bytes.HasPrefix(source[start:], []byte("// ")) && !bytes.HasPrefix(source[start+3:], []byte("SPDX-")) {
			bare, copied = append(bare, bytes.TrimRight(source[copied:start], " \t")...), start+len(text)
		}
	}
}
