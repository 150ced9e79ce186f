package comment

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
)

// github is pull request 7, on loopback.
type github struct {
	t        *testing.T
	env      proc.Env
	mutex    sync.Mutex
	head     string
	comments []posted
	// intercept may answer in the server's place.
	intercept func(http.ResponseWriter, *http.Request) bool
	waits     []time.Duration
}

func newGitHub(t *testing.T) *github {
	g := &github{t: t, head: "first"}
	for range 250 {
		g.post("reviewer", "Looks good.")
	}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	g.env = proc.Env{"GITHUB_API_URL": server.URL, "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": "token", "GITHUB_RUN_ID": "100",
		"GITHUB_WORKFLOW_REF": "o/r/.github/workflows/ci.yaml@refs/pull/7/merge"}
	return g
}

func (g *github) post(login, text string) {
	comment := posted{ID: 1, Body: text}
	if len(g.comments) > 0 {
		comment.ID = g.comments[len(g.comments)-1].ID + 1
	}
	comment.User.Login = login
	g.comments = append(g.comments, comment)
}

func (g *github) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	assert.Equal(g.t, "Bearer token", r.Header.Get("Authorization"))
	if g.intercept == nil || !g.intercept(w, r) {
		g.answer(w, r)
	}
}

func (g *github) answer(w http.ResponseWriter, r *http.Request) {
	var sent posted
	_ = json.NewDecoder(r.Body).Decode(&sent)
	assert.LessOrEqual(g.t, len(sent.Body), 65536)
	at := slices.IndexFunc(g.comments, func(c posted) bool { return r.URL.Path == fmt.Sprint("/repos/o/r/issues/comments/", c.ID) })
	switch route := r.Method + " " + r.URL.Path; {
	case route == "GET /repos/o/r/pulls/7":
		fmt.Fprintf(w, `{"head": {"sha": %q}}`, g.head)
	case route == "GET /repos/o/r/issues/7/comments":
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		if 100*page < len(g.comments) {
			w.Header().Set("Link", `<next>; rel="next"`)
		}
		assert.NoError(g.t, json.NewEncoder(w).Encode(g.comments[100*(page-1):min(100*page, len(g.comments))]))
	case route == "POST /repos/o/r/issues/7/comments":
		g.post(author, sent.Body)
	case at >= 0 && r.Method == http.MethodPatch:
		g.comments[at].Body = sent.Body
	case at >= 0 && r.Method == http.MethodDelete:
		g.comments = slices.Delete(g.comments, at, at+1)
	default:
		http.NotFound(w, r)
	}
}

func (g *github) keeper(commit, call, text string, env ...string) *keeper {
	pull := PullRequest{Number: 7}
	pull.Head.SHA = commit
	k := newKeeper(g.env.With(env...), pull, Report{File: "ci.yaml", Call: call, Render: func(limit int) string { return text[:min(limit, len(text))] }})
	k.sleep = func(_ context.Context, wait time.Duration) error {
		g.waits = append(g.waits, wait)
		return nil
	}
	return k
}

func (g *github) keep(commit, call, text string, env ...string) error {
	return g.keeper(commit, call, text, env...).keep(g.t.Context())
}

// shown is the visible text of the token's comments, with their sections sorted.
func (g *github) shown() (texts []string) {
	for _, comment := range g.comments {
		if comment.User.Login == author {
			sections := strings.Split(comment.Body, "\n\n")[1:]
			slices.Sort(sections)
			texts = append(texts, strings.Join(sections, " + "))
		}
	}
	return texts
}

func TestOneCommentForEachWorkflow(t *testing.T) {
	g := newGitHub(t)
	marker := g.keeper("first", "", "").marker
	g.post("mimic", marker+"{} -->")
	g.post(author, "quoted:\n\n"+marker)
	require.NoError(t, g.keep("first", "", "red"))
	require.NoError(t, g.keep("first", "", "another caller", "GITHUB_WORKFLOW_REF", "o/r/.github/workflows/other.yaml@refs/pull/7/merge"))
	g.head = "second"
	require.NoError(t, g.keep("second", "", "green", "GITHUB_RUN_ID", "101"))
	assert.Equal(t, []string{marker, "green", "another caller"}, g.shown())
	assert.Equal(t, marker+"{} -->", g.comments[250].Body)
	assert.Empty(t, g.waits)
}

func TestAnOlderCommitDoesNotOverwriteANewer(t *testing.T) {
	g := newGitHub(t)
	g.head = "second"
	require.NoError(t, g.keep("second", "", "new"))
	require.ErrorIs(t, g.keep("first", "", "old", "GITHUB_RUN_ID", "200"), ErrSuperseded)
	require.ErrorIs(t, g.keep("second", "", "earlier run", "GITHUB_RUN_ID", "99"), ErrSuperseded)
	assert.Equal(t, []string{"new"}, g.shown())

	g.head = "first" // a force push went back
	require.NoError(t, g.keep("first", "", "back", "GITHUB_RUN_ID", "98"))
	assert.Equal(t, []string{"back"}, g.shown())
}

