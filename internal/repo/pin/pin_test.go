package pin

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/github/githubtest"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

const (
	specPath     = ".github/specs/ci.yaml"
	workflowPath = ".github/workflows/ci.yaml"
)

func commit(digit string) string { return strings.Repeat(digit, 40) }

func specUsing(uses ...string) string {
	return "on: push\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps:\n      - uses: " + strings.Join(uses, "\n      - uses: ") + "\n"
}

// A checkout is a repository in memory.
type checkout struct {
	*testing.T
	files stamp.Files
}

func newCheckout(t *testing.T, spec string) checkout {
	c := checkout{t, stamp.Files{specPath: []byte(spec)}}
	c.apply(&Outcome{})
	return c
}

func (c checkout) render() *pipeline.Rendering {
	inputs := maps.Clone(c.files)
	maps.DeleteFunc(inputs, func(file string, _ []byte) bool { return !stamp.IsInput(file) })
	rendering := pipeline.Render(inputs)
	require.False(c, Obstacles(rendering).HasErrors(), "%v", drift.Invalid(rendering.Diagnostics, nil))
	return rendering
}

func (c checkout) apply(outcome *Outcome) {
	require.Empty(c, outcome.Faults)
	maps.Copy(c.files, outcome.Edits)
	maps.Copy(c.files, c.render().Files())
}

func (c checkout) replace(file, from, to string) {
	require.Contains(c, string(c.files[file]), from)
	c.files[file] = bytes.ReplaceAll(c.files[file], []byte(from), []byte(to))
}

func (c checkout) uses(file string) (uses []string) {
	for _, use := range stamp.Uses(stamp.Text(c.files[file])) {
		uses = append(uses, use.String())
	}
	return uses
}

func (c checkout) resolve(server *githubtest.Server, update bool) (*Outcome, error) {
	client, err := githubapi.New(githubapi.Config{URL: server.URL, Log: io.Discard, Backoff: time.Millisecond})
	require.NoError(c, err)
	return Resolve(c.Context(), client, c.render(), update)
}

func (c checkout) pin(server *githubtest.Server, update bool) *Outcome {
	outcome, err := c.resolve(server, update)
	require.NoError(c, err)
	c.apply(outcome)
	return outcome
}

func tool() *githubtest.Repo {
	return &githubtest.Repo{
		Name:      "tool",
		Refs:      map[string]string{"tags/v1": commit("a"), "heads/v1": commit("f"), "tags/v2.0.0": commit("b"), "heads/release/next": commit("c")},
		Annotated: []string{"tags/v2.0.0"},
	}
}

func TestPinResolvesEveryKindOfRef(t *testing.T) {
	t.Parallel()
	spec := specUsing("octo/tool@v1", "octo/tool/sub/folder@v1", "octo/tool@v2.0.0", "octo/tool@"+commit("d")+" # v0", "./local", "docker://alpine:3") +
		"  call: {uses: octo/tool/.github/workflows/x.yml@release/next}\n"
	c, server := newCheckout(t, spec), githubtest.Start(t, tool())
	c.pin(server, false)
	assert.Equal(t, []string{
		"octo/tool@" + commit("a") + " # v1",
		"octo/tool/sub/folder@" + commit("a") + " # v1",
		"octo/tool@" + commit("b") + " # v2.0.0",
		"octo/tool@" + commit("d") + " # v0",
		"octo/tool/.github/workflows/x.yml@" + commit("c") + " # release/next",
	}, c.uses(workflowPath))
	assert.Equal(t, spec, string(c.files[specPath]))

	asked := server.Requests("")
	assert.Empty(t, c.pin(server, false).Edits)
	assert.Equal(t, asked, server.Requests(""), "what is pinned is not looked up again")

	c.replace(specPath, "@v2.0.0", "@v1")
	assert.Equal(t, []string{"dropped octo/tool@v2.0.0, which nothing uses"}, c.pin(server, false).Changes)
}

