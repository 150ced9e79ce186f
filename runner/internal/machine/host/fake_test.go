//go:build unix

package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// fake is a machine in a temporary folder, whose programs are scripts that log their calls.
// Its tests are not parallel: a fork elsewhere would keep a fresh script busy.
type fake struct {
	*machine
	t *testing.T
}

func newFake(t *testing.T, goos string, cell plan.Cell) fake {
	w := worktest.New(t, cell, nil)
	top := t.TempDir()
	w.Env = workspace.Freeze(proc.Env{"PATH": top + "/bin", "HOME": top + "/home", "TOP": top})
	require.NoError(t, os.Mkdir(top+"/bin", 0o755))
	for _, utility := range []string{"env", "tee", "cat", "cp", "rm", "mkdir", "install"} {
		path, err := exec.LookPath(utility)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, top+"/bin/"+utility))
	}
	return fake{&machine{Draft: w.Draft(), os: goos, arch: "amd64", top: top, superuser: true, pauses: []time.Duration{0, 0}}, t}
}

// debian is a fake with apt, whose only package is zlib1g-dev.
func debian(t *testing.T, cell plan.Cell) fake {
	f := newFake(t, "linux", cell)
	f.program("apt-get", "")
	f.quiet("bin/dpkg-query", `echo "installed|zlib1g-dev|amd64|1:1.2.13|libz-dev (= 1), libzz"; echo "config-files|removed|amd64|1|"`)
	return f
}

func (f fake) inCI() fake {
	f.CI, f.MayChangeMachine = true, true
	return f
}

func (f fake) file(path, content string) {
	worktest.Write(f.t, f.top, map[string]string{path: content})
}

func (f fake) quiet(path, script string) { f.file(path, "#!/bin/sh\n"+script+"\n") }

func (f fake) program(name, script string) {
	f.quiet("bin/"+name, `echo "`+name+` $*" >> "$TOP/calls"`+"\n"+script)
}

func (f fake) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(f.top, path))
	return strings.TrimSpace(string(data))
}

// calls returns the commands that ran, without apt's standing options.
func (f fake) calls() []string {
	log := strings.NewReplacer(" -q -o DPkg::Lock::Timeout=300", "", f.Scratch.Path(), "SCRATCH").Replace(f.read("calls"))
	return strings.FieldsFunc(log, func(r rune) bool { return r == '\n' })
}

func texts(words ...string) []plan.Text {
	var list []plan.Text
	for _, word := range words {
		list = append(list, plan.Text(word))
	}
	return list
}