func TestASupersededRunNeitherCreatesNorEdits(t *testing.T) {
	g := newGitHub(t)
	g.head = "second"
	require.ErrorIs(t, g.keep("first", "", "late"), ErrSuperseded)
	assert.Empty(t, g.shown())

	require.NoError(t, g.keep("second", "", "red"))
	require.NoError(t, g.keep("second", "", "run again"))
	g.head = "third"
	require.ErrorIs(t, g.keep("second", "", "run again after a push"), ErrSuperseded)
	assert.Equal(t, []string{"run again"}, g.shown())
}

func TestARunPostsWhenTheHeadIsUnknown(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusForbidden, http.StatusBadGateway} {
		g := newGitHub(t)
		g.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			asksForHead := strings.Contains(r.URL.Path, "/pulls/")
			if asksForHead {
				http.Error(w, "{}", status)
			}
			return asksForHead
		}
		require.NoError(t, g.keep("second", "", "new"))
		require.ErrorIs(t, g.keep("first", "", "old", "GITHUB_RUN_ID", "99"), ErrSuperseded)
		assert.Equal(t, []string{"new"}, g.shown())
		assert.Empty(t, g.waits)
	}
}

func TestCallsShareTheComment(t *testing.T) {
	g := newGitHub(t)
	require.NoError(t, g.keep("first", "a", "a failed"))
	require.NoError(t, g.keep("first", "b", "b passed"))
	require.NoError(t, g.keep("first", "a", "a passed"))
	assert.Equal(t, []string{"a passed + b passed"}, g.shown())

	require.NoError(t, g.keep("first", "c", "c passed", "GITHUB_RUN_ID", "101"))
	assert.Equal(t, []string{"c passed"}, g.shown(), "a new run starts afresh")
	for call := range 8 {
		require.NoError(t, g.keep("first", fmt.Sprint(call), strings.Repeat("x", 70000), "GITHUB_RUN_ID", "101"))
	}
	assert.Equal(t, 8, strings.Count(g.shown()[0], " + x"))
}

func TestCallsThatWriteAtOnceLoseNothing(t *testing.T) {
	for _, method := range []string{http.MethodPost, http.MethodPatch} {
		g := newGitHub(t)
		if method == http.MethodPatch {
			require.NoError(t, g.keep("first", "a", "an earlier run", "GITHUB_RUN_ID", "99"))
		}
		// b read before a wrote, and writes while a waits.
		a, b := g.keeper("first", "a", "a"), g.keeper("first", "b", "b")
		seen, err := b.find(t.Context())
		require.NoError(t, err)
		write := sync.OnceValue(func() error { return b.write(t.Context(), seen, b.revise(b.current(seen))) })
		a.sleep = func(context.Context, time.Duration) error { return write() }
		require.NoError(t, a.keep(t.Context()))
		assert.Equal(t, []string{"a + b"}, g.shown(), method)
	}
}

func TestAQuietReportOnlyEdits(t *testing.T) {
	g := newGitHub(t)
	quiet := g.keeper("first", "", "nothing ran")
	quiet.report.Quiet = true
	require.NoError(t, quiet.keep(t.Context()))
	assert.Empty(t, g.shown())
	require.NoError(t, g.keep("first", "", "red"))
	require.NoError(t, quiet.keep(t.Context()))
	assert.Equal(t, []string{"nothing ran"}, g.shown())
}

func TestAnEditedCommentIsRewritten(t *testing.T) {
	g := newGitHub(t)
	require.NoError(t, g.keep("first", "a", "a long report"))
	g.comments[250].Body = strings.TrimSuffix(g.comments[250].Body, "long report")
	require.NoError(t, g.keep("first", "b", "b"))
	assert.Equal(t, []string{"b"}, g.shown())
}

func TestAReadOnlyTokenIsNotRetried(t *testing.T) {
	g := newGitHub(t)
	g.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
		}
		return r.Method != http.MethodGet
	}
	require.ErrorIs(t, g.keep("first", "", "text"), ErrReadOnly)
	assert.Empty(t, g.waits)
}

func TestRetries(t *testing.T) {
	type header = map[string]string
	for name, c := range map[string]struct {
		status, times int
		header        header
		waits         string
		fails         bool
	}{
		"server error":         {502, 2, nil, "[1s 2s]", false},
		"told how long":        {403, 1, header{"Retry-After": "7"}, "[7s]", false},
		"not told how long":    {429, 1, nil, "[1m0s]", false},
		"reset has come":       {403, 1, header{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": "1"}, "[1s]", false},
		"reset is far off":     {403, 1, header{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": "9999999999"}, "[]", true},
		"endless rate limit":   {429, 99, nil, "[1m0s 1m0s 1m0s]", true},
		"endless server error": {500, 99, nil, "[1s 2s 4s 8s 16s 32s]", true},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			g, left := newGitHub(t), c.times
			g.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method != method || left == 0 {
					return false
				}
				left--
				for name, value := range c.header {
					w.Header().Set(name, value)
				}
				w.WriteHeader(c.status)
				return true
			}
			err := g.keep("first", "", "text")
			assert.Equal(t, c.waits, fmt.Sprint(g.waits), name)
			assert.Equal(t, c.fails, err != nil, name)
			assert.NotErrorIs(t, err, ErrReadOnly, name)
		}
	}
}

func TestACreationThatSeemedToFailIsNotRepeated(t *testing.T) {
	g := newGitHub(t)
	g.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusBadGateway)
		}
		return false
	}
	require.NoError(t, g.keep("first", "", "text"))
	assert.Equal(t, []string{"text"}, g.shown())
}
