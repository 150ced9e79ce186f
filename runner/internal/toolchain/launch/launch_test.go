package launch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
)

func TestStandIns(t *testing.T) {
	root := filepath.Join(t.TempDir(), "it's a build")
	require.NoError(t, os.Mkdir(root, 0o755))
	env := proc.Environ(os.Environ())
	shell := func(env proc.Env, script string) string {
		t.Helper()
		output, err := proc.Command{Args: []string{"sh", "-ec", script}, Dir: root, Env: env}.Output(t.Context())
		require.NoError(t, err)
		return output
	}
	shell(env, "for name in t removed libx.so.1; do cp /bin/true $name; done; touch -t 200101010000 t")

	launcher := Launcher{owned.At(t.TempDir())}
	require.NoError(t, launcher.Install([]string{"basename", "-a"}, env, false))
	env.Prepend("PATH", launcher.Bin())
	during, err := launcher.Intercept(root, env)
	require.NoError(t, err)
	assert.Equal(t, "t.launched\na b", shell(during, "./t 'a b'"))
	assert.Equal(t, "t.launched", shell(during, "cp t copy; "+Command+" ./copy"), "not launched twice")
	assert.Empty(t, shell(during, "./libx.so.1; find t -newer removed; rm removed; cp /bin/true late"))
	require.NoError(t, Linked(env, filepath.Join(root, "late")))
	assert.Empty(t, shell(during, "./late"))
	require.NoError(t, Linked(during, filepath.Join(root, "late")))
	assert.Equal(t, "late.launched", shell(during, "./late"))

	require.NoError(t, launcher.Restore())
	assert.Equal(t, "copy\nlate\nlibx.so.1\nt", shell(env, "cmp t /bin/true; ls"))
	assert.Equal(t, "t", shell(env, "./copy"))

	require.NoError(t, launcher.Install([]string{"basename"}, env, true))
	during, err = launcher.Intercept(root, env)
	require.NoError(t, err)
	assert.Empty(t, shell(during, "./t"), "an emulator leaves the machine's own programs alone")
}
