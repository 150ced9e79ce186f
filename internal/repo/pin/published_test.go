package pin

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/github/githubtest"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/runner/stamp"
)

const (
	ownRunner = lock.RunnerTag + version.Release
	ownTool   = lock.ToolTag + version.Release
	oldRunner = "runner-v0.0.1"
	oldTool   = "specc-v0.0.1"
)

// using has a lock with these tags of octo/runner, of which an empty one is left out.
func using(t *testing.T, runner, tool string) checkout {
	pinTo := func(tag, digit string) lock.Pin {
		if tag == "" {
			return lock.Pin{}
		}
		return lock.Pin{Ref: tag, Commit: commit(digit)}
	}
	pins, _, _ := lock.Read(nil)
	lock.SetPublished(pins, "octo/runner", pinTo(runner, "1"), pinTo(tool, "2"))
	return checkout{t, stamp.Files{
		specPath:         []byte("on: push\njobs: {test: {project: cmake}}\n"),
		stamp.ConfigPath: []byte("runner: {from: octo/runner}\n"),
		stamp.LockPath:   pins.Marshal(),
	}}
}

func serving(t *testing.T, tags string) *githubtest.Server {
	repo := &githubtest.Repo{Name: "runner", Refs: map[string]string{}, Annotated: []string{"tags/runner-v90.9.0"}}
	for _, tag := range strings.Fields(tags) {
		repo.Refs["tags/"+tag] = commit("a")
	}
	return githubtest.Start(t, repo)
}

func TestWhichPublishedTagsArePinned(t *testing.T) {
	t.Parallel()
	const later = " runner-v0.0.1 runner-v90.0.0-rc.1 runner-v90.9.0 runner-v90.10.0 runner-v91.0.0-rc.1 runner-vnext specc-v90.9.0 "
	const all = later + ownRunner + " " + ownTool
	for name, test := range map[string]struct {
		before [2]string
		tags   string
		update bool
		after  [2]string
	}{
		"this release's":              {[2]string{}, all, false, [2]string{ownRunner, ownTool}},
		"the runner alone":            {[2]string{}, ownRunner, false, [2]string{ownRunner}},
		"the lowest later runner":     {[2]string{}, later, false, [2]string{"runner-v90.9.0"}},
		"after an upgrade":            {[2]string{oldRunner, oldTool}, all, false, [2]string{ownRunner, ownTool}},
		"an old specc goes":           {[2]string{oldRunner, oldTool}, ownRunner + " " + oldTool, false, [2]string{ownRunner}},
		"an old specc, a new runner":  {[2]string{"runner-v90.10.0", oldTool}, all, false, [2]string{"runner-v90.10.0", ownTool}},
		"later pins stay":             {[2]string{"runner-v90.9.0", "specc-v90.9.0"}, all, false, [2]string{"runner-v90.9.0", "specc-v90.9.0"}},
		"update":                      {[2]string{ownRunner}, all, true, [2]string{"runner-v90.10.0", ownTool}},
		"update, from a later specc":  {[2]string{ownRunner, "specc-v90.9.0"}, all, true, [2]string{"runner-v90.10.0", ownTool}},
		"update, with nothing to get": {[2]string{ownRunner}, ownRunner, true, [2]string{ownRunner}},
	} {
		c, server := using(t, test.before[0], test.before[1]), serving(t, test.tags)
		c.pin(server, test.update)
		after := c.render()
		assert.Equal(t, test.after, [2]string{after.Pins["octo/runner"].Ref, after.Pins["octo/runner:specc"].Ref}, name)
		assert.Empty(t, after.Diagnostics, name)
		assert.Contains(t, c.uses(workflowPath), "octo/runner@"+after.Pins["octo/runner"].Commit+" # "+test.after[0], name)

		asked := server.Requests("")
		assert.Empty(t, c.pin(server, false).Edits, name)
		assert.Equal(t, asked, server.Requests(""), name)
	}
}

func TestAnOlderSpeccInTheCheckIsNamed(t *testing.T) {
	t.Parallel()
	c := using(t, ownRunner, oldTool)
	for _, spec := range []string{string(c.files[specPath]), specUsing("./own")} {
		c.files[specPath] = []byte(spec)
		faults := c.render().Diagnostics
		require.Len(t, faults, 1, spec)
		assert.Contains(t, faults[0].Message, "check runs "+oldTool)
		assert.Contains(t, faults[0].Hint, "--source")
	}
	c.files[stamp.ConfigPath] = append(c.files[stamp.ConfigPath], "check: false\n"...)
	assert.Empty(t, c.render().Diagnostics)
}

