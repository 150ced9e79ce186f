package buildsys

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/runner/base/annotation"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

const (
	mostDiagnostics   = 20
	longestDiagnostic = 500
)

// diagnostic is an error that a compiler or a build system printed.
type diagnostic struct {
	file, message string
	line          int
	// exact says that it gave a column, as compilers do and test frameworks do not.
	exact bool
}

// errorForms are tried in order. A form may lack a place, or leave its place or its text to the next lines.
var errorForms = sync.OnceValue(func() []*regexp.Regexp {
	const file = `(?P<file>(?:[A-Za-z]:)?[^:()\s][^:]*?)`
	var forms []*regexp.Regexp
	for _, form := range []string{
		`^` + file + `:(?P<line>\d+)(?P<column>:\d+)?: (?:fatal error|error|Error|ERROR): (?P<text>.+)`,                // gcc, clang, as, Meson, Automake
		`^\s*(?:\d+>)?` + file + `\((?P<line>\d+)(?P<column>,\d+)?\) ?: (?:fatal |catastrophic )?error:? (?P<text>.+)`, // MSVC, nvcc
		`^(?:vet: )?(?P<file>\S+\.go):(?P<line>\d+)(?P<column>:\d+): (?P<text>.+)`,                                     // Go
		`^` + file + `:(?P<line>\d+): \*\*\* (?P<text>.+?)\.?(?:  Stop\.)?$`,                                           // make
		`^(?:\S*ld\S*: )?` + file + `:(?P<line>\d+):(?:\S+:)? (?P<text>(?:undefined reference|multiple definition).+)`, // GNU ld
		`^CMake Error at (?P<file>.+?):(?P<line>\d+)(?: \(.*\))?:$`,
		`^CMake Error(?: in .+?)?:(?: (?P<text>.+))?$`,
		`: (?P<text>(?:undefined reference to|cannot find -l).+)`,
		`^g?make(?:\[\d+\])?: \*\*\* (?P<text>No (?:rule|targets).+?)\.(?:  Stop\.)?$`,
		`^(?:[\w.+/-]+: )?(?:fatal error|error(?:\[E\d+\])?|ERROR): (?P<text>.+)`, // rustc, cargo, configure, Ninja, drivers
	} {
		forms = append(forms, regexp.MustCompile(form))
	}
	return forms
})

var rustPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *--> (.+?):(\d+):\d+$`) })

// diagnostics collects the errors in a command's output.
type diagnostics struct {
	list []diagnostic
	// follow is how many more lines may belong to the last error.
	follow   int
	indented bool // CMake indents an error's text below its place
}

func (d *diagnostics) line(raw []byte) {
	if len(d.list) == mostDiagnostics && d.follow == 0 || len(raw) > 8*longestDiagnostic {
		return
	}
	if raw = testlog.Plain(raw); d.follow > 0 && d.continues(string(raw)) {
		return
	}
	if len(d.list) == mostDiagnostics || !mayBeError(raw) {
		return
	}
	for _, form := range errorForms() {
		match := form.FindSubmatchIndex(raw)
		if match == nil {
			continue
		}
		part := func(name string) string {
			return string(form.Expand(nil, []byte("$"+name), raw, match))
		}
		line, _ := strconv.Atoi(part("line")) // a form without one gives 0
		found := diagnostic{part("file"), part("text"), line, part("column") != ""}
		if d.indented = found.message == ""; d.indented || found.file == "" || !slices.Contains(d.list, found) {
			d.list, d.follow = append(d.list, found), 4
		}
		return
	}
}

// mayBeError spares most lines the patterns.
func mayBeError(line []byte) bool {
	for _, sign := range [...]string{"rror", "ERROR", ".go:", "*** ", "undefined reference", "multiple definition", "cannot find -l"} {
		if bytes.Contains(line, []byte(sign)) {
			return bytes.Contains(line, []byte(":"))
		}
	}
	return false
}

func (d *diagnostics) continues(line string) bool {
	d.follow--
	last := &d.list[len(d.list)-1]
	if d.indented && strings.HasPrefix(line, "  ") {
		last.message = strings.TrimSpace(last.message + " " + strings.TrimSpace(line))
		return true
	}
	if match := rustPlace().FindStringSubmatch(line); match != nil && last.file == "" {
		last.file, last.exact = match[1], true
		last.line, _ = strconv.Atoi(match[2]) // too long a number is no line
		d.follow = 0
		return true
	}
	if !d.indented || line != "" {
		d.follow = 0
	}
	return false
}

func (p *project) report(found []diagnostic) error {
	return say.Errorf("the build failed: %s", p.explain(found))
}

// explain adds the errors in the project's own files to the result, and returns the first.
func (p *project) explain(found []diagnostic) string {
	var first, firstPlaced string
	for _, d := range found {
		if len(d.message) > longestDiagnostic {
			d.message = strings.ToValidUTF8(d.message[:longestDiagnostic], "") + "…"
		}
		text := d.message
		if d.file != "" {
			file, own := p.resolve(d.file, "")
			if own {
				d.file = file
				p.addProblem(result.Problem{Level: annotation.Error, File: file, Line: d.line, Message: d.message})
			}
			if text = fmt.Sprintf("%s:%d: %s", d.file, d.line, d.message); firstPlaced == "" {
				firstPlaced = text
			}
		}
		if first == "" {
			first = text
		}
	}
	return cmp.Or(firstPlaced, first)
}

func (p *project) addProblem(problem result.Problem) {
	if problems := &p.w.Result.Problems; len(*problems) < 5*mostDiagnostics && !slices.Contains(*problems, problem) {
		*problems = append(*problems, problem)
	}
}
