//go:build linux

package host

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

const paranoid = "proc/sys/kernel/perf_event_paranoid"

func withKernel(t *testing.T, value plan.Text) fake {
	f := newFake(t, "linux", plan.Cell{ID: "ci/first", Sysctl: []plan.Variable{{Name: "kernel.perf_event_paranoid", Value: value}}})
	f.file(paranoid, "4\n")
	return f
}

// neighbour is another cell on the same machine.
func (f fake) neighbour(cell plan.Cell) fake {
	other := *f.machine
	w := worktest.New(f.t, cell, nil)
	w.Env = workspace.Freeze(f.Env)
	other.Draft = w.Draft()
	return fake{&other, f.t}.inCI()
}

func TestASettingThatWasChangedSinceStays(t *testing.T) {
	f := withKernel(t, "1").inCI()
	require.NoError(t, f.prepare(t.Context()))
	f.file(paranoid, "2")
	require.NoError(t, f.cleanup(t.Context()))
	assert.Equal(t, "2", f.read(paranoid))
	assert.Contains(t, f.Result.Notes[0].String(), "was not set back to 4")
}

func TestASettingLastsUntilCleanup(t *testing.T) {
	f := withKernel(t, "1").inCI()
	require.NoError(t, f.prepare(t.Context()))
	require.NoError(t, f.sysctl(t.Context(), "kernel/perf_event_paranoid", "-1"))
	require.NoError(t, f.sysctl(t.Context(), "kernel.io_uring_disabled", "0"))
	assert.Equal(t, "-1", f.read(paranoid))
	assert.Equal(t, []string{"this kernel has no setting kernel.io_uring_disabled"}, say.Strings(f.Result.Notes))
	assert.ErrorContains(t, f.sysctl(t.Context(), "../outside", "0"), "not the name of a kernel setting")

	require.NoError(t, f.cleanup(t.Context()))
	assert.Equal(t, "4", f.read(paranoid))
	assert.Empty(t, f.ledgers())
}

func TestALocalRunChangesNothing(t *testing.T) {
	f := withKernel(t, "-1")
	f.Cell.Filesystems = []plan.Filesystem{{Name: "fast-disk", Type: "ext4"}}
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, "4", f.read(paranoid))
	assert.DirExists(t, f.Env["SPECC_FS_FAST_DISK"])
	assert.NoDirExists(t, f.ledgersFolder().Path())
	assert.Equal(t, []string{
		"kernel.perf_event_paranoid was not set to -1; to set it: sysctl -w kernel.perf_event_paranoid=-1",
		"$SPECC_FS_FAST_DISK is a plain folder, not ext4; --setup mounts it",
	}, say.Strings(f.Result.Notes))
}

func TestCellsSideBySideShareASetting(t *testing.T) {
	first := withKernel(t, "-1").inCI()
	second := first.neighbour(*first.Cell)
	require.NoError(t, first.prepare(t.Context()))
	require.NoError(t, second.prepare(t.Context()))
	assert.ErrorContains(t, first.neighbour(plan.Cell{}).sysctl(t.Context(), "kernel.perf_event_paranoid", "2"), "ci/first is running with -1")

	require.NoError(t, first.cleanup(t.Context()))
	assert.Equal(t, "-1", first.read(paranoid))
	require.NoError(t, second.cleanup(t.Context()))
	assert.Equal(t, "4", first.read(paranoid))
}

func TestTheNextJobCleansUpAfterAKilledOne(t *testing.T) {
	killed := withKernel(t, "-1").inCI()
	require.NoError(t, killed.prepare(t.Context()))
	require.NoError(t, os.RemoveAll(killed.Scratch.Path()))

	next := killed.neighbour(plan.Cell{})
	require.NoError(t, next.prepare(t.Context()))
	assert.Equal(t, "4", next.read(paranoid))
	assert.Contains(t, next.Result.Notes[0].String(), "ci/first")
}

func TestAMountIsVerified(t *testing.T) {
	f := newFake(t, "linux", plan.Cell{Filesystems: []plan.Filesystem{{Name: "memory", Type: "tmpfs"}}}).inCI()
	f.program("mount", "")
	assert.ErrorContains(t, f.prepare(t.Context()), "holds no filesystem and not tmpfs")
}

