package testlog

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Progress reads the "3/12 name verdict" lines of CTest or Meson. Their result
// files hold all that a test printed, and are lost when a test hangs.
type Progress struct {
	log     *Log
	verdict func(line []byte) (verdict, bool)

	total       string
	seen        map[string]bool // by position
	running     []string
	ended       map[string]*Case // by name, for repeats
	failedEarly map[string]bool  // in a run before the numbered one
	failed      *Case            // whose output is coming in
	output      Excerpt
}

type verdict struct {
	position, total string
	Case
}

// CTest reads the output of ctest --output-on-failure.
func CTest(log *Log) *Progress { return newProgress(log, ctestVerdict) }

// Meson reads the output of meson test --print-errorlogs.
func Meson(log *Log) *Progress { return newProgress(log, mesonVerdict) }

func newProgress(log *Log, verdict func([]byte) (verdict, bool)) *Progress {
	return &Progress{log: log, verdict: verdict, seen: map[string]bool{}, ended: map[string]*Case{}, failedEarly: map[string]bool{}}
}

var (
	ctestStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ +Start +\d+: (.+)`) })
	ctestLine  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^ *(?:(\d+)/(\d+) +)?(?:Test|MemCheck) +#\d+: (.+?) \.+(?: +(Passed)|([^.]*\*\*\*.*?))(?: *([\d.]+) sec)?$`)
	})
	mesonLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^ *(\d+)/(\d+) (.+?) +(OK|SKIP|IGNORED|EXPECTEDFAIL|FAIL|ERROR|TIMEOUT|INTERRUPT|UNEXPECTEDPASS) +([\d.]+)s(?: +(.*))?$`)
	})
)

func ctestVerdict(line []byte) (verdict, bool) {
	// A reason that quotes a regular expression runs over several lines, and the time comes on the last.
	if !bytes.Contains(line, []byte(" #")) {
		return verdict{}, false
	}
	match := ctestLine().FindStringSubmatch(string(line))
	if match == nil {
		return verdict{}, false
	}
	c, words := Case{Name: match[3], Seconds: seconds(match[6])}, strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSuffix(match[5], "Exception:"), "***", " ")), " ")
	switch {
	case match[4] != "":
	case strings.HasPrefix(words, "Skipped") || strings.Contains(words, "(Disabled)"):
		c.Status = Skipped
	default:
		c.Status, c.Details = Failed, &Details{Message: words}
	}
	return verdict{match[1], match[2], c}, true
}

func mesonVerdict(line []byte) (verdict, bool) {
	if rest := bytes.TrimLeft(line, " 0123456789"); len(rest) == len(line) || !bytes.HasPrefix(rest, []byte("/")) {
		return verdict{}, false
	}
	match := mesonLine().FindStringSubmatch(string(line))
	if match == nil {
		return verdict{}, false
	}
	c := Case{Name: match[3], Seconds: seconds(match[5])}
	switch match[4] {
	case "OK", "EXPECTEDFAIL":
	case "SKIP", "IGNORED":
		c.Status = Skipped
	default:
		c.Status, c.Details = Failed, &Details{Message: strings.TrimSpace(match[4] + " " + match[6])}
	}
	return verdict{match[1], match[2], c}, true
}

func seconds(text string) float32 {
	if value, err := strconv.ParseFloat(text, 64); err == nil && value >= 0 && value < 1e9 {
		return float32(value)
	}
	return 0
}

// mostRunning bounds the tests that a reader follows at once.
const mostRunning = 512

// Line takes the next line of output.
func (p *Progress) Line(line []byte) {
	line = Plain(line)
	if v, ok := p.verdict(line); ok && p.take(v) {
		return
	}
	if bytes.Contains(line, []byte(" Start ")) {
		if match := ctestStart().FindSubmatch(line); match != nil && len(p.running) < mostRunning {
			p.running = append(p.running, clip(string(match[1]), longestName))
			return
		}
	}
	switch {
	case p.failed == nil:
	case bytes.HasPrefix(line, []byte("Summary of Failures:")) || bytes.Contains(line, []byte("% tests passed, ")):
		p.End()
	default:
		p.output.Add(line)
	}
}

// take refuses the verdicts of a driver that a test ran, and the repeats in a
// summary: each position is given out once.
func (p *Progress) take(v verdict) bool {
	started := slices.Index(p.running, v.Name)
	if started >= 0 {
		p.running = slices.Delete(p.running, started, started+1)
	}
	if v.position == "" {
		if started >= 0 {
			p.repeat(v.Case)
		}
		return started >= 0
	}
	if p.total == "" {
		p.total = strings.Clone(v.total)
	}
	if v.total != p.total || p.seen[v.position] || len(v.position) > len(v.total) {
		return false
	}
	p.End()
	p.seen[strings.Clone(v.position)] = true
	if p.failedEarly[v.Name] && v.Status == Passed {
		v.Status = Flaky
	}
	if c := p.log.Add(v.Case); c != nil {
		p.ended[c.Name] = c
		if c.Status == Failed {
			p.failed = c
		}
	}
	return true
}

// repeat takes a run without a position: ctest --repeat numbers only a test's first run, or its last.
func (p *Progress) repeat(now Case) {
	p.End()
	switch before := p.ended[now.Name]; {
	case before == nil && now.Status == Failed && len(p.failedEarly) < mostRunning:
		p.failedEarly[clip(now.Name, longestName)] = true
	case before == nil:
	case now.Status == Failed:
		before.Status, before.Details = Failed, now.Details
	case before.Status == Failed && now.Status == Passed:
		before.Status = Flaky
	}
}

// End says that the output is over.
func (p *Progress) End() {
	p.log.Explain(p.failed, p.output.String())
	p.failed, p.output = nil, Excerpt{}
}

// Running names the tests that started and did not end. Meson does not say.
func (p *Progress) Running() []string { return p.running }
