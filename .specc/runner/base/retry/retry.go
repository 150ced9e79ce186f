// Package retry decides whether a request to GitHub's API is made again, and when.
package retry

import (
	"bytes"
	"net/http"
	"strconv"
	"time"
)

// Fault is what went wrong with a request. The zero Fault is one that got no
// usable reply, which may well pass.
type Fault struct {
	// Lasting says that asking again would give the same.
	Lasting   bool
	RateLimit bool
	// Wait is how long the server wants to be left alone. A rate limit's may be 0.
	Wait time.Duration
}

// Of reads a reply. Only a rate limit and a server's fault are worth another try.
func Of(status int, header http.Header, body []byte) Fault {
	seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32)
	fault := Fault{RateLimit: isRateLimit(status, header, body)}
	switch {
	case !fault.RateLimit && status < http.StatusInternalServerError:
		fault.Lasting = true
	case err == nil:
		fault.Wait = time.Duration(max(seconds, 0)) * time.Second
	case fault.RateLimit:
		fault.Wait = untilReset(header)
	}
	return fault
}

// isRateLimit tells both kinds of limit from a lack of permission, which is a 403 too.
func isRateLimit(status int, header http.Header, body []byte) bool {
	return status == http.StatusTooManyRequests || status == http.StatusForbidden &&
		(header.Get("Retry-After") != "" || header.Get("X-RateLimit-Remaining") == "0" ||
			bytes.Contains(body, []byte("rate limit")) || bytes.Contains(body, []byte("rate-limits")))
}

// untilReset is a minute where the reply does not say, as GitHub's documentation asks.
func untilReset(header http.Header) time.Duration {
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil || header.Get("X-RateLimit-Remaining") != "0" {
		return time.Minute
	}
	// The reset is by the server's clock.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset, 0).Sub(now), time.Second)
}

// Budget is what is left for the retries of one request, or of several together.
type Budget struct {
	Retries int
	Waiting time.Duration
	// Backoff is the next wait for a fault that names none. Each retry doubles it.
	Backoff time.Duration
}

// Spend gives the wait before the next try, or false if there is to be none.
func (b *Budget) Spend(fault Fault) (wait time.Duration, again bool) {
	if wait = fault.Wait; wait == 0 && !fault.RateLimit {
		wait = b.Backoff
	}
	if fault.Lasting || b.Retries == 0 || wait > b.Waiting {
		return 0, false
	}
	b.Retries, b.Waiting, b.Backoff = b.Retries-1, b.Waiting-wait, 2*b.Backoff
	return wait, true
}
