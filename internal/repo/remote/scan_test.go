package remote

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/github/githubtest"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "serve" {
		os.Exit(m.Run())
	}
	if Serve(os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

const (
	specPath     = ".github/specs/ci.yaml"
	workflowPath = ".github/workflows/ci.yaml"
	ciSpec       = "name: CI\non: pull_request\njobs:\n  test:\n    project: cmake\n    matrix:\n      toolchain: [gcc, clang]\n"
)

// generated is a repository as `specc generate` leaves it.
func generated(t testing.TB, name, spec string) *githubtest.Repo {
	files := stamp.Files{specPath: []byte(spec)}
	rendering := pipeline.Render(files)
	require.Empty(t, drift.Invalid(rendering.Diagnostics, nil))
	maps.Copy(files, rendering.Files())
	maps.DeleteFunc(files, func(file string, _ []byte) bool { return untracked.Is(file) })
	return &githubtest.Repo{Name: name, Files: files}
}

func withoutSpecs(name string) *githubtest.Repo {
	return &githubtest.Repo{Name: name, Files: stamp.Files{"README.md": []byte(name), workflowPath: []byte("on: push")}}
}

func edit(repo *githubtest.Repo, file, from, to string) *githubtest.Repo {
	repo.Files[file] = bytes.Replace(repo.Files[file], []byte(from), []byte(to), 1)
	return repo
}

func scanner(t testing.TB, server *githubtest.Server) *Scanner {
	client, err := githubapi.New(githubapi.Config{URL: server.URL, Log: io.Discard, Timeout: 3 * time.Second, Backoff: time.Millisecond})
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	return &Scanner{Client: client, Renderer: NewRenderer(self, "serve"), Progress: new(strings.Builder)}
}

// summary gives a line for each finding and each thing not checked.
func summary(report drift.Report) (lines []string) {
	for _, d := range report.Drift {
		lines = append(lines, fmt.Sprintf("%s %s %s", d.Repo, d.File, d.Kind))
	}
	for _, u := range report.Unchecked {
		lines = append(lines, u.Repo+": "+u.Reason)
	}
	return lines
}

func scanOne(t *testing.T, repo *githubtest.Repo) drift.Report {
	report, err := scanner(t, githubtest.Start(t, repo)).Repository(t.Context(), "octo/"+repo.Name)
	require.NoError(t, err)
	return report
}

func TestAnOrganisationWithEveryKindOfRepository(t *testing.T) {
	t.Parallel()
	archived, deep, emptied := edit(generated(t, "archived", ciSpec), specPath, "CI", "Old"), generated(t, "deep", ciSpec), generated(t, "emptied", ciSpec)
	archived.Archived, deep.MaxListing = true, 3
	delete(deep.Files, ".specc/runner.tar.gz")
	delete(emptied.Files, specPath)
	linked := generated(t, "linked", ciSpec)
	linked.Files[".github/shared.yaml"], linked.Files[specPath], linked.Links = []byte(ciSpec), []byte("../shared.yaml"), []string{specPath}
	repos := []*githubtest.Repo{
		archived, deep, emptied, linked, {Name: "empty"},
		generated(t, "clean", ciSpec),
		edit(generated(t, "bumped", ciSpec), workflowPath, "actions/setup-go@b", "actions/setup-go@c"),
		edit(generated(t, "edited", ciSpec), workflowPath, "contents: read", "contents: write"),
		edit(generated(t, "invalid", ciSpec), specPath, "gcc", "gcx"),
		edit(generated(t, "large", ciSpec), specPath, "\n", strings.Repeat("\n", 2<<20)),
	}
	for i := range 120 {
		repos = append([]*githubtest.Repo{withoutSpecs(fmt.Sprint("other-", i))}, repos...)
	}
	server := githubtest.Start(t, repos...)
	s := scanner(t, server)
	report, err := s.Organisation(t.Context(), "octo")
	require.NoError(t, err)
	assert.Equal(t, []string{
		"octo/bumped " + workflowPath + " pin",
		"octo/deep .specc/runner.tar.gz missing",
		"octo/edited " + workflowPath + " edited",
		"octo/emptied " + workflowPath + " orphaned",
		"octo/emptied .specc/runner.tar.gz stale",
		"octo/invalid " + specPath + " stale",
		"octo/large " + specPath + " stale",
	}, summary(report))
	assert.Contains(t, fmt.Sprint(s.Progress), "130 repositories: 8 with specs, 1 archived")
	assert.Equal(t, 2*120, server.Requests("/other-"))
	assert.Zero(t, server.Requests("/archived"))
}

func TestFilesWhoseHashesMatchAreNotDownloaded(t *testing.T) {
	t.Parallel()
	server := githubtest.Start(t, generated(t, "clean", ciSpec))
	report, err := scanner(t, server).Repository(t.Context(), "octo/clean")
	require.NoError(t, err)
	assert.Empty(t, summary(report))
	assert.Equal(t, 1, server.Requests("/blobs/"), "the spec alone")
}

func TestOneBadRepositoryDoesNotStopTheRest(t *testing.T) {
	t.Parallel()
	var repos []*githubtest.Repo
	for _, name := range []string{"broken", "forbidden", "gone", "limited", "no-settings", "slow"} {
		repos = append(repos, edit(generated(t, name, ciSpec), workflowPath, "name: CI", "name: "+name))
	}
	server := githubtest.Start(t, repos...)
	var limited, slow atomic.Bool
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		switch asks := func(part string) bool { return strings.Contains(r.URL.Path, part) }; {
		case asks("/broken/git/blobs"):
			githubtest.Refuse(w, http.StatusInternalServerError, "Server Error")
		case asks("/forbidden/"), asks("/no-settings/actions"), asks("/no-settings/rules"):
			githubtest.Refuse(w, http.StatusForbidden, "No")
		case asks("/gone/"):
			githubtest.Refuse(w, http.StatusNotFound, "Not Found")
		case asks("/limited/") && !limited.Swap(true):
			w.Header().Set("Retry-After", "1")
			githubtest.Refuse(w, http.StatusTooManyRequests, "You have exceeded a secondary rate limit")
		case asks("/slow/") && !slow.Swap(true):
			<-r.Context().Done()
		default:
			return false
		}
		return true
	}
	report, err := scanner(t, server).Organisation(t.Context(), "octo")
	require.NoError(t, err)
	assert.Equal(t, []string{
		"octo/limited " + workflowPath + " edited",
		"octo/no-settings " + workflowPath + " edited",
		"octo/slow " + workflowPath + " edited",
	}, summary(drift.Report{Drift: report.Drift}))
	lines := summary(drift.Report{Unchecked: report.Unchecked})
	require.Len(t, lines, 5)
	for i, want := range []string{
		`^octo/broken: its (specs|generated files): GitHub answered 500`,
		`^octo/forbidden: its files: GitHub answered 403`,
		`^octo/gone: its files: GitHub answered 404`,
		`^octo/no-settings: whether its workflows are enabled: GitHub answered 403`,
		`^octo/no-settings: its rulesets: GitHub answered 403`,
	} {
		assert.Regexp(t, want, lines[i])
	}
}

