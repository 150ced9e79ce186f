package githubapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"example.com/specc/internal/base/retry"
	"example.com/specc/internal/base/wait"
)

const (
	maxFailures = 3 // of one request, by timeouts and server faults
	maxRefusals = 5 // of one request, by rate limits
	// maxWait is the longest pause for a rate limit. The hourly one is not worth sitting out.
	maxWait = 5 * time.Minute
	maxBody = 64 << 20
)

// A transport makes requests that have no body, and so can be repeated.
type transport struct {
	Config
	base *url.URL
	next http.RoundTripper

	mutex  sync.Mutex
	resume time.Time // a rate limit holds back every request, not only the refused one
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	budget := retry.Budget{Retries: maxFailures - 1, Waiting: maxWait, Backoff: t.Backoff}
	for refusals := 0; ; {
		if err := t.awaitLimit(request.Context()); err != nil {
			return nil, err
		}
		var fault retry.Fault
		reply, body, err := t.attempt(request)
		if err == nil {
			fault = retry.Of(reply.StatusCode, reply.Header, body)
		}
		if fault.RateLimit {
			t.pause(fault.Wait)
			if refusals++; refusals == maxRefusals {
				return nil, errors.New("GitHub's rate limit does not let up; try again later")
			}
			continue
		}
		delay, again := budget.Spend(fault)
		if !again && err == nil {
			// Given a count of 0, go-github would refuse the next request without waiting.
			reply.Header.Del("X-RateLimit-Remaining")
			reply.Header.Del("X-RateLimit-Reset")
		}
		if !again {
			return reply, err
		}
		if err := wait.For(request.Context(), delay); err != nil {
			return nil, err
		}
	}
}

// attempt reads the whole reply, so that the timeout covers a body that trickles.
func (t *transport) attempt(original *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeoutCause(original.Context(), t.Timeout, fmt.Errorf("GitHub gave no answer within %s", t.Timeout))
	defer cancel()
	request := original.Clone(ctx)
	if t.Token != "" && request.URL.Scheme == t.base.Scheme && request.URL.Host == t.base.Host {
		request.Header.Set("Authorization", "Bearer "+t.Token)
	}
	reply, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, reply.Body, maxBody))
	if reply.Body.Close(); err != nil {
		return nil, nil, err
	}
	if t.Token != "" && reply.StatusCode >= http.StatusBadRequest {
		body = bytes.ReplaceAll(body, []byte(t.Token), []byte("***")) // error messages are printed
	}
	// go-github takes an empty body, or null, for a thing that has nothing in it.
	raw := strings.Contains(request.Header.Get("Accept"), ".raw")
	if reply.StatusCode < http.StatusMultipleChoices && !raw && (!json.Valid(body) || string(bytes.TrimSpace(body)) == "null") {
		return nil, nil, Unexpected("JSON")
	}
	reply.Body, reply.Request = io.NopCloser(bytes.NewReader(body)), original
	return reply, body, nil
}

func (t *transport) pause(delay time.Duration) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	now := time.Now()
	if delay > 0 && delay <= maxWait && t.resume.Before(now) {
		fmt.Fprintf(t.Log, "waiting %s for GitHub's rate limit\n", delay.Round(time.Second))
	}
	if resume := now.Add(delay); resume.After(t.resume) {
		t.resume = resume
	}
}

func (t *transport) awaitLimit(ctx context.Context) error {
	t.mutex.Lock()
	resume := t.resume
	t.mutex.Unlock()
	if time.Until(resume) <= maxWait {
		return wait.For(ctx, time.Until(resume))
	}
	remedy := "try again then"
	if t.Token == "" {
		remedy = "set GITHUB_TOKEN for a higher one"
	}
	return fmt.Errorf("GitHub's rate limit is used up until %s; %s", resume.UTC().Format("15:04 UTC"), remedy)
}