func TestARunnerThatIsNotPublished(t *testing.T) {
	t.Parallel()
	empty := githubtest.Start(t)
	empty.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.Refuse(w, http.StatusConflict, "Git Repository is empty.")
		return true
	}
	for server, want := range map[*githubtest.Server]string{
		serving(t, oldRunner+" "+ownTool): "octo/runner has no tag " + ownRunner,
		empty:                             "octo/runner has no tag " + ownRunner,
		githubtest.Start(t):               "GitHub has no repository octo/runner",
	} {
		outcome, err := using(t, oldRunner, "").resolve(server, false)
		require.NoError(t, err)
		require.Len(t, outcome.Faults, 1)
		assert.Equal(t, stamp.ConfigPath+":1:16", outcome.Faults[0].Pos.String())
		assert.Contains(t, outcome.Faults[0].Message, want)
		assert.Contains(t, outcome.Faults[0].Hint, "`specc publish octo/runner`")
	}
}

func TestAFaultDoesNotDropThePublishedSpecc(t *testing.T) {
	t.Parallel()
	server := serving(t, ownRunner+" "+ownTool)
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		fails := strings.HasSuffix(r.URL.Path, ownTool)
		if fails {
			githubtest.Refuse(w, http.StatusBadGateway, "")
		}
		return fails
	}
	_, err := using(t, oldRunner, oldTool).resolve(server, false)
	assert.ErrorContains(t, err, "502")
}

func TestPinsFollowTheConfiguration(t *testing.T) {
	t.Parallel()
	c, nothing := using(t, ownRunner, ownTool), githubtest.Start(t)
	c.replace(stamp.ConfigPath, "octo/runner", "Octo/Runner")
	c.pin(nothing, false)
	assert.Contains(t, c.uses(stamp.CheckWorkflow), "Octo/Runner@"+commit("2")+" # "+ownTool, "another spelling keeps its commits")
	assert.NotContains(t, string(c.files[stamp.LockPath]), "octo/runner")

	c.files[stamp.ConfigPath] = []byte("runner: packed\n")
	assert.Equal(t, []string{"dropped Octo/Runner, which nothing uses", "dropped Octo/Runner:specc, which nothing uses"}, c.pin(nothing, false).Changes)
}

func TestABotsBumpOfWhatIsPublished(t *testing.T) {
	t.Parallel()
	runner, tool := commit("1")+" # "+ownRunner, commit("2")+" # "+ownTool
	generated := func() checkout {
		c := using(t, ownRunner, ownTool)
		c.apply(&Outcome{})
		return c
	}
	c := generated()
	c.replace(workflowPath, runner, commit("3")+" # runner-v90.0.0")
	c.replace(stamp.CheckWorkflow, tool, commit("4")+" # specc-v90.0.0")
	outcome := Adopt(c.render(), c.files, nil)
	require.Len(t, outcome.Faults, 1, "a later runner will do, but a later specc calls the files stale")
	assert.False(t, outcome.Faults.HasErrors())
	assert.Contains(t, outcome.Faults[0].Hint, "install specc 90.0.0")
	outcome.Faults = nil
	c.apply(outcome)
	assert.Equal(t, []string{workflowPath, stamp.CheckWorkflow}, outcome.Adopted)
	assert.Equal(t, lock.Pin{Ref: "runner-v90.0.0", Commit: commit("3")}, c.render().Pins["octo/runner"])
	assert.Equal(t, lock.Pin{Ref: "specc-v90.0.0", Commit: commit("4")}, c.render().Pins["octo/runner:specc"])

	for _, test := range []struct{ file, from, to, code string }{
		{workflowPath, runner, commit("4") + " # specc-v90.0.0", "wrong-tag"},
		{stamp.CheckWorkflow, tool, commit("3") + " # runner-v90.0.0", "wrong-tag"},
		{workflowPath, runner, commit("4") + " # specc-v0.0.1", "wrong-tag"},
		{workflowPath, runner, commit("3"), "wrong-tag"},
		{workflowPath, runner, "runner-v90.0.0", "unpinned-bump"},
	} {
		c := generated()
		c.replace(test.file, test.from, test.to)
		outcome := Adopt(c.render(), c.files, nil)
		require.NotEmpty(t, outcome.Faults, test.to)
		assert.Equal(t, test.code, outcome.Faults[0].Code, test.to)
		assert.Empty(t, outcome.Edits, test.to)
	}
}
