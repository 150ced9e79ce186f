//go:build unix

package container

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// engines is an environment whose PATH holds these scripts and nothing else.
func engines(t *testing.T, scripts map[string]string) proc.Env {
	folder := t.TempDir()
	for name, script := range scripts {
		worktest.Write(t, folder, map[string]string{name: "#!/bin/sh\n" + script})
	}
	return proc.Env{"PATH": folder}
}

func TestEngine(t *testing.T) {
	for _, c := range []struct {
		scripts         map[string]string
		program, reason string
	}{
		{nil, "", "neither docker nor podman is installed"},
		{map[string]string{"docker": "exit 1"}, "", "docker is installed, but `docker info` fails"},
		{map[string]string{"docker": "exit 1", "podman": ""}, "podman", ""},
		{map[string]string{"docker": "", "podman": ""}, "docker", ""},
	} {
		program, reason := Engine(t.Context(), engines(t, c.scripts))
		assert.Equal(t, []string{c.program, c.reason}, []string{program, reason})
	}
}

func inContainer(t *testing.T) (w workspace.Workspace, calls func() string) {
	w = worktest.New(t, plan.Cell{ID: "ci/test/gcc", Target: plan.Target{Container: &plan.Container{
		Image:   "debian:12",
		Options: []plan.Text{"--label", "a b", "${{ vars.OPTIONS }}"},
		Env:     []plan.Variable{{Name: "GREETING", Value: "hello there"}},
		Volumes: []plan.Text{"/data:/data"},
	}}}, nil)
	log := filepath.Join(t.TempDir(), "calls")
	w.Env = workspace.Freeze(engines(t, map[string]string{"docker": `IFS='|'; echo "$*" >> "$LOG"`}).With("LOG", log, "VALUE", "--ipc host"))
	w.Values = map[string]string{"vars.OPTIONS": "VALUE"}
	return w, func() string {
		text, err := os.ReadFile(log)
		require.NoError(t, err)
		return strings.NewReplacer(w.Root, "ROOT", name(w), "NAME").Replace(string(text))
	}
}

func TestRunThenRemoveAfterAnInterrupt(t *testing.T) {
	w, calls := inContainer(t)
	ctx, interrupt := context.WithCancel(t.Context())
	require.NoError(t, Command(w, "docker", "/bin/ci", []string{"run", "ci/test/gcc"}).Run(ctx))
	interrupt()
	require.NoError(t, Remove(ctx, w, "docker", nil))
	assert.Equal(t, "run|--rm|--init|--name|NAME|--workdir|ROOT|--volume|ROOT:ROOT|--volume|/bin/ci:/specc-runner:ro|"+
		"--env|SUDO_UID="+strconv.Itoa(os.Getuid())+"|--volume|/data:/data|--env|GREETING=hello there|--label|a b|--ipc|host|--entrypoint|/specc-runner|debian:12|run|ci/test/gcc\nrm|--force|NAME\n", calls())
}

func TestOnlyNewFilesGoBackToTheUser(t *testing.T) {
	w, _ := inContainer(t)
	if os.Chown(w.Build.Path(), os.Getuid()+1, -1) != nil {
		t.Skip("only root can make a file of another user")
	}
	before := ForeignFiles(w.Root)
	require.NoError(t, os.Chown(w.Out.Path(), os.Getuid()+1, -1))
	// This engine runs the script here, in place of a container.
	w.Env = workspace.Freeze(engines(t, map[string]string{"docker": `[ "$1" = rm ] || { shift 10; exec sh "$@"; }`}))
	worktest.Setenv(&w, "PATH", w.Env.Get("PATH")+":/usr/bin:/bin")
	require.NoError(t, Remove(t.Context(), w, "docker", before))
	assert.Equal(t, []string{w.Build.Path()}, ForeignFiles(w.Root))
}