func TestADisabledWorkflow(t *testing.T) {
	t.Parallel()
	repo := generated(t, "sleepy", ciSpec)
	repo.Files[".github/workflows/mine.yml"] = []byte("on: push")
	repo.States = map[string]string{workflowPath: "disabled_inactivity", ".github/workflows/mine.yml": "disabled_manually"}
	report := scanOne(t, repo)
	require.Equal(t, []string{"octo/sleepy " + workflowPath + " disabled"}, summary(report))
	assert.Equal(t, "gh workflow enable ci.yaml --repo octo/sleepy", report.Drift[0].Fix)

	delete(repo.States, workflowPath)
	assert.Empty(t, summary(scanOne(t, repo)))
}

func TestRequiredChecks(t *testing.T) {
	t.Parallel()
	repo := generated(t, "guarded", ciSpec)
	repo.Statuses = []string{"buildkite"}
	repo.Protection = `{"contexts": ["CI result", "specc check", "test (gcc)", "test (icc)", "buildkite"], "checks": [{"context": "codecov", "app_id": 254}]}`
	repo.Rules = "[" + strings.Repeat(`{"type": "code_scanning", "parameters": {"code_scanning_tools": []}},`, 100) +
		`{"type": "required_status_checks", "ruleset_source": "octo", "parameters": {"required_status_checks": [{"context": "lint", "integration_id": 15368}]}}]`
	report := scanOne(t, repo)
	require.Equal(t, []string{"octo/guarded .github/workflows required-check", "octo/guarded .github/workflows required-check"}, summary(report))
	assert.Equal(t, `branch protection requires "test (icc)" on main`, report.Drift[0].Details[0])
	assert.Equal(t, `a ruleset of octo requires "lint" on main`, report.Drift[1].Details[0])

	repo.HideProtection, repo.Rules = true, ""
	assert.Equal(t, []string{"octo/guarded: its branch protection: GitHub answered 403 (Resource not accessible by integration); GITHUB_TOKEN lacks the permission"},
		summary(scanOne(t, repo)))
}

