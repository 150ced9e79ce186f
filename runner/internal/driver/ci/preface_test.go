package ci

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/spec"
)

func TestAShellNeverSeesThePreface(t *testing.T) {
	const source = header + `
      - run: "# the user's own\necho hello\n"
        shell: cat {0}
        retry: {attempts: 2, wait: 1s}`
	set, _ := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte(source)}) // newMachine checks it
	workflows, _ := compiler.Compile(set)
	step := workflows[0].Managed["test"].Steps[1]
	require.Contains(t, step.Preface, "attempts: 2")
	run := step.Preface + step.Script.Text
	for _, newline := range []string{"\n", "\r\n"} {
		m, file := newMachine(t, source), filepath.Join(t.TempDir(), "script")
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(run, "\n", newline)), 0o644))
		m.step(0)
		status, log := m.call("1", file)
		assert.Zero(t, status)
		assert.Equal(t, "# the user's own\necho hello\n", strings.ReplaceAll(log, "\r", ""))
	}
}
