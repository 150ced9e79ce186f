package testlog

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
)

// scanner reads XML tag by tag. encoding/xml would hold each text whole, and
// refuse the control characters that test programs put in their reports.
type scanner struct {
	in *bufio.Reader
	// text takes the text before each tag, when it is set.
	text *Excerpt
	line []byte
	// Every tag uses these anew. A flood of tags would otherwise make garbage faster than it is collected.
	attributes   map[string]string
	word, quoted []byte
}

func newScanner(in io.Reader) scanner {
	return scanner{in: bufio.NewReaderSize(in, 64<<10), attributes: map[string]string{}, word: make([]byte, 0, excerptLine)}
}

// tag holds its attributes until the next one is read.
type tag struct {
	name          string
	attributes    map[string]string
	opens, closes bool
}

const (
	longestValue   = 4 << 10
	mostAttributes = 32
)

func (s *scanner) next() (tag, error) {
	for {
		if err := s.until("<", true); err != nil {
			return tag{}, err
		}
		var err error
		switch ahead, _ := s.in.Peek(len("![CDATA[")); { // a short peek is handled by the next read
		case bytes.HasPrefix(ahead, []byte("![CDATA[")):
			_, _ = s.in.Discard(len(ahead))
			err = s.until("]]>", false)
		case bytes.HasPrefix(ahead, []byte("!--")):
			text := s.text
			s.text = nil
			err = s.until("-->", false)
			s.text = text
		case len(ahead) > 0 && (ahead[0] == '/' || ahead[0]|0x20 >= 'a' && ahead[0]|0x20 <= 'z'):
			return s.tag()
		}
		if err != nil {
			return tag{}, err
		}
	}
}

// until reads text up to a terminator.
func (s *scanner) until(terminator string, escaped bool) error {
	for {
		piece, err := s.in.ReadSlice(terminator[0])
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if err == nil {
			piece = piece[:len(piece)-1]
		}
		s.keep(piece, escaped)
		if err != nil {
			continue
		}
		if ahead, _ := s.in.Peek(len(terminator) - 1); string(ahead) == terminator[1:] {
			_, _ = s.in.Discard(len(ahead))
			if len(s.line) > 0 {
				s.keep([]byte("\n"), escaped)
			}
			return nil
		}
		s.keep([]byte(terminator[:1]), escaped)
	}
}

func (s *scanner) keep(piece []byte, escaped bool) {
	for s.text != nil && len(piece) > 0 {
		line, rest, whole := bytes.Cut(piece, []byte("\n"))
		s.line = append(s.line, line[:min(len(line), longestValue-len(s.line))]...)
		if !whole {
			return
		}
		if escaped {
			s.line = append(s.line[:0], html.UnescapeString(string(s.line))...)
		}
		for part := range bytes.SplitSeq(s.line, []byte("\n")) {
			s.text.Add(part)
		}
		s.line, piece = s.line[:0], rest
	}
}

// tag reads from after a "<". It gives up at another "<", so that a stray one
// in a program's output does not swallow the report.
func (s *scanner) tag() (tag, error) {
	clear(s.attributes)
	t, word := tag{opens: true, attributes: s.attributes}, s.word
	var key string
	for {
		b, err := s.in.ReadByte()
		if err != nil {
			return tag{}, io.ErrUnexpectedEOF
		}
		if bytes.IndexByte([]byte(" \t\r\n=/<>\"'"), b) < 0 {
			if len(word) < excerptLine {
				word = append(word, b)
			}
			continue
		}
		if t.name == "" {
			t.name = string(word)
		} else if len(word) > 0 {
			key = string(word)
		}
		switch word = word[:0]; {
		case b == '<':
			return tag{}, s.in.UnreadByte()
		case b == '>':
			return t, nil
		case b == '/':
			t.opens, t.closes = t.name != "", true
		case (b == '"' || b == '\'') && isJUnit(t.name):
			value, err := s.value(b)
			if err != nil {
				return tag{}, io.ErrUnexpectedEOF
			}
			if len(t.attributes) < mostAttributes {
				t.attributes[key] = value
			}
		}
	}
}

func (s *scanner) value(quote byte) (string, error) {
	s.quoted = s.quoted[:0]
	for {
		piece, err := s.in.ReadSlice(quote)
		s.quoted = append(s.quoted, piece[:min(len(piece), longestValue-len(s.quoted))]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return html.UnescapeString(string(bytes.TrimSuffix(s.quoted, []byte{quote}))), err
		}
	}
}
