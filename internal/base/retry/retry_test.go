package retry

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	const noon, halfAMinuteLater = "Tue, 01 Jan 2030 12:00:00 GMT", "1893499230"
	type pairs = map[string]string
	lasting := Fault{Lasting: true}
	limit := func(wait time.Duration) Fault { return Fault{RateLimit: true, Wait: wait} }
	for name, c := range map[string]struct {
		status int
		header pairs
		body   string
		want   Fault
	}{
		"the last request of an hour": {200, pairs{"X-RateLimit-Remaining": "0"}, "", lasting},
		"no permission":               {403, pairs{"X-RateLimit-Remaining": "9"}, "not accessible", lasting},
		"not found":                   {404, pairs{"Retry-After": "5"}, "", lasting},
		"a server's fault":            {502, nil, "", Fault{}},
		"a server that names a wait":  {503, pairs{"Retry-After": "5"}, "", Fault{Wait: 5 * time.Second}},
		"a limit that names none":     {429, nil, "", limit(time.Minute)},
		"a limit in words alone":      {403, nil, "a secondary rate limit", limit(time.Minute)},
		"a wait outranks a reset":     {403, pairs{"Retry-After": "7", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, "", limit(7 * time.Second)},
		"a negative wait":             {429, pairs{"Retry-After": "-7"}, "", limit(0)},
		"a wait that would overflow":  {429, pairs{"Retry-After": "99999999999"}, "", limit(time.Minute)},
		"by the server's clock":       {403, pairs{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": halfAMinuteLater, "Date": noon}, "", limit(30 * time.Second)},
		"a reset that has come":       {403, pairs{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, "", limit(time.Second)},
		"the reset of another limit":  {429, pairs{"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": "1"}, "", limit(time.Minute)},
	} {
		header := http.Header{}
		for name, value := range c.header {
			header.Set(name, value)
		}
		assert.Equal(t, c.want, Of(c.status, header, []byte(c.body)), name)
	}
}

func TestABudgetEndsWithItsRetriesOrItsTime(t *testing.T) {
	for fault, want := range map[Fault][]time.Duration{
		{}:                          {1, 2, 4, 8},
		{Wait: 9}:                   {9, 9},
		{RateLimit: true}:           {0, 0, 0, 0},
		{RateLimit: true, Wait: 21}: nil,
		{Lasting: true}:             nil,
	} {
		budget := Budget{Retries: 4, Waiting: 20, Backoff: 1}
		var waits []time.Duration
		for wait, again := budget.Spend(fault); again; wait, again = budget.Spend(fault) {
			waits = append(waits, wait)
		}
		assert.Equal(t, want, waits, "%+v", fault)
	}
}
