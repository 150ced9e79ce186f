package lint

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is a simple command, less the programs that only start it.
type command struct {
	name string // without its folder
	args []string
	// before is the words that start it, and word is its own.
	before []string
	word   *syntax.Word
}

var launchers = []string{"sudo", "env", "time", "timeout", "nice", "exec", "command", "xvfb-run", "stdbuf", "xargs"}

func (s *script) command(node syntax.Command) command {
	call, ok := node.(*syntax.CallExpr)
	if !ok {
		return command{}
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = strings.Trim(s.text(word), `"'`)
	}
	c := commandIn(words)
	if c.name != "" {
		c.word = call.Args[len(c.before)]
	}
	return c
}

func commandIn(words []string) command {
	for i := 0; i < len(words); i++ {
		word := words[i]
		launcherArgument := i > 0 && (strings.IndexAny(word, "-0123456789") == 0 || strings.Contains(word, "="))
		if _, length := containerIn(words[i:]); length > 0 && i+length < len(words) {
			i += length - 1
		} else if !slices.Contains(launchers, word) && !launcherArgument {
			return command{name: programName(word), args: words[i+1:], before: words[:i]}
		}
	}
	return command{}
}

func programName(word string) string { return strings.TrimSuffix(path.Base(word), ".exe") }

// containerSwitches are the options of `docker run` and `docker exec` that take no value.
var containerSwitches = []string{"--rm", "--privileged", "--init", "--interactive", "--tty", "--detach", "--read-only", "--quiet"}

// containerIn reads `docker run OPTIONS IMAGE` at the start of the words. Length is 0 for anything else.
func containerIn(words []string) (options [][2]string, length int) {
	if len(words) < 3 || words[0] != "docker" && words[0] != "podman" || words[1] != "run" && words[1] != "exec" {
		return nil, 0
	}
	for i := 2; i < len(words); i++ {
		switch name, value, joined := strings.Cut(words[i], "="); {
		case !strings.HasPrefix(name, "-"):
			return options, i + 1
		case joined:
			options = append(options, [2]string{name, value})
		case !slices.Contains(containerSwitches, name) && strings.Trim(name, "-itdq") != "" && i+1 < len(words):
			i++
			options = append(options, [2]string{name, words[i]})
		}
	}
	return nil, 0
}

// has reports whether an argument is one of the words, alone or before an =.
func (c command) has(words ...string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(words, name)
	})
}

// option is the value of the last such option, given after an = or as the next word.
func (c command) option(names ...string) (value string, given bool) {
	for i, arg := range c.args {
		if name, rest, joined := strings.Cut(arg, "="); slices.Contains(names, name) && joined {
			value, given = rest, true
		} else if slices.Contains(names, name) && i+1 < len(c.args) {
			value, given = c.args[i+1], true
		}
	}
	return value, given
}

// asksOnly reports whether a command only prints something about itself.
func (c command) asksOnly() bool {
	return c.has("--version", "--help", "-h", "-N", "--show-only", "--print-labels", "--list", "--list-presets", "--no-run")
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

// attempts tells a command that does something from a mere comparison.
func (s *script) attempts(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return false
	}
	name := s.command(stmt.Cmd).name
	return !stmt.Negated && name != "[" && name != "test"
}
