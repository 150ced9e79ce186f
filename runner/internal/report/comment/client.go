package comment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"example.com/specc/internal/base/retry"
	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/proc"
)

// The bounds on retries, for all requests of one Keep together.
const (
	mostRetries    = 6
	mostWaiting    = 3 * time.Minute
	requestTimeout = 30 * time.Second
)

// client calls the REST API of one repository.
type client struct {
	base, token string
	sleep       func(context.Context, time.Duration) error
	budget      retry.Budget
}

func newClient(env proc.Env) client {
	return client{
		base: env["GITHUB_API_URL"] + "/repos/" + env["GITHUB_REPOSITORY"], token: env["GITHUB_TOKEN"],
		sleep: wait.For, budget: retry.Budget{Retries: mostRetries, Waiting: mostWaiting, Backoff: time.Second},
	}
}

// refusal is an answer that is no success.
type refusal struct {
	status  int
	message string
	retry.Fault
}

func (r *refusal) Error() string { return fmt.Sprintf("GitHub answered %d: %s", r.status, r.message) }

// get retries by itself, since a read may safely be made twice.
func (c *client) get(ctx context.Context, path string, out any) (more bool, err error) {
	for {
		if more, err = c.send(ctx, http.MethodGet, path, nil, out); err == nil || !c.backOff(ctx, err) {
			return more, err
		}
	}
}

// send makes one request, and reports whether the answer has a next page.
func (c *client) send(ctx context.Context, method, path string, in, out any) (more bool, err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return false, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "specc")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return false, readRefusal(response)
	}
	if out != nil {
		err = json.NewDecoder(response.Body).Decode(out)
	}
	return strings.Contains(response.Header.Get("Link"), `rel="next"`), err
}

func readRefusal(response *http.Response) *refusal {
	answer := struct{ Message string }{http.StatusText(response.StatusCode)}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // the status says enough
	_ = json.Unmarshal(body, &answer)                          // a proxy's error page is not JSON
	return &refusal{response.StatusCode, answer.Message, retry.Of(response.StatusCode, response.Header, body)}
}

// backOff waits if the request that failed with err is worth another try.
func (c *client) backOff(ctx context.Context, err error) bool {
	var fault retry.Fault
	if refused, ok := errors.AsType[*refusal](err); ok {
		fault = refused.Fault
	}
	delay, again := c.budget.Spend(fault)
	return again && c.sleep(ctx, delay) == nil
}

// refusedWith reports whether err has the status, and is no rate limit.
func refusedWith(err error, status int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == status && !refused.RateLimit
}
