package tree

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

const quoteBang = "quote a value that starts with !, or write it as ${{ !… }}"

// checkCharacters finds what YAML refuses without saying where.
func (p *parser) checkCharacters() bool {
	for i, line := range p.lines {
		if strings.HasPrefix(line, "<<<<<<< ") || line == "<<<<<<<\n" {
			p.stop(p.wholeLine(i+1), "merge-conflict", "the file holds merge-conflict markers", "resolve the conflict, and remove the <<<<<<<, ======= and >>>>>>> lines")
			return false
		}
		for offset, r := range line {
			switch {
			case r == 0:
				p.stop(p.span(i+1, offset, offset), "encoding", "the file holds NUL bytes: it is binary, or UTF-16 with no byte-order mark", "save it as UTF-8")
			case r == utf8.RuneError && !strings.HasPrefix(line[offset:], "\uFFFD"):
				p.stop(p.span(i+1, offset, offset), "encoding", "this character is not UTF-8; the file may be in Latin-1 or a Windows code page", "save it as UTF-8")
			case !printable(r):
				escape := strconv.QuoteToASCII(string(r))
				p.stop(p.span(i+1, offset, offset), "encoding", "YAML does not allow the control character "+escape, "remove it, or write "+escape+" in double quotes")
			default:
				continue
			}
			return false
		}
	}
	return true
}

// printable reports whether YAML allows a character in a file.
func printable(r rune) bool {
	return r >= ' ' && r <= '~' || r == '\t' || r == '\n' || r == 0x85 || r >= 0xA0 && r != 0xFFFE && r != 0xFFFF
}

// causes reword the YAML library's complaints. The first that fits is taken.
var causes = []struct {
	complaint string // part of the library's message
	line      string // a pattern for the line at fault, whose group is the place
	message   string // a %s in it stands for that group
	hint      string
}{
	{"", `^ *(\t+)`, "YAML does not allow tabs as indentation", "indent with spaces"},
	{"", `^[ -]*(\x{A0}+)`, "this line is indented with no-break spaces", "indent with ordinary spaces"},
	{"", `(?:: |- |\[|, )(\*[^\w\s].*|\*\s*$)`, "YAML reads a value that starts with * as an alias", "put the value in quotes"},
	{"unknown anchor", `(\*[\w-]+)`, "no anchor comes before the alias %s", "define it with & further up, or put the value in quotes"},
	{"", `(?:: |- |\[|, )(![^!\s]\S*)`, "YAML reads a value that starts with ! as a tag", quoteBang},
	{"expected ',' or", `[\[{][^'"]*?(\$\{\{)`, "an expression inside [ ] or { } needs quotes", "write '${{ … }}'"},
	{"expected ',' or ']'", `(\[)[^\]]*$`, "this [ is never closed", "add the ], or a comma if the list goes on"},
	{"expected ',' or '}'", `(\{)[^}]*$`, "this { is never closed", "add the }, or a comma if the mapping goes on"},
	{"expected ',' or", "", "a comma or a closing bracket is missing", "quote any item that holds a comma, a colon or a bracket"},
	{"mapping values are not allowed", `: .*?(:)(?: |$)`, "a value without quotes cannot hold a colon and a space", "put the value in quotes, or in a block that starts with |"},
	{"mapping values are not allowed", "", "this key is indented under a line that already has a value", "line it up with its siblings, or end the line above with a colon"},
	{"could not find expected ':'", "", "this line is neither `key: value` nor a list item", "add the colon and a space after it, or indent the line if it belongs to the value above"},
	{"unexpected end of stream", "", "a quote on this line is never closed", "close it"},
	{"unknown escape", `(\\)`, "inside double quotes a backslash starts an escape", "use single quotes, or double the backslash"},
	{"hexdecimal number", `(\\[xuU])`, "inside double quotes a backslash starts an escape", "use single quotes, or double the backslash"},
	{"cannot start any token", "(?:: |- )([@`%])", "a value without quotes cannot start with this character", "put the value in quotes"},
	{"did not find expected key", `: (?:"[^"]*"|'[^']*') *([^\s#].*)`, "text follows the closing quote", "quote the whole value, or use a block that starts with |"},
	{"did not find expected key", "", "this line does not line up with the keys around it", "check its indentation"},
	{"expected '-' indicator", "", "this line does not line up with the list around it", "check its indentation, or start it with a dash"},
}

// strays come in by pasting. YAML trips over them only some lines later.
var strays = []struct{ line, message, hint string }{
	{"^```", "this line is a Markdown code fence", "remove it, and its partner"},
	{`^[ -]*[\w-]+:\x{A0}`, "a no-break space follows this key", "use an ordinary space"},
}

// explain reports a syntax error by its cause.
func (p *parser) explain(err error) {
	complaint, earliest := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if place, rest, ok := strings.Cut(complaint, ": "); ok && strings.HasPrefix(place, "line ") {
		complaint = rest
		earliest, _ = strconv.Atoi(strings.TrimPrefix(place, "line "))
	}
	if strings.Contains(complaint, "max depth") {
		p.stopNesting(p.wholeLine(earliest))
		return
	}
	for _, stray := range strays {
		if i := slices.IndexFunc(p.lines, regexp.MustCompile(stray.line).MatchString); i >= 0 {
			p.stop(p.wholeLine(i+1), "yaml-syntax", stray.message, stray.hint)
			return
		}
	}
	if title, ok := p.title(); ok {
		p.stopTitle(title)
		return
	}
	number := p.faultyLine(err, earliest)
	line := strings.TrimSuffix(p.lines[number-1], "\n")
	for _, cause := range causes {
		match := regexp.MustCompile(cause.line).FindStringSubmatchIndex(line)
		if match == nil || !strings.Contains(complaint, cause.complaint) {
			continue
		}
		at, message := p.wholeLine(number), cause.message
		if cause.line != "" {
			at, message = p.span(number, match[2], match[3]), strings.Replace(message, "%s", line[match[2]:match[3]], 1)
		}
		p.stop(at, "yaml-syntax", message, cause.hint)
		return
	}
	p.stop(p.wholeLine(number), "yaml-syntax", "this is not valid YAML: "+complaint, "check the line's indentation and quotes")
}

func (p *parser) stopTitle(number int) {
	p.stop(p.wholeLine(number), "yaml-syntax", "this line above the YAML is neither a key nor a comment", "start a title with #, or remove it")
}

// title finds a first line of content that is prose.
func (p *parser) title() (number int, ok bool) {
	for i, line := range p.lines {
		line = strings.TrimSpace(line)
		if line != "" && !strings.ContainsAny(line[:1], "#%") && !strings.HasPrefix(line, "---") {
			return i + 1, !strings.ContainsAny(line, ":{[") && line[0] != '-'
		}
	}
	return 0, false
}

// faultyLine finds the first line with which the file fails as the whole does.
// The library names the line where the enclosing block began, which can be far above.
func (p *parser) faultyLine(whole error, earliest int) int {
	earliest = min(max(earliest-1, 1), len(p.lines))
	return earliest + sort.Search(len(p.lines)-earliest, func(i int) bool {
		_, err := decode(strings.Join(p.lines[:earliest+i], ""))
		return err != nil && err.Error() == whole.Error()
	})
}
