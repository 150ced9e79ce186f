package debugger

import (
	"context"
	_ "embed"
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
	env, differing := divide(s.Env, program.env)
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
	commands = append(commands, "settings set target.input-path "+lldbWord(program.input), "command script import "+lldbWord(script), "process launch", "mine")
	args := []string{string(l), "--source-quietly"}
	for _, command := range commands {
		args = append(args, "--one-line", command)
	}
	return proc.Command{Args: append(append(args, "--", program.file()), program.args...), Env: env}, err
}

func (lldb) asks(context.Context, workspace.Workspace) bool { return false }

func lldbWord(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(text) + `"`
}
