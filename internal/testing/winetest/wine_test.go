// Package winetest runs the runner's Windows build under Wine. All its tests share one prefix and one build.
package winetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/bundle"
	"example.com/specc/runner"
)

// top holds the prefix and the runner.
var top string

// TestMain stops Wine after the tests, and removes its prefix.
func TestMain(m *testing.M) {
	var err error
	if top, err = os.MkdirTemp("", "winetest-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(top)
	defer func() { _, _ = inPrefix("wineserver", "-k").Run(), inPrefix("wineserver", "-w").Run() }() // no test may have started it
	m.Run()
}

func inPrefix(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + top, "LANG=C.UTF-8", "WINEPREFIX=" + filepath.Join(top, "prefix"), "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree=;mshtml=;winemenubuilder.exe=", // or Wine asks for downloads
	}
	return cmd
}

var start = sync.OnceValue(func() error {
	built := make(chan error, 1)
	go func() {
		program, err := bundle.Build(context.Background(), bundle.Source(bundle.Runner), bundle.Runner, "windows", "amd64")
		built <- errors.Join(err, os.WriteFile(runnerPath(), program, 0o755))
	}()
	prefix := filepath.Join(top, "prefix")
	// The server and Wine's services stay, so they must get no pipe to hold on to. It ends by itself if the tests are killed.
	err := errors.Join(os.Mkdir(prefix, 0o755), inPrefix("wineserver", "-p300").Run(), inPrefix("wine", "wineboot", "--init").Run())
	if err == nil {
		err = addLackingDLL(prefix)
	}
	return errors.Join(err, <-built)
})

// addLackingDLL gives Wine 8 what Go needs, from the source that the target wine-x64 uses.
func addLackingDLL(prefix string) error {
	source, err := runner.Source.ReadFile("internal/instrument/emulator/assets/bcryptprimitives.c.in")
	if err != nil {
		return err
	}
	return compile(string(source), filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"), "-shared", "-Wl,--image-base=0x1a0000000,--disable-dynamicbase")
}

func runnerPath() string { return filepath.Join(top, "specc-step.exe") }

// Runner is the path of the runner's Windows build. The first call makes it, and the prefix.
func Runner(t testing.TB) string {
	t.Helper()
	require.NoError(t, start(), "scripts/install-test-tools installs Wine and MinGW")
	return runnerPath()
}

// Command prepares a Windows program. Of the NAME=VALUE pairs, WINEPATH goes in front of its PATH.
func Command(t testing.TB, variables []string, program string, args ...string) *exec.Cmd {
	t.Helper()
	Runner(t)
	cmd := inPrefix("wine", append([]string{program}, args...)...)
	cmd.Env = append(cmd.Env, variables...)
	return cmd
}

// compile builds a Windows program or library from C, with MinGW.
func compile(source, output string, flags ...string) error {
	cc := exec.Command("x86_64-w64-mingw32-gcc", append([]string{"-xc", "-", "-o", output}, flags...)...)
	cc.Stdin = strings.NewReader(source)
	if said, err := cc.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cc, err, said)
	}
	return nil
}

// Path is an absolute path as Windows programs name it.
func Path(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// HostPath is the reverse of Path.
func HostPath(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(path, "Z:"), `\`, "/")
}