func TestUpdateFollowsRefsAndKeepsToTheMajorVersion(t *testing.T) {
	t.Parallel()
	c, moved := newCheckout(t, specUsing("octo/tool@v1")), tool()
	c.pin(githubtest.Start(t, tool()), false)
	moved.Refs["tags/v1"] = commit("e")
	checkout := &githubtest.Repo{Name: "actions/checkout", Annotated: []string{"tags/v7.10.0"}, Refs: map[string]string{
		"tags/v7.9.0": commit("1"), "tags/v7.10.0": commit("2"), "tags/v7.11.0-beta": commit("3"), "tags/v8.0.0": commit("4"),
	}}
	outcome := c.pin(githubtest.Start(t, moved, checkout), true)
	assert.Equal(t, []string{"octo/tool@" + commit("e") + " # v1"}, c.uses(workflowPath))
	assert.Contains(t, c.uses(stamp.CheckWorkflow), "actions/checkout@"+commit("2")+" # v7.10.0")
	assert.Contains(t, outcome.Changes, "kept actions/setup-go: this host does not have it")
}

func TestWhatCannotBeResolved(t *testing.T) {
	t.Parallel()
	c, server := newCheckout(t, specUsing("octo/tool@v1", "octo/tool@v9")), githubtest.Start(t, tool())
	outcome, err := c.resolve(server, false)
	require.NoError(t, err)
	require.Len(t, outcome.Faults, 1)
	assert.Equal(t, specPath+":7:15", outcome.Faults[0].Pos.String())

	server = githubtest.Start(t)
	server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.Refuse(w, http.StatusUnauthorized, "Bad credentials")
		return true
	}
	_, err = c.resolve(server, false)
	assert.ErrorContains(t, err, "set GITHUB_TOKEN")
}

func TestAdoptKeepsABump(t *testing.T) {
	t.Parallel()
	old, bumped := commit("a"), commit("e")
	for name, test := range map[string]struct {
		written  string
		locked   bool
		from, to string // in the workflow
		after    string // in the spec
	}{
		"a tag":                     {"octo/tool@v1", false, "@v1", "@v2", "octo/tool@v2"},
		"a quoted tag":              {`"octo/tool@v1" # why`, false, "@v1", "@v2", `"octo/tool@v2" # why`},
		"a tag that the bot pins":   {"octo/tool@v1", false, "@v1", "@" + bumped + " # v1", "octo/tool@v1"},
		"a commit":                  {"octo/tool@" + old + " # v1.0.0", false, old + " # v1.0.0", bumped + " # v1.1.0", "octo/tool@" + bumped + " # v1.1.0"},
		"a pin, within its tag":     {"octo/tool@v1", true, old + " # v1", bumped + " # v1.2.0", "octo/tool@v1"},
		"a pin, to a major version": {"octo/tool@v1", true, old + " # v1", bumped + " # v10.0.0", "octo/tool@v10.0.0"},
		"a pin, to a tag":           {"octo/tool@v1", true, old + " # v1", "v3", "octo/tool@v3"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			saved := func(uses string) string { return strings.ReplaceAll(specUsing(uses, uses), "\n", lineEnd) }
			c := newCheckout(t, saved(test.written))
			if test.locked {
				c.pin(githubtest.Start(t, tool()), false)
			}
			c.replace(workflowPath, test.from, test.to)
			wanted := c.uses(workflowPath)
			outcome := Adopt(c.render(), c.files, nil)
			c.apply(outcome)
			assert.Equal(t, []string{workflowPath}, outcome.Adopted, name)
			assert.Equal(t, wanted, c.uses(workflowPath), name)
			assert.Equal(t, saved(test.after), string(c.files[specPath]), name)
		}
	}
}

