package testlog

import (
	"bytes"
	"strings"
)

func automakeStatus(word string) (Status, bool) {
	switch word {
	case "PASS", "XFAIL":
		return Passed, true
	case "SKIP":
		return Skipped, true
	case "FAIL", "XPASS", "ERROR":
		return Failed, true
	}
	return 0, false
}

// TRS reads the .trs file of one Automake test. A TAP test has many results in it.
type TRS struct {
	Log  *Log
	Name string
	// Output is called for the test's log if the test failed.
	Output  func() string
	results Log
}

// Line takes the next line of the file.
func (t *TRS) Line(line []byte) {
	if rest, ok := bytes.CutPrefix(line, []byte(":test-result:")); ok {
		word, description, _ := strings.Cut(strings.TrimSpace(string(rest)), " ")
		if status, ok := automakeStatus(word); ok {
			t.results.Add(Case{Suite: word, Name: description, Status: status})
		}
	}
}

// End says that the file is over.
func (t *TRS) End() {
	var output string
	if t.results.Count(Failed) > 0 {
		output = t.Output()
	}
	for _, result := range t.results.cases {
		c := Case{Suite: t.Name, Name: t.Name, Status: result.Status}
		if result.Name != "" {
			c.Name = result.Name
		}
		if c.Status == Failed {
			c.Details = &Details{Message: result.Suite, Output: output}
		}
		t.Log.Add(c)
	}
	for status, count := range t.results.unlisted {
		t.Log.unlisted[status] += count
	}
}

// Running is empty: the file is written when the test ends.
func (t *TRS) Running() []string { return nil }

// Serial reads the output of Automake's serial harness, which writes no files.
type Serial struct {
	Log    *Log
	output Excerpt
}

// Line takes the next line of output.
func (s *Serial) Line(line []byte) {
	line = Plain(line)
	word, name, _ := bytes.Cut(line[:min(len(line), longestName)], []byte(": "))
	status, ok := automakeStatus(string(word))
	if !ok || len(name) == 0 || bytes.ContainsRune(name, ' ') {
		s.output.Add(line)
		return
	}
	c := Case{Name: string(name), Status: status}
	if status == Failed {
		c.Details = &Details{Message: string(word), Output: s.output.String()}
	}
	s.Log.Add(c)
	s.output = Excerpt{}
}

// End says that the output is over.
func (s *Serial) End() {}

// Running is empty: the harness names a test only when it ends.
func (s *Serial) Running() []string { return nil }
