package testlog

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// place matches file:12, file(12), and Perl's and libuv's "file line 12".
var place = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:\b[A-Za-z]:)?[\w./\\+@~-]*\w\.[A-Za-z][\w+]*)(?::|\(|,? (?:on )?line )(\d+)`)
})

// Locate finds where a failed test went wrong, and what it said there.
// Resolve turns a path as printed into one of the project's, if it is one.
func (c *Case) Locate(resolve func(printed string) (string, bool)) {
	if c.Report != "" {
		return
	}
	lines := strings.Split(c.Message+"\n\n"+c.Output, "\n")
	own := false
	if c.File != "" {
		c.File, own = resolve(c.File)
	}
	for _, cluesOnly := range []bool{true, false} {
		for i, line := range lines {
			if cluesOnly && !isClue([]byte(line)) {
				continue
			}
			for _, match := range place().FindAllStringSubmatchIndex(line, 4) {
				if file, ok := resolve(line[match[2]:match[3]]); ok {
					c.File = file
					c.Line, _ = strconv.Atoi(line[match[4]:match[5]]) // too long a number is no line
					c.Message = clip(complaint(line, match[1], lines[i+1:]), longestMessage)
					return
				}
			}
		}
	}
	if !own {
		c.File, c.Line = "", 0
	}
}

// complaint is what follows a place. Some frameworks put it on the next lines.
func complaint(line string, placeEnd int, next []string) string {
	said := strings.TrimLeft(line[placeEnd:], ":,)0123456789")
	alone := placeEnd == len(line) && !strings.Contains(line, " ")
	if !alone && !strings.HasSuffix(strings.TrimSuffix(line, said), ":") {
		return strings.TrimSpace(line) // the place is part of a sentence
	}
	said = strings.TrimSpace(said)
	if said != "" && said != "Failure" && said != "FAILED:" {
		return said
	}
	var words []string
	for _, line := range next[:min(len(next), clueLines-1)] {
		if line == "" || strings.HasPrefix(line, "[") || strings.HasPrefix(line, "note: ") || strings.HasPrefix(line, "stack backtrace") {
			break
		}
		words = append(words, strings.Fields(line)...)
	}
	if len(words) == 0 {
		return strings.TrimSpace(line)
	}
	return strings.Join(words, " ")
}
