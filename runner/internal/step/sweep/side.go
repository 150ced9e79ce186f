package sweep

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/checkout/baseline"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Side is a built checkout, with the step's script as it runs there.
type Side struct {
	Workspace workspace.Workspace
	Script    proc.Script
	// Commit is that of a baseline, and Tag the tag by which it was chosen, if it was.
	Commit, Tag string
	// Proof follows what both sides write and use, where a step checks that.
	Proof *baseline.Proof
}

// Sides returns a step's own side, and its baseline's, which is nil when it has none.
func Sides(ctx context.Context, call step.Call) (head Side, base *Side, err error) {
	there, err := call.Baseline(ctx)
	if there != nil {
		base = &Side{Workspace: there.Workspace, Script: there.Script, Commit: there.Commit, Tag: there.Tag}
	}
	return Side{Workspace: call.Workspace, Script: call.Script}, base, err
}

// Env holds the script's variables at a point.
func (s Side) Env(point Point) proc.Env {
	env := s.Workspace.Env.Copy()
	for _, value := range point {
		env[plan.SweepVariable(value.Axis)] = s.Workspace.Expand(value.text)
	}
	return env
}

// Shell returns the command that runs the script at a point.
func (s Side) Shell(point Point) (proc.Command, error) {
	w := s.Workspace
	s.Script.Strict = true
	command, err := s.Script.Command(s.Env(point), w.Scratch)
	command.Args = slices.Concat(w.Extras().Prefix, command.Args)
	return command, err
}

// Command is Shell, but a script that does nothing except start one program
// becomes that program, so that no shell is in what gets measured.
func (s Side) Command(ctx context.Context, point Point) (command proc.Command, direct bool, err error) {
	if line, ok := s.plainCommand(); ok {
		// The shell itself expands the words, once, so they are what it would have passed.
		printer := s
		printer.Script.Text = `printf '%s\0' ` + line
		if command, err = printer.Shell(point); err != nil {
			return command, false, err
		}
		var words bytes.Buffer
		expand := command
		expand.Stdout = &words
		failure := expand.Run(ctx)
		command.Args = strings.Split(strings.TrimSuffix(words.String(), "\x00"), "\x00")
		if failure == nil && startsWithoutShell(ctx, command) {
			return command, true, nil
		}
	}
	command, err = s.Shell(point)
	return command, false, err
}

// plainWords matches words, quotes and variables: no operator, glob or substitution.
var plainWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\w \t"'./:=,+@%-]|\$[A-Za-z_]|\$\{\w+\})+$`)
})

func (s Side) plainCommand() (line string, ok bool) {
	line = strings.TrimSpace(strings.ReplaceAll(s.Script.Text, "\\\n", ""))
	return line, runtime.GOOS != "windows" && len(s.Workspace.Extras().Prefix) == 0 &&
		slices.Contains([]string{"", "bash", "sh"}, s.Script.Shell) &&
		plainWords().MatchString(line) && !strings.Contains(line, "RANDOM")
}

// startsWithoutShell is false for an assignment, for a word that only the
// shell knows, and for a script that has no #! line.
func startsWithoutShell(ctx context.Context, command proc.Command) bool {
	cmd, err := command.Cmd(ctx)
	if err != nil {
		return false
	}
	file, err := os.Open(cmd.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16)) // what cannot be read is left to the shell
	return bytes.HasPrefix(start, []byte("#!")) || bytes.ContainsRune(start, 0)
}

// Program names what the script runs, for a step that has no name: the first
// of the build's products that it mentions, or else its first real command.
func (s Side) Program() string {
	housekeeping := strings.Fields(". [ cd do echo export for if mkdir rm set source test ulimit while")
	var products, commands []string
	for command := range strings.Lines(strings.NewReplacer(`"`, "", "'", "", ";", "\n", "&&", "\n").Replace(s.Script.Text)) {
		words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.Contains(word, "=") })
		if len(words) == 0 || strings.HasPrefix(words[0], "#") || slices.Contains(housekeeping, words[0]) {
			continue
		}
		commands = append(commands, words[0])
		for _, word := range words {
			if strings.HasPrefix(word, "$SPECC_BUILD/") || strings.HasPrefix(word, "${SPECC_BUILD}/") {
				products = append(products, word)
			}
		}
	}
	for _, word := range append(products, commands...) {
		if name := path.Base(filepath.ToSlash(word)); !strings.Contains(name, "$") {
			return name
		}
	}
	return "run"
}
