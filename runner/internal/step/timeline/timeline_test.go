package timeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func feed(read func([]byte), text string) {
	for line := range strings.Lines(text) {
		read([]byte(strings.TrimSpace(line)))
	}
}

func TestThreadsAndPreemption(t *testing.T) {
	var file bytes.Buffer
	trace := NewTrace(&file, 3)
	for _, delay := range []int{0, 50, 0} {
		sample := trace.NewSample()
		feed(sample.ReadStraceLine, fmt.Sprintf(`7 100.000000 futex(0x1, FUTEX_WAIT <unfinished ...>
			8 100.001000 write(1, "a <b>", 5) = 5 <0.002000>
			8 100.0%02[1]d000 exit(0) = ?
			7 100.0%02[1]d000 <... futex resumed>) = 0 <0.0%02[1]d000>
			7 100.0%02[1]d000 +++ exited with 0 +++`, 10+delay))
		feed(sample.ReadSwitchLine, fmt.Sprintf(`8 100.004000: PERF_RECORD_SWITCH OUT preempt
			6 100.004000: PERF_RECORD_SWITCH IN
			8 100.0%02d000: PERF_RECORD_SWITCH IN`, 5+delay))
	}
	require.NoError(t, trace.Close())
	assert.Equal(t, "traced, the slowest of 3 samples (number 2) took 60.0 ms against a median of 10.0 ms, with 50.0 ms more in preemption", trace.Explain())
	assert.Regexp(t, `\n2 +60.0 ms +2 +51.0 ms`, string(trace.Table()))

	var events []event
	require.NoError(t, json.Unmarshal(file.Bytes(), &events))
	assert.Contains(t, events, event{"X", "futex", 2, 14, 0, 60_000, map[string]string{"call": "futex(0x1, FUTEX_WAIT) = 0"}})
	assert.Contains(t, events, event{"X", preempted, 2, 17, 4000, 51_000, nil})
}

func TestLongEventsOutliveTheLimit(t *testing.T) {
	var file bytes.Buffer
	trace := NewTrace(&file, mostEvents/10)
	feed(trace.NewSample().ReadStraceLine, strings.Repeat("1 1.0 getpid() = 1 <0.000001>\n", 100)+"1 1.1 fsync(3) = 0 <0.5>")
	require.NoError(t, trace.Close())
	assert.True(t, trace.Cut())
	assert.Equal(t, 5, strings.Count(file.String(), `"getpid"`))
	assert.Contains(t, file.String(), `"fsync"`)
	assert.Contains(t, string(trace.Table()), " 101 ")
}
