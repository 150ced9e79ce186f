package testlog

import (
	"bytes"
	"strings"
)

const (
	excerptTail = 3 << 10
	excerptLine = 400
	clueLines   = 6
)

// clues are what assertion macros and runtimes print where a test goes wrong.
var clues = [...]string{": Failure", "Assertion ", "assertion ", "panicked at ", ": FAIL", ":FAIL", ": ERROR", ": error", "panic: "}

// Excerpt keeps what is worth reading of a test's output: the first sign of
// trouble, and the end.
type Excerpt struct {
	clue      []string
	tail      []byte
	sinceClue int // bytes
}

// Add takes one line, without its end.
func (e *Excerpt) Add(line []byte) {
	line = Plain(line[:min(len(line), excerptLine)])
	if len(e.clue) < clueLines && (len(e.clue) > 0 || isClue(line)) {
		e.clue = append(e.clue, string(line))
	}
	if len(e.clue) > 0 {
		e.sinceClue += len(line) + 1
	}
	e.tail = append(append(e.tail, line...), '\n')
	if len(e.tail) > 2*excerptTail {
		e.tail = e.tail[:copy(e.tail, e.end())]
	}
}

func isClue(line []byte) bool {
	for _, clue := range &clues {
		if bytes.Contains(line, []byte(clue)) {
			return true
		}
	}
	return false
}

// end is the whole lines that fit in the tail.
func (e *Excerpt) end() []byte {
	if len(e.tail) <= excerptTail {
		return e.tail
	}
	_, whole, _ := bytes.Cut(e.tail[len(e.tail)-excerptTail:], []byte("\n"))
	return whole
}

func (e *Excerpt) String() string {
	text := string(e.end())
	if e.sinceClue > len(text) {
		text = strings.Join(e.clue, "\n") + "\n[…]\n" + text
	}
	return strings.ToValidUTF8(strings.Trim(text, "\n"), "\uFFFD")
}

// Plain takes a terminal's colours out of a line.
func Plain(line []byte) []byte {
	const introducer = "\x1b["
	before, after, coloured := bytes.Cut(line, []byte(introducer))
	if !coloured {
		return line
	}
	plain := bytes.Clone(before)
	for piece := range bytes.SplitSeq(after, []byte(introducer)) {
		piece = bytes.TrimLeft(piece, "0123456789;?")
		plain = append(plain, piece[min(1, len(piece)):]...)
	}
	return plain
}