func TestSizes(t *testing.T) {
	mount := func(size plan.Text) (calls []string, err error) {
		f := newFake(t, "linux", plan.Cell{Filesystems: []plan.Filesystem{{Name: "memory", Type: "tmpfs", Size: size}}}).inCI()
		f.program("mount", "")
		err = f.prepare(t.Context())
		return f.calls(), err
	}
	for text, want := range map[plan.Text]int64{"4096": 4096, "512M": 512 << 20, "1.5g": 3 << 29, "1GiB": 1 << 30, "2 GB": 2 << 30} {
		calls, _ := mount(text) // the stand-in mounts nothing
		require.NotEmpty(t, calls)
		assert.Regexp(t, fmt.Sprintf(`size=%d\b`, want), calls[0])
	}
	for _, text := range []plan.Text{"big", "-1G", "0", "1GG", "50%", "NaN", "1e30"} {
		_, err := mount(text)
		assert.ErrorContains(t, err, "the size must be such as 512M or 2G", text)
	}
}

// changeable is a workspace on the real machine, with a home of its own.
func changeable(t *testing.T, cell plan.Cell) workspace.Workspace {
	w := worktest.New(t, cell, nil)
	w.MayChangeMachine = true
	worktest.Setenv(&w, "HOME", filepath.Join(t.TempDir(), "my home"), "XDG_STATE_HOME", "")
	require.NoError(t, os.Mkdir(w.Env.Get("HOME"), 0o755))
	return w
}

func TestRealFilesystems(t *testing.T) {
	probe := t.TempDir()
	if _, err := os.Stat("/dev/loop-control"); err != nil || syscall.Mount("tmpfs", probe, "tmpfs", 0, "") != nil {
		t.Skip("this user may not mount filesystems")
	}
	require.NoError(t, syscall.Unmount(probe, 0))
	w := changeable(t, plan.Cell{Filesystems: []plan.Filesystem{{Name: "disk", Type: "ext4", Size: "16M"}, {Name: "memory", Type: "tmpfs", Size: "8M"}}})
	t.Cleanup(func() { assert.NoError(t, Cleanup(t.Context(), w)) })
	require.NoError(t, Prepare(t.Context(), w))
	w = worktest.Add(t, w, Environ)

	for variable, magic := range map[string]int64{"SPECC_FS_DISK": 0xEF53, "SPECC_FS_MEMORY": 0x01021994} {
		var stat syscall.Statfs_t
		require.NoError(t, syscall.Statfs(w.Env.Get(variable), &stat))
		assert.EqualValues(t, magic, stat.Type, variable)
		assert.ErrorIs(t, os.WriteFile(filepath.Join(w.Env.Get(variable), "large"), make([]byte, 17<<20), 0o644), syscall.ENOSPC)
	}
	busy, err := os.Open(w.Env.Get("SPECC_FS_DISK"))
	require.NoError(t, err)
	defer busy.Close()

	require.NoError(t, Cleanup(t.Context(), w))
	assert.NoDirExists(t, filepath.Dir(w.Env.Get("SPECC_FS_DISK")))
}

func TestGitTrustsTheCheckoutForTheJobAlone(t *testing.T) {
	w := changeable(t, plan.Cell{})
	w.CI = true
	git := func(args ...string) (string, error) {
		return w.Command(append([]string{"git"}, args...)...).Output(t.Context())
	}
	_, err := git("init", "-q")
	require.NoError(t, err)
	_, err = git("config", "--global", "safe.directory", "/the/owners")
	require.NoError(t, err)
	worktest.Setenv(&w, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "GIT_CONFIG_NOSYSTEM", "1")
	_, err = git("status")
	require.ErrorContains(t, err, "safe.directory")

	require.NoError(t, Prepare(t.Context(), w))
	_, err = git("status")
	assert.NoError(t, err)

	require.NoError(t, Cleanup(t.Context(), w))
	trusted, err := git("config", "--global", "--get-all", "safe.directory")
	require.NoError(t, err)
	assert.Equal(t, "/the/owners", trusted)
}
