package proc

import (
	"crypto/rand"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/say"
)

// Script is the text of a `run`, with what is needed to start it as GitHub would.
type Script struct {
	Text string
	// Shell is GitHub's `shell` key; empty is the platform's default.
	Shell string
	Dir   string
	// Container says that the job runs in one, where the default shell is sh.
	Container bool
	// Strict has PowerShell stop at a program that fails, as a POSIX shell does. A plain `run` does not, on GitHub.
	Strict bool
}

// Command writes the script into folder and returns the command that runs it.
func (s Script) Command(env Env, folder owned.Folder) (Command, error) {
	shell, err := s.shell(runtime.GOOS, env.Has)
	if err != nil {
		return Command{}, err
	}
	file := folder.Path("script-" + rand.Text()[:10] + shell.extension)
	err = folder.Write(file, []byte(shell.wrap(s, env)), 0o600)
	args := slices.Clone(shell.args)
	for i := range args {
		if strings.HasPrefix(args[i], dotSource) {
			file = strings.ReplaceAll(file, "'", "''")
		}
		args[i] = strings.ReplaceAll(args[i], "{0}", file)
	}
	return Command{Args: args, Dir: s.Dir, Env: env, script: true}, err
}

const dotSource = ". '{0}'"

type shell struct {
	args      []string
	extension string
}

// shell follows the rules of GitHub's runner, which a custom shell loses.
func (s Script) shell(goos string, installed func(program string) bool) (shell, error) {
	name := s.Shell
	if name == "" {
		switch {
		case goos == "windows" && installed("pwsh"):
			name = "pwsh"
		case goos == "windows":
			name = "powershell"
		case !s.Container && installed("bash"):
			name = "bash -e {0}"
		default:
			name = "sh"
		}
	}
	var args []string
	switch name {
	case "bash":
		args = []string{"bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "{0}"}
	case "sh":
		args = []string{"sh", "-e", "{0}"}
	case "python":
		args = []string{"python", "{0}"}
	case "pwsh", "powershell":
		args = []string{name, "-command", dotSource}
		if s.Strict {
			args[2] += "; if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }" // or any failure would be status 1
		}
	case "cmd":
		args = []string{"cmd", "/D", "/E:ON", "/V:OFF", "/S", "/C", `"CALL "{0}""`}
	default:
		if !strings.Contains(name, "{0}") {
			return shell{}, say.Errorf("shell %q needs {0} where the script's file goes", name)
		}
		args = argv.CustomShell.Split(name)
	}
	extensions := map[string]string{"bash": ".sh", "sh": ".sh", "python": ".py", "pwsh": ".ps1", "powershell": ".ps1", "cmd": ".cmd"}
	return shell{args, extensions[strings.TrimSuffix(filepath.Base(args[0]), ".exe")]}, nil
}

// defaultTraps make a trap of one signal run for the other too, and one of EXIT for both, which dash
// would leave out. They stand on the script's first line, so that its lines keep their numbers.
const defaultTraps = `trap 'trap : INT; kill -TERM $$; exit 130' INT; trap 'trap : TERM; kill -INT $$; exit 143' TERM; `

func (s shell) wrap(script Script, env Env) string {
	text := script.Text
	switch s.extension {
	case ".sh":
		if strings.Contains(text, "trap ") {
			return defaultTraps + text
		}
	case ".cmd":
		// On Windows, GitHub has changed the line ends already.
		return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace("@echo off\n" + text)
	case ".ps1":
		// The byte-order mark is how Windows PowerShell knows UTF-8.
		prologue := "\uFEFF$ErrorActionPreference = 'stop'"
		// With these, $SPECC_BUILD reads the same as in a POSIX shell.
		for _, name := range slices.Sorted(maps.Keys(env)) {
			if strings.HasPrefix(name, "SPECC_") {
				prologue += fmt.Sprintf("; ${%s} = ${env:%[1]s}", name)
			}
		}
		return prologue + "\n" + adaptToPowerShell(text, env, script.Strict) + "\nif ((Test-Path -LiteralPath variable:\\LASTEXITCODE)) { exit $LASTEXITCODE }\n"
	}
	return text
}
