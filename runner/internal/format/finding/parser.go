// Package finding reads the reports of sanitizers and other checkers, and
// merges them into findings.
//
// A report is one complaint of a tool. A finding is all the reports of one
// kind at one place. Logs may be cut off, huge or forged, so they are read a
// line at a time and all that is kept is bounded.
package finding

import (
	"strconv"
	"strings"
	"unicode"

	"example.com/specc/runner/internal/proc"
)

const (
	longestText  = 8 << 10
	longestField = 300
	mostFrames   = 128
)

// Report is one complaint of a checker.
type Report struct {
	Tool    string
	Kind    string
	Message string
	Frames  []Frame // innermost first; later stacks follow the first
	// Rival is the stack of the earlier access in a race.
	Rival []Frame
	// Indirect marks leaked memory that other leaked memory points to, in a log that has a direct leak too.
	Indirect bool
	Text     string
}

// Frame is a place in a stack, with the path as the tool printed it.
type Frame struct {
	Function string
	File     string
	Line     int
}

// Log is what a log says beside its reports.
type Log struct {
	// Concluded says that the checker ran to its end and gave its verdict.
	Concluded bool
	// Remarks is the start of what a sanitizer printed outside its reports.
	Remarks string
}

// Parser is a writer that hands on each report in what is written to it.
type Parser struct {
	*proc.Lines
	log     Log
	command string
	each    func(Report)
	open    *Report
	text    strings.Builder
	emitted int
	// inRival says that the frames which follow are the open report's Rival.
	inRival bool
}

func newParser(each func(Report), line func(p *Parser, line string)) *Parser {
	p := &Parser{each: each}
	p.Lines = proc.NewLines(func(raw []byte) { line(p, printable(string(raw))) })
	return p
}

// Command is what the checker ran, if the log has said so yet.
func (p *Parser) Command() string { return p.command }

// Finish hands on a report that was cut off, and sums the log up.
func (p *Parser) Finish() Log {
	p.Flush()
	p.end()
	return p.log
}

func (p *Parser) begin(tool, kind, message string) {
	p.end()
	p.open = &Report{Tool: tool, Kind: kind, Message: message}
}

// keep adds a line to the open report.
func (p *Parser) keep(line string) {
	if room := longestText - p.text.Len(); p.open != nil && room > 0 {
		p.text.WriteString(clip(line, room-1) + "\n")
	}
}

func (p *Parser) frame(frame Frame) {
	if p.open != nil && len(p.open.Frames) < mostFrames {
		if len(frame.Function) > longestField { // cut in a template's arguments, it would lose its own name
			frame.Function = clip(FunctionName(frame.File, frame.Function), longestField)
		}
		if p.open.Frames = append(p.open.Frames, frame); p.inRival {
			p.open.Rival = append(p.open.Rival, frame)
		}
	}
}

func (p *Parser) end() {
	if report := p.open; report != nil {
		report.Kind, report.Message = clip(report.Kind, 60), clip(report.Message, longestField)
		report.Text = strings.TrimRight(p.text.String(), "\n ")
		p.emitted++
		p.each(*report)
	}
	p.drop()
}

func (p *Parser) drop() {
	p.open, p.inRival = nil, false
	p.text.Reset()
}

// conclude takes a checker's last line. Errors that it counts but that were
// not recognised still make a report.
func (p *Parser) conclude(tool, line, count string) {
	p.end()
	p.log.Concluded = true
	if !strings.HasPrefix(count, "0 ") && p.emitted == 0 {
		p.begin(tool, "error", line)
		p.keep(line)
		p.end()
	}
}

// kindByPhrase names a report after the first phrase that its headline holds.
func kindByPhrase(headline string, phrases [][2]string) string {
	for _, entry := range phrases {
		if strings.Contains(headline, entry[0]) {
			return entry[1]
		}
	}
	return ""
}

// place reads FILE:LINE or FILE:LINE:COLUMN.
func place(text string) (file string, line int, ok bool) {
	file = text
	for range 2 {
		colon := strings.LastIndexByte(file, ':')
		number, err := strconv.ParseUint(file[colon+1:], 10, 31)
		if colon < 1 || err != nil {
			break
		}
		file, line, ok = file[:colon], int(number), true
	}
	return file, line, ok
}

// printable takes out colours, control characters and broken UTF-8.
func printable(line string) string {
	inEscape := false
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\x1b':
			inEscape = true
		case inEscape:
			inEscape = !unicode.IsLetter(r)
		case r == '\t' || !unicode.IsControl(r):
			return r
		}
		return -1
	}, line)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
