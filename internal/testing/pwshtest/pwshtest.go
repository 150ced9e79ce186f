// Package pwshtest gives tests the real PowerShell 7.
package pwshtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var folder = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	program, err := exec.Command(filepath.Join(filepath.Dir(string(module)), "scripts", "powershell")).Output()
	return filepath.Dir(strings.TrimSpace(string(program))), err
})

// Environ is variables with which `pwsh` starts, asks nothing of the network, and reads no profile.
func Environ(t testing.TB) []string {
	t.Helper()
	bin, err := folder()
	require.NoError(t, err, "scripts/install-test-tools installs PowerShell")
	return []string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TERM=dumb", "NO_COLOR=1",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	}
}

// Command runs a script as GitHub runs a step with `shell: pwsh`.
func Command(t testing.TB, script string, variables ...string) *exec.Cmd {
	t.Helper()
	file := filepath.Join(t.TempDir(), "step.ps1")
	text := "$ErrorActionPreference = 'stop'\n" + script + "\nif ((Test-Path -LiteralPath variable:\\LASTEXITCODE)) { exit $LASTEXITCODE }\n"
	require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	cmd := exec.CommandContext(t.Context(), "env", "pwsh", "-command", ". '"+file+"'")
	cmd.Env = append(Environ(t), variables...)
	return cmd
}
