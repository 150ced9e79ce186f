package comment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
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
	retries     int
	waited      time.Duration
}

// refusal is an answer that is no success.
type refusal struct {
	status  int
	message string
	// wait is set when a rate limit was hit.
	wait time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("GitHub answered %d: %s", r.status, r.message) }

// call is send with retries, for requests that may safely be made twice.
func (c *client) call(ctx context.Context, method, path string, in, out any) (more bool, err error) {
	for {
		if more, err = c.send(ctx, method, path, in, out); err == nil || !c.backOff(ctx, err) {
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
	_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&answer) // a proxy's error page is not JSON
	refused := &refusal{status: response.StatusCode, message: answer.Message}
	after, afterErr := strconv.Atoi(response.Header.Get("Retry-After"))
	reset, resetErr := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	switch {
	case afterErr == nil:
		refused.wait = max(time.Duration(after)*time.Second, time.Second)
	case refused.status != http.StatusForbidden && refused.status != http.StatusTooManyRequests:
	case resetErr == nil && response.Header.Get("X-Ratelimit-Remaining") == "0":
		refused.wait = max(time.Until(time.Unix(reset, 0)), time.Second)
	case refused.status == http.StatusTooManyRequests || strings.Contains(answer.Message, "rate limit"):
		refused.wait = time.Minute
	}
	return refused
}

// backOff waits if the request that failed with err is worth another try.
func (c *client) backOff(ctx context.Context, err error) bool {
	wait := time.Second << c.retries
	if refused, ok := errors.AsType[*refusal](err); ok {
		if refused.wait > 0 {
			wait = refused.wait
		} else if refused.status < http.StatusInternalServerError {
			return false
		}
	}
	if c.retries == mostRetries || c.waited+wait > mostWaiting {
		return false
	}
	c.retries++
	c.waited += wait
	return c.sleep(ctx, wait) == nil
}

// refusedWith reports whether err has the status, and is no rate limit.
func refusedWith(err error, status int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == status && refused.wait == 0
}
