package debugger

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/lldb.py
var lldbScript string

// lldb is the path of an lldb.
type lldb string

func (l lldb) command(s Session, cell setup, program start, _ stub) (proc.Command, error) {
	script, err := writeScript(s.Workspace, "specc_lldb.py", lldbScript, cell)
	if slices.ContainsFunc(program.args, func(arg string) bool { return strings.Contains(arg, "\n") }) {
		return proc.Command{}, errors.New("lldb takes no argument with a line break, and this test has one; gdb does")
	}
	env, differing := divide(l.withModules(s.Env), program.env)
	var commands []string
	for _, name := range differing {
		if value, set := program.env[name]; set {
			commands = append(commands, "settings append target.env-vars "+lldbWord(name+"="+value))
		} else {
			commands = append(commands, "settings append target.unset-env-vars "+name)
		}
	}
	for _, move := range cell.Moves {
		commands = append(commands, "settings append target.source-map "+lldbWord(move[0])+" "+lldbWord(move[1]))
	}
	for _, function := range cell.Stops {
		commands = append(commands, "breakpoint set --skip-prologue false --name "+lldbWord(function))
	}
	commands = append(commands, "settings set target.input-path "+lldbWord(program.input), "process launch")
	// These come last, since an lldb without Python ends its list at them. So does a crash.
	selecting := []string{"command script import " + lldbWord(script), "mine"}
	args := []string{string(l), "--source-quietly"}
	for _, command := range selecting {
		commands, args = append(commands, command), append(args, "--one-line-on-crash", command)
	}
	for _, command := range commands {
		args = append(args, "--one-line", command)
	}
	return proc.Command{Args: append(append(args, "--", program.file()), program.args...), Env: env}, err
}

// withModules leads lldb to its own Python module, which Debian's looks for in the wrong place.
func (l lldb) withModules(env proc.Env) proc.Env {
	program, _ := filepath.EvalSymlinks(string(l)) // it has just been found
	modules, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "..", "lib", "python3*", "dist-packages", "lldb"))
	env = env.With()
	for _, module := range modules {
		env.Prepend("PYTHONPATH", filepath.Dir(module))
	}
	return env
}

func (lldb) asks(context.Context, workspace.Workspace) bool { return false }

func lldbWord(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(text) + `"`
}