func TestAdoptAfterTheSpecHasMovedOn(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, specUsing("octo/bumped@v1", "octo/moved@v1", "octo/both@v1"))
	c.replace(workflowPath, "bumped@v1", "bumped@v2")
	c.replace(workflowPath, "both@v1", "both@v2")
	c.files[specPath] = []byte(specUsing("octo/new@v1", "octo/bumped@v1", "octo/moved@v5", "octo/both@v3", "octo/bumped@v1"))
	c.apply(Adopt(c.render(), c.files, nil))
	assert.Equal(t, []string{"octo/new@v1", "octo/bumped@v2", "octo/moved@v5", "octo/both@v3", "octo/bumped@v2"}, c.uses(workflowPath))
}

func TestAdoptReachesTemplatesAndSpeccsOwnSteps(t *testing.T) {
	t.Parallel()
	c := checkout{t, stamp.Files{
		stamp.ConfigPath: []byte("templates:\n  base: {setup: [{name: é, uses: octo/tool@v1}, {uses: octo/tool@v1}]}\n"),
		specPath:         []byte("on: push\njobs:\n  test: {extends: base, project: cmake}\n"),
	}}
	c.apply(&Outcome{})
	own := c.render().Pins["actions/checkout"]
	c.replace(workflowPath, "tool@v1", "tool@v1.10")
	c.replace(workflowPath, own.Commit+" # "+own.Ref, commit("1")+" # v9.0.0")
	c.replace(stamp.CheckWorkflow, own.Commit+" # "+own.Ref, commit("2")+" # v8.0.0")
	c.apply(Adopt(c.render(), c.files, nil))
	assert.Contains(t, string(c.files[stamp.ConfigPath]), "[{name: é, uses: octo/tool@v1.10}, {uses: octo/tool@v1.10}]")
	assert.Contains(t, c.uses(stamp.CheckWorkflow), "actions/checkout@"+commit("1")+" # v9.0.0")

	c.replace(workflowPath, commit("1")+" # v9.0.0", "v10")
	assert.Equal(t, "unpinned-bump", Adopt(c.render(), c.files, nil).Faults[0].Code)
}

func TestAdoptDoesNotExcuseAHandEdit(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, specUsing("octo/tool@v1"))
	c.replace(workflowPath, "@v1", "@v2")
	c.replace(workflowPath, "on: push", "on: fork")
	assert.Empty(t, Adopt(c.render(), c.files, nil).Adopted)
}

// TestAKilledAdoptionIsFinishedByTheNext stops after each file, in the order in which generate writes them.
func TestAKilledAdoptionIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	start := checkout{t, stamp.Files{specPath: []byte(specUsing("octo/tool@v1")), ".github/specs/more.yaml": []byte("on: push\njobs: {test: {project: cmake}}\n")}}
	start.apply(&Outcome{})
	own := start.render().Pins["actions/checkout"]
	start.replace(workflowPath, "tool@v1", "tool@"+commit("3")+" # v2.0.0")
	start.replace(".github/workflows/more.yaml", own.Commit+" # "+own.Ref, commit("1")+" # v9.0.0")
	start.replace(stamp.CheckWorkflow, own.Commit+" # "+own.Ref, commit("2")+" # v8.0.0")
	finished := checkout{t, maps.Clone(start.files)}
	finished.apply(Adopt(finished.render(), finished.files, nil))

	killed := checkout{t, maps.Clone(start.files)}
	for _, file := range []string{specPath, stamp.LockPath, workflowPath, ".github/workflows/more.yaml", stamp.CheckWorkflow} {
		killed.files[file] = finished.files[file]
		next := checkout{t, maps.Clone(killed.files)}
		next.apply(Adopt(next.render(), next.files, nil))
		assert.Equal(t, string(finished.files[stamp.LockPath]), string(next.files[stamp.LockPath]), "killed after %s", file)
		assert.Equal(t, next.uses(workflowPath), finished.uses(workflowPath), "killed after %s", file)
	}
}
