package publish

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/model/lock"
	"example.com/specc/runner/stamp"
)

var (
	runnerPin = lock.Pin{Ref: runnerTag, Commit: strings.Repeat("a", 40)}
	toolPin   = lock.Pin{Ref: toolTag, Commit: strings.Repeat("b", 40)}
)

func TestTheConfigurationKeepsAllButItsRunner(t *testing.T) {
	t.Parallel()
	for before, after := range map[string]string{
		"# top\ncheck: false # off\n\n# end\n":                      "# top\ncheck: false # off\n\n# end\nrunner: {from: o/r}\n",
		"# check: false\n":                                          "# check: false\nrunner: {from: o/r}\n",
		"---\n# later\n# maybe":                                     "---\n# later\n# maybe\nrunner: {from: o/r}\n",
		"---\n  check: false\n...\n":                                "---\n  check: false\n  runner: {from: o/r}\n...\n",
		"check:\n  install: |+\n    a\n\n":                          "check:\n  install: |+\n    a\n\nrunner: {from: o/r}\n",
		"templates:\n  runner: {project: go}\n":                     "templates:\n  runner: {project: go}\nrunner: {from: o/r}\n",
		"runner: packed   # why\n\n# next\ncheck: false\n":          "runner: {from: o/r}   # why\n\n# next\ncheck: false\n",
		"'runner' : \"source\"":                                     "'runner' : {from: o/r}",
		"runner:\ncheck: false\n":                                   "runner: {from: o/r}\ncheck: false\n",
		"runner: >-\n  packed\ncheck: false\n":                      "runner: {from: o/r}\ncheck: false\n",
		"runner: # a\n  # b\n  path: x#y # c\n\ncheck: false\n":     "runner: {from: o/r} # a\n  # b\n  # c\n\ncheck: false\n",
		"runner: {\n  path: .\n }\ncheck: false\n":                  "runner: {from: o/r}\ncheck: false\n",
		"runner:\n  # ours\n  from: 'old/one' # old/one\n":          "runner:\n  # ours\n  from: 'o/r' # old/one\n",
		"runs-on: &p packed\nrunner: *p\n":                          "runs-on: &p packed\nrunner: {from: o/r}\n",
		"runs-on: &p a/b\nrunner: {from: *p}\n":                     "runs-on: &p a/b\nrunner: {from: o/r}\n",
		"{}":                                                        "{runner: {from: o/r}}",
		"{check: false}\n":                                          "{runner: {from: o/r}, check: false}\n",
		"{runs-on: é, runner: {path: .}, check: false}\n":           "{runs-on: é, runner: {from: o/r}, check: false}\n",
		"{check: false, runner: {path: .}} # all\n":                 "{check: false, runner: {from: o/r}} # all\n",
		"{\n  \"runner\": \"packed\",\n  \"check\": false\n}\n":     "{\n  \"runner\": {from: o/r},\n  \"check\": false\n}\n",
		"{\n  \"runner\": {\n    \"path\": \".\"\n  }\n}\n":         "{\n  \"runner\": {from: o/r}\n}\n",
		"{\n  runner: {\n    path: .\n  },\n  check: false\n}\n# z": "{\n  runner: {from: o/r},\n  check: false\n}\n# z",
	} {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			edits, err := Edits(stamp.Files{configfile.Short: []byte(saved(before))}, "o/r", runnerPin, lock.Pin{})
			assert.NoError(t, err, before)
			assert.Equal(t, saved(after), string(edits[configfile.Short]))
		}
	}
}

func TestAConfigurationThatCannotBeEditedIsRefused(t *testing.T) {
	t.Parallel()
	for _, config := range []string{"runner: &p packed\nruns-on: *p\n", "\xff\xfe{\x00}\x00"} {
		_, err := Rehearse(stamp.Files{stamp.ConfigPath: []byte(config)}, "o/r")
		assert.ErrorContains(t, err, "write `runner: {from: o/r}` there", config)
	}
	broken := stamp.Files{stamp.ConfigPath: []byte("check: [\n"), stamp.LockPath: []byte("version: 9\n")}
	edited, err := Rehearse(broken, "o/r")
	require.NoError(t, err)
	assert.Equal(t, broken, edited, "compiling reports these")
}

func TestTheLockHasOneRepositorysPins(t *testing.T) {
	t.Parallel()
	first, err := Edits(stamp.Files{}, "Octo/Runner", runnerPin, toolPin)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(first[stamp.ConfigPath]), licence.Tags("# ")))
	blank, err := Edits(stamp.Files{stamp.ConfigPath: {}}, "Octo/Runner", runnerPin, toolPin)
	require.NoError(t, err)
	assert.Equal(t, first, blank, "REUSE asks nothing of an empty file, but would of this one")
	pins, _, _ := lock.Read(first)
	assert.Equal(t, []lock.Pin{runnerPin, toolPin}, []lock.Pin{pins["Octo/Runner"], pins["Octo/Runner:specc"]})

	again, err := Edits(first, "octo/runner", runnerPin, toolPin)
	require.NoError(t, err)
	assert.Empty(t, again, "the configuration's spelling stands")

	moved, err := Edits(first, "new/home", runnerPin, lock.Pin{})
	require.NoError(t, err)
	want, _, _ := lock.Read(nil)
	want["new/home"] = runnerPin
	assert.Equal(t, string(want.Marshal()), string(moved[stamp.LockPath]))
}
