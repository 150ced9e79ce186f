package remote

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/github/githubtest"
)

// TestNoFaultReadsAsClean spoils each request of a scan in turn, in every way.
func TestNoFaultReadsAsClean(t *testing.T) {
	t.Parallel()
	repo := generated(t, "guarded", "on: pull_request\njobs: {test: {runs-on: ubuntu-24.04, steps: [run: make]}}\n")
	repo.Protection = fmt.Sprintf(`{"checks": [{"context": "test", "app_id": %d}]}`, githubtest.ActionsApp)
	server := githubtest.Start(t, repo)
	var paths []string
	server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		paths = append(paths, r.URL.Path)
		return false
	}
	report, err := scanner(t, server).Repository(t.Context(), "octo/guarded")
	require.NoError(t, err)
	require.Empty(t, summary(report))
	require.Contains(t, paths, "/apps/github-actions")

	for _, path := range paths {
		for _, fault := range []struct {
			status int
			body   string
		}{
			{200, ""}, {200, "null"}, {200, "{}"}, {200, "[{}]"}, {200, `{"message": "ok"}`}, {200, "<html>Sign in</html>"}, {200, `{"tree": [`}, {200, `{"total_count": 0}`},
			{200, `{"tree": [{}], "workflows": [], "total_count": 1, "protected": true, "protection": {"required_status_checks": {}}}`},
			{202, "{}"}, {204, ""}, {304, ""}, {404, "{}"}, {409, `{"message": "Git Repository is unavailable."}`},
			{500, `{"message": "Upgrade to GitHub Pro: the repository is empty"}`}, {502, "{}"},
		} {
			spoiled := githubtest.Start(t, repo)
			spoiled.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path == path {
					w.WriteHeader(fault.status)
					fmt.Fprint(w, fault.body)
				}
				return r.URL.Path == path
			}
			report, err := scanner(t, spoiled).Repository(t.Context(), "octo/guarded")
			assert.True(t, err != nil || report.Unchecked != nil, "%s answered %v", path, fault)
			assert.Empty(t, report.Drift, "%s answered %v", path, fault)
		}
	}
}

func TestAnOrganisationThatCannotBeListedIsNotEmpty(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"", "null", "{}", "[{}]"} {
		server := githubtest.Start(t)
		server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			fmt.Fprint(w, body)
			return true
		}
		report, err := scanner(t, server).Organisation(t.Context(), "octo")
		assert.True(t, err != nil || report.Unchecked != nil, body)
	}
}

func TestASpecThatIsNearlyNamedRightIsUnchecked(t *testing.T) {
	t.Parallel()
	repo := withoutSpecs("near")
	repo.Files[strings.Replace(specPath, ".yaml", ".YAML", 1)] = []byte(ciSpec)
	assert.Contains(t, fmt.Sprint(summary(scanOne(t, repo))), `its files: specc does not read ".github/specs/ci.YAML"`)
}

func TestAConfigurationThatIsNearlyNamedRightIsUnchecked(t *testing.T) {
	t.Parallel()
	repo := generated(t, "near", ciSpec)
	repo.Files[".github/specc.YML"] = []byte("check: false\n")
	assert.Contains(t, fmt.Sprint(summary(scanOne(t, repo))), `its files: specc does not read ".github/specc.YML"`)
}
