//go:build unix

package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func goMachine(t *testing.T, installed string, files map[string]string) fake {
	f := debian(t, plan.Cell{Project: plan.Project{System: "go", Dir: "sub"}})
	worktest.Write(t, f.Root, files)
	if installed != "" {
		f.quiet("bin/go", "echo "+installed)
	}
	return f
}

func TestGoIsAskedForOnlyWhereTheMachinesIsTooOld(t *testing.T) {
	for _, c := range []struct{ installed, mod, work, setting, want string }{
		{"go1.24.2", "go 1.13", "", "", ""},
		{"", "go 1.13", "", "", ">=1.13"},
		{"", "", "", "", ">=1"},
		{"go1.24.2", "go 1.24.3 // for a fix\r", "", "", ">=1.24.3"},
		{"go1.24.2", "go 1.25rc2", "", "", ">=1.25.0-rc.2"},
		{"go1.24.2", "go 1.22\ntoolchain go1.25.1", "", "", ">=1.25.1"},
		{"go1.24.2", "go 1.22\ntoolchain go1.25.1", "", "local", ""},
		{"go1.24.2", "go 1.22\ntoolchain default", "", "", ""},
		{"go1.24.2", "go 1.22", "go 1.26\nuse ./sub", "", ">=1.26"},
		{"go1.24.2", "go 1.26", "", "go1.26.1", ""},
		{"go1.24.2 X:boringcrypto", "go 1.25", "", "", ">=1.25"},
		{"devel go1.27-abcdef", "go 1.26", "", "", ""},
		{"", "go $(reboot)", "", "", ">=1"},
	} {
		files := map[string]string{"go.mod": "module outer\ngo 1.99\n", "sub/go.mod": "module m\n" + c.mod + "\n"}
		if c.work != "" {
			files["go.work"] = c.work
		}
		f := goMachine(t, c.installed, files)
		f.Env["GOTOOLCHAIN"] = c.setting
		wanted, err := f.wantedGo(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.want, wanted, c)

		if wanted != "" {
			f.Env["GOTOOLCHAIN"] = "local" // as actions/setup-go leaves it
			f.goEnviron()
			assert.Equal(t, c.setting, f.Env["GOTOOLCHAIN"])
		}
	}
}

func TestAGoFromPackagesIsNotReplaced(t *testing.T) {
	for name, want := range map[string]string{"golang-go": "", "golang-1.22": "", "golang-github-pkg-errors-dev": ">=1"} {
		f := goMachine(t, "", nil)
		f.Cell.Packages.Apt = texts(name)
		wanted, err := f.wantedGo(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, wanted, name)
	}
}

func TestAGoThatIsTooOldIsNamed(t *testing.T) {
	files := map[string]string{"sub/go.mod": "module m\ngo 1.25\n"}
	assert.NoError(t, goMachine(t, "go1.25.0", files).checkGo(t.Context()))
	assert.EqualError(t, goMachine(t, "go1.24.2", files).checkGo(t.Context()),
		"Go 1.25 or newer for go.mod (go is 1.24.2) is not installed; to install: export GOTOOLCHAIN=go1.25.0")

	lenient := goMachine(t, "go1.19.8", files)
	require.NoError(t, lenient.checkGo(t.Context()))
	assert.Equal(t, []string{"go.mod asks for Go 1.25, and go is only 1.19.8"}, say.Strings(lenient.Result.Notes))
}
