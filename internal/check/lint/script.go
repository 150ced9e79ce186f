package lint

import (
	"iter"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// script is a run step. It is parsed only once a rule has a reason to look.
type script struct {
	step, node *tree.Node
	shell      string
	file       *syntax.File
}

// parsed is the script's syntax, which is empty when a shell could not read it.
// Simple lines of pwsh and cmd read well enough to find their commands.
func (s *script) parsed() *syntax.File {
	if s.file != nil {
		return s.file
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(maskExpressions(s.node.Text)), "")
	if err != nil || strings.HasPrefix(s.shell, "python") || strings.Contains(s.node.Text, "`\n") || strings.Contains(s.node.Text, "^\n") {
		file = &syntax.File{}
	}
	s.file = file
	return file
}

// maskExpressions puts a word of the same length in the place of each ${{ }}, so that offsets hold.
func maskExpressions(text string) string {
	var masked strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${{")
		source, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return masked.String() + text
		}
		masked.WriteString(before + strings.Repeat("_", len("${{")+len(source)+len("}}")))
		text = after
	}
}

// nodesOf yields the nodes of one type under root.
func nodesOf[T syntax.Node](root syntax.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		syntax.Walk(root, func(node syntax.Node) bool {
			if wanted, ok := node.(T); ok && more {
				more = yield(wanted)
			}
			return more
		})
	}
}

// search yields the nodes of one type in those of a job's scripts that hold one of the words.
func search[T syntax.Node](j *auditedJob, words ...string) iter.Seq2[*script, T] {
	return func(yield func(*script, T) bool) {
		for _, s := range j.scripts {
			if s.node.Search(words...) == nil {
				continue
			}
			for node := range nodesOf[T](s.parsed()) {
				if !yield(s, node) {
					return
				}
			}
		}
	}
}

// text is a node as it was written, expressions included.
func (s *script) text(node syntax.Node) string {
	from, to := s.bounds(node)
	return s.node.Text[from:to]
}

func (s *script) at(node syntax.Node) diag.Pos { return s.node.At(s.bounds(node)) }

func (s *script) bounds(node syntax.Node) (from, to int) {
	to = min(int(node.End().Offset()), len(s.node.Text))
	return min(int(node.Pos().Offset()), to), to
}

// command is a simple command, less the programs that only start it.
type command struct {
	name string // without its folder
	word *syntax.Word
	args []string
}

var launchers = []string{"sudo", "env", "time", "timeout", "nice", "exec", "command", "xvfb-run", "stdbuf"}

func (s *script) command(node syntax.Command) command {
	call, ok := node.(*syntax.CallExpr)
	if !ok {
		return command{}
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = strings.Trim(s.text(word), `"'`)
	}
	for i, word := range words {
		launcherArgument := i > 0 && (strings.IndexAny(word, "-0123456789") == 0 || strings.Contains(word, "="))
		if !slices.Contains(launchers, word) && !launcherArgument {
			return command{name: strings.TrimSuffix(path.Base(word), ".exe"), word: call.Args[i], args: words[i+1:]}
		}
	}
	return command{}
}

// has reports whether an argument is one of the words, alone or before an =.
func (c command) has(words ...string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(words, name)
	})
}

// asksOnly reports whether a command only prints something about itself.
func (c command) asksOnly() bool {
	return c.has("--version", "--help", "-h", "-N", "--show-only", "--print-labels", "--list", "--no-run")
}

// runsTests reports whether a command runs a test suite.
func (c command) runsTests() bool {
	switch c.name {
	case "ctest":
		return !c.asksOnly()
	case "make", "gmake", "ninja":
		return c.has("test", "tests", "runtests", "check", "distcheck")
	case "meson", "cargo", "go", "bazel", "cmake":
		return c.has("test", "nextest") && !c.asksOnly()
	}
	return false
}

// last is the command whose status a list of && ends with.
func last(stmt *syntax.Stmt) syntax.Command {
	if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt {
		return last(list.Y)
	}
	return stmt.Cmd
}
