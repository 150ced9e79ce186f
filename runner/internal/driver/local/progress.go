package local

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
)

// progress shows what the running cells are doing: on a terminal in lines that
// are redrawn, and elsewhere in a line now and then.
type progress struct {
	mutex       sync.Mutex
	out         io.Writer
	live        bool
	width       int
	total, done int
	running     []*activity
	drawn       int
	ticker      *time.Ticker
	stopped     chan struct{}
}

type activity struct {
	id, status     string
	began, printed time.Time
}

func isTerminal(w io.Writer, env proc.Env) bool {
	file, ok := w.(*os.File)
	if !ok || env["TERM"] == "dumb" {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func newProgress(r Request, total int) *progress {
	p := &progress{
		out: r.Stderr, live: isTerminal(r.Stderr, r.Env) && !r.Verbose, width: 80, total: total,
		ticker: time.NewTicker(time.Second), stopped: make(chan struct{}),
	}
	if columns, err := strconv.Atoi(r.Env["COLUMNS"]); err == nil && columns > 20 {
		p.width = columns
	}
	go func() {
		for {
			select {
			case <-p.stopped:
				return
			case <-p.ticker.C:
				p.change(func() {})
			}
		}
	}()
	return p
}

func (p *progress) update(id, status string) {
	p.change(func() {
		i := slices.IndexFunc(p.running, func(a *activity) bool { return a.id == id })
		if i < 0 {
			i, p.running = len(p.running), append(p.running, &activity{id: id, began: time.Now()})
		}
		a := p.running[i]
		a.status = result.Printable(status)
		if !p.live && time.Since(a.printed) > 5*time.Second {
			a.printed = time.Now()
			fmt.Fprintf(p.out, "%s: %s\n", id, a.status)
		}
	})
}

func (p *progress) finish(id string, status result.Status) {
	p.change(func() {
		p.running = slices.DeleteFunc(p.running, func(a *activity) bool { return a.id == id })
		if p.done++; p.total > 1 {
			fmt.Fprintf(p.out, "[%d/%d] %s: %s\n", p.done, p.total, id, status)
		}
	})
}

func (p *progress) stop() {
	p.ticker.Stop()
	close(p.stopped)
	p.change(func() { p.running = nil })
}

// change takes the live lines off the screen, applies a change, and draws them again.
func (p *progress) change(apply func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.drawn > 0 {
		fmt.Fprintf(p.out, "\x1b[%dF\x1b[J", p.drawn)
	}
	apply()
	if !p.live {
		return
	}
	for _, a := range p.running {
		line := []rune(fmt.Sprintf("%5s  %s: %s", time.Since(a.began).Round(time.Second), a.id, a.status))
		fmt.Fprintln(p.out, string(line[:min(len(line), p.width-1)])) // a line that wraps could not be taken back
	}
	p.drawn = len(p.running)
}

// follow copies a log to out as it grows, until the function returned is called.
// The cell writes to the file itself, so that a background process holds no pipe of ours.
func follow(path string, out io.Writer) (stop func()) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	stopping := make(chan struct{})
	var copying sync.WaitGroup
	copying.Go(func() {
		defer file.Close()
		for last := false; !last; {
			select {
			case <-stopping:
				last = true
			case <-time.After(100 * time.Millisecond):
			}
			_, _ = io.Copy(out, file) // the file still has what the screen has lost
		}
	})
	return func() { close(stopping); copying.Wait() }
}
