package githubapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const token = "ghp_secret"

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, url string, timeout time.Duration) (*github.Client, *strings.Builder) {
	log := new(strings.Builder)
	client, err := New(Config{URL: url, Token: token + "\n", Log: log, Timeout: timeout, Backoff: time.Millisecond})
	require.NoError(t, err)
	return client, log
}

func get(t *testing.T, client *github.Client) error {
	_, _, err := client.Repositories.Get(t.Context(), "octo", "repo")
	return err
}

func reply(status int, message string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"message": %q}`, message)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestPassingFaultsAreRetried(t *testing.T) {
	const noon = "Tue, 01 Jan 2030 12:00:00 GMT"
	for name, test := range map[string]struct {
		first http.HandlerFunc
		log   string
	}{
		"server fault":    {first: reply(http.StatusBadGateway, "")},
		"no body":         {first: func(http.ResponseWriter, *http.Request) {}},
		"no answer":       {first: hang},
		"secondary limit": {reply(http.StatusTooManyRequests, "", "Retry-After", "1"), "waiting 1s for GitHub's rate limit\n"},
		"secondary, 403":  {first: reply(http.StatusForbidden, "", "Retry-After", "0")},
		"primary limit, by the server's clock": {
			reply(http.StatusForbidden, "", "X-RateLimit-Remaining", "0", "Date", noon, "X-RateLimit-Reset", "1893499201"),
			"waiting 1s for GitHub's rate limit\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			client, log := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) == 1 {
					test.first(w, r)
				} else {
					fmt.Fprint(w, "{}")
				}
			}), 2*time.Second)
			require.NoError(t, get(t, client))
			assert.Greater(t, requests.Load(), int32(1))
			assert.Equal(t, test.log, log.String())
		})
	}
}

func TestLastingFaultsAreExplained(t *testing.T) {
	for want, test := range map[string]struct {
		handler  http.HandlerFunc
		requests int32
	}{
		"GitHub answered 500 (Internal Server Error)":       {reply(http.StatusInternalServerError, ""), 2 * maxFailures},
		"403 (Resource not accessible); GITHUB_TOKEN lacks": {reply(http.StatusForbidden, "Resource not accessible"), 2},
		"401 (Bad credentials ***); set GITHUB_TOKEN":       {reply(http.StatusUnauthorized, "Bad credentials "+token), 2},
		"rate limit does not let up":                        {reply(http.StatusTooManyRequests, "", "Retry-After", "0"), 2 * maxRefusals},
		"rate limit is used up until":                       {reply(http.StatusTooManyRequests, "", "Retry-After", "3000"), 1},
	} {
		var requests atomic.Int32
		client, _ := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			test.handler(w, r)
		}), 0)
		for range 2 {
			assert.Contains(t, Explain(get(t, client)), want)
		}
		assert.Equal(t, test.requests, requests.Load(), want)
	}
	client, _ := connect(t, serve(t, hang), 20*time.Millisecond)
	assert.Equal(t, "GitHub gave no answer within 20ms", Explain(get(t, client)))
}

func TestTheLastRequestOfAnHourDoesNotEndTheClient(t *testing.T) {
	client, _ := connect(t, serve(t, reply(http.StatusOK, "", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "4000000000")), 0)
	require.NoError(t, get(t, client))
	require.NoError(t, get(t, client))
}

func TestTheTokenGoesToTheAPIAlone(t *testing.T) {
	seen := make(chan string, 2)
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		fmt.Fprint(w, "{}")
	})
	client, _ := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.URL.Path + " " + r.Header.Get("Authorization")
		http.Redirect(w, r, elsewhere, http.StatusFound)
	})+"/api/v3", 0)
	require.NoError(t, get(t, client))
	assert.Equal(t, "/api/v3/repos/octo/repo Bearer "+token, <-seen)
	assert.Empty(t, <-seen)
}

func TestABadAddressIsRefusedAndNotShown(t *testing.T) {
	for _, url := range []string{"github.example.com", "ftp://127.0.0.1", "https://user:" + token + "@127.0.0.1"} {
		_, err := New(Config{URL: url})
		require.ErrorContains(t, err, "GITHUB_API_URL")
		assert.NotContains(t, err.Error(), token)
	}
}
