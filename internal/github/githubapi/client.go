// Package githubapi sets up go-github for specc: any API host, patience with
// rate limits and passing faults, and a token that goes to that host alone.
package githubapi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"example.com/specc/internal/model/version"
)

// Config says where the API is. Zero durations take the defaults.
type Config struct {
	// URL is the API's root: with /api/v3 for GitHub Enterprise Server, and empty for github.com.
	URL   string
	Token string
	// Log is told about waits for a rate limit.
	Log io.Writer
	// Timeout bounds one attempt, and Backoff is the wait before the second.
	Timeout, Backoff time.Duration
}

// New makes a client.
func New(config Config) (*github.Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(config.URL, "https://api.github.com"), "/") + "/")
	if err != nil || base.Host == "" || base.User != nil || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("GITHUB_API_URL must be an address like https://github.example.com/api/v3")
	}
	config.Token = strings.TrimSpace(config.Token)
	config.Timeout = cmp.Or(config.Timeout, 15*time.Second) // GitHub itself gives a request 10
	config.Backoff = cmp.Or(config.Backoff, 500*time.Millisecond)
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = 64
	client := github.NewClient(&http.Client{Transport: &transport{Config: config, base: base, next: next}})
	// WithEnterpriseURLs would append api/v3 to an address that is already whole.
	client.BaseURL, client.UserAgent = base, "specc/"+version.Release
	return client, nil
}

// Status is the HTTP status behind an error, and 0 when there was no reply.
func Status(err error) int {
	if reply, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return reply.Response.StatusCode
	}
	return 0
}

// Unexpected is the error of a successful reply that lacks what GitHub's always has.
func Unexpected(lacking string) error {
	return errors.New("GitHub's reply cannot be understood: it has no " + lacking)
}

// Says reports whether an error is a refusal with this status and these words.
func Says(err error, status int, words string) bool {
	reply, ok := errors.AsType[*github.ErrorResponse](err)
	return ok && reply.Response.StatusCode == status && strings.Contains(strings.ToLower(reply.Message), strings.ToLower(words))
}

// Explain words an error of the client's for a user.
func Explain(err error) string {
	if reply, ok := errors.AsType[*github.ErrorResponse](err); ok {
		status := reply.Response.StatusCode
		text := fmt.Sprintf("GitHub answered %d (%s)", status, cmp.Or(reply.Message, http.StatusText(status)))
		return text + remedies[status]
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

var remedies = map[int]string{
	http.StatusUnauthorized: "; set GITHUB_TOKEN to a valid token",
	http.StatusForbidden:    "; GITHUB_TOKEN lacks the permission",
	http.StatusNotFound:     "; it does not exist, or GITHUB_TOKEN may not see it",
}

// Pages collects every page of a list.
func Pages[T any](fetch func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for page := (github.ListOptions{PerPage: 100}); ; {
		items, reply, err := fetch(page)
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); reply.NextPage <= page.Page {
			return all, nil
		}
		page.Page = reply.NextPage
	}
}
