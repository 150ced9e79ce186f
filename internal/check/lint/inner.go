package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var shells = []string{"sh", "bash", "dash", "ash", "zsh"}

// inner is the script that a statement hands to another shell, after -c or as
// a here-document, whatever starts that shell: docker, ssh or a script of the project's.
func (s *script) inner(stmt *syntax.Stmt) *script {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	shell := slices.IndexFunc(call.Args, func(word *syntax.Word) bool {
		return slices.Contains(shells, programName(strings.Trim(strings.TrimPrefix(s.text(word), "--entrypoint="), `"'`)))
	})
	if shell < 0 || s.command(call).name == "echo" {
		return nil
	}
	d, takesText := &draft{from: s}, false
	for _, word := range call.Args[shell+1:] {
		text := s.text(word)
		if takesText && !strings.HasPrefix(text, "-") && text != "pipefail" {
			d.unquote(word)
			return d.script(innerShell)
		}
		takesText = takesText || strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") && strings.Contains(text, "c")
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Hdoc != nil {
			from, to := s.bounds(redirect.Hdoc)
			d.copy(from, from+strings.LastIndex(s.source[from:to], "\n")+1) // the word that ends it is no command
			return d.script(innerShell)
		}
	}
	return nil
}

// unquote adds a word without its quotes. Variables in it stay as they are written.
func (d *draft) unquote(word *syntax.Word) {
	for _, part := range word.Parts {
		from, to := d.from.bounds(part)
		switch part.(type) {
		case *syntax.SglQuoted:
			d.copy(from+1, to-1)
		case *syntax.DblQuoted:
			for i := from + 1; i < to-1; i++ {
				if d.from.source[i] == '\\' && strings.IndexByte("\"$`\\", d.from.source[i+1]) >= 0 {
					i++
				}
				d.copy(i, i+1)
			}
		default:
			d.copy(from, to)
		}
	}
}