func TestAPathFilterIsMendedAsAdvised(t *testing.T) {
	t.Parallel()
	filtered := strings.Replace(ciSpec, "on: pull_request", "on: {pull_request: {paths: [src/**]}}", 1)
	repo := generated(t, "filtered", filtered)
	repo.Protection = `{"contexts": ["CI result"]}`
	report := scanOne(t, repo)
	require.Equal(t, []string{"octo/filtered " + workflowPath + " required-check"}, summary(report))
	assert.Contains(t, report.Drift[0].Advice, "report: {required: true}")

	repo.Files = generated(t, "filtered", filtered+"report: {required: true}\n").Files
	assert.Empty(t, summary(scanOne(t, repo)))
}

func TestAPolicyWithoutEndMeetsTheDeadline(t *testing.T) {
	t.Parallel()
	repo := generated(t, "endless", ciSpec)
	repo.Files[".github/specs/policy.cue"] = []byte(`import "list"
_n: list.Range(0, 1000, 1)
_never: [for a in _n for b in _n for c in _n if a+b+c < 0 {a}]
`)
	s := scanner(t, githubtest.Start(t, repo))
	s.Renderer.Deadline = 300 * time.Millisecond
	report, err := s.Repository(t.Context(), "octo/endless")
	require.NoError(t, err)
	assert.Equal(t, []string{"octo/endless: its generated files: its specs and policies did not compile within 300ms"}, summary(report))
}

func TestAPolicyThatFillsMemoryMeetsTheLimit(t *testing.T) {
	t.Parallel()
	repo, policy := generated(t, "greedy", ciSpec), "_s0: \"0123456789abcdef\"\n"
	for i := range 26 {
		policy += fmt.Sprintf("_s%d: _s%d + _s%d\n", i+1, i, i)
	}
	repo.Files[".github/specs/policy.cue"] = []byte(policy)
	assert.Equal(t, []string{"octo/greedy: its generated files: its specs and policies did not compile within 512 MB"}, summary(scanOne(t, repo)))
}

func TestNamesThatLeadNowhere(t *testing.T) {
	t.Parallel()
	s := scanner(t, githubtest.Start(t))
	for name, want := range map[string]string{"octo": "is no name", "octo/..": "is no name", "a/b/c": "is no name", "octo/none": "404"} {
		_, err := s.Repository(t.Context(), name)
		assert.ErrorContains(t, err, want, name)
	}
	_, err := s.Organisation(t.Context(), "nobody")
	assert.ErrorContains(t, err, "cannot list the repositories of nobody")
}

// BenchmarkOrganisation scans 500 repositories, 50 of which use specc, at 50 ms
// a request. Its speed-up is over making the same requests one after another.
func BenchmarkOrganisation(b *testing.B) {
	var repos []*githubtest.Repo
	for i := range 500 {
		if i%10 == 0 {
			repos = append(repos, generated(b, fmt.Sprint("user-", i), fmt.Sprintf("%s# %d\n", ciSpec, i)))
		} else {
			repos = append(repos, withoutSpecs(fmt.Sprint("other-", i)))
		}
	}
	server := githubtest.Start(b, repos...)
	server.Latency = 50 * time.Millisecond
	for b.Loop() {
		s := scanner(b, server)
		s.Progress = os.Stderr
		report, err := s.Organisation(b.Context(), "octo")
		require.NoError(b, err)
		require.Empty(b, summary(report))
	}
	scans := float64(b.N)
	b.ReportMetric(float64(server.Requests(""))*server.Latency.Seconds()/b.Elapsed().Seconds(), "speed-up")
	b.ReportMetric(float64(server.Requests("/other-"))/450/scans, "requests/repo-without-specs")
	b.ReportMetric(float64(server.Requests("/user-"))/50/scans, "requests/repo-with-specs")
	b.ReportMetric(float64(server.Requests("/blobs/"))/50/scans, "downloads/repo-with-specs")
}
