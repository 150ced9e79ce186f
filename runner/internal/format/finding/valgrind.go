package finding

import "strings"

var valgrindKinds = [][2]string{
	{"Invalid read", "invalid-read"},
	{"Invalid write", "invalid-write"},
	{"Invalid free", "invalid-free"},
	{"Invalid alignment", "invalid-alignment"},
	{"Invalid size", "invalid-size"},
	{"Mismatched ", "mismatched-free"},
	{"unaddressable byte", "unaddressable-bytes"},
	{"uninitialised", "uninitialised-value"},
	{"Source and destination overlap", "overlap"},
	{"has a fishy", "fishy-size"},
	{"realloc() with size 0", "realloc-size-zero"},
	{"Jump to the invalid address", "invalid-jump"},
	{" lost in loss record", "memory-leak"},
	{"Possible data race", "data-race"},
	{"Conflicting ", "data-race"},
	{"lock order", "lock-order-inversion"},
}

// NewValgrind reads valgrind's log of one process.
func NewValgrind(each func(Report)) *Parser { return newParser(each, new(valgrindLog).line) }

type valgrindLog struct {
	// headline is the last line, if it may be that of an error which has no kind here.
	headline string
	// unnamed holds such errors. They count only if valgrind counts any.
	unnamed   []Report
	inUnnamed bool
}

// follow gathers the stacks that belong to no report, so that a known finding hides none.
func (v *valgrindLog) follow(p *Parser, line string) {
	trimmed := strings.TrimSpace(line)
	isFrame := strings.HasPrefix(trimmed, "at 0x") || strings.HasPrefix(trimmed, "by 0x")
	if v.inUnnamed = v.inUnnamed && isFrame; isFrame && v.headline != "" && len(v.unnamed) < Most {
		v.unnamed, v.inUnnamed = append(v.unnamed, Report{Message: v.headline}), true
	}
	if last := len(v.unnamed) - 1; v.inUnnamed && len(v.unnamed[last].Frames) < mostFrames {
		v.unnamed[last].Frames = append(v.unnamed[last].Frames, valgrindFrame(trimmed))
		v.unnamed[last].Text = clip(v.unnamed[last].Text+"\n"+line, longestText)
	}
	if v.headline = ""; p.open == nil && line == trimmed && kindByPhrase(line, valgrindRemarks) == "" {
		v.headline = clip(line, longestField)
	}
}

// valgrindRemarks come with a stack, and are no errors.
var valgrindRemarks = [][2]string{{"Process terminating", "signal"}, {"in loss record", "reachable"}, {"Warning: ", "warning"}, {"Open ", "descriptor"}}

func (v *valgrindLog) conclude(p *Parser, line string) {
	count := strings.TrimPrefix(line, "ERROR SUMMARY: ")
	for _, report := range v.unnamed {
		if !strings.HasPrefix(count, "0 ") {
			p.begin("valgrind", "error", report.Message)
			p.open.Frames = report.Frames
			p.keep(report.Message + report.Text)
		}
	}
	v.unnamed, v.inUnnamed = nil, false
	p.conclude("valgrind", line, count)
}

func (v *valgrindLog) line(p *Parser, raw string) {
	if !strings.HasPrefix(raw, "==") {
		if strings.HasPrefix(raw, "valgrind: ") && p.open == nil {
			p.begin("valgrind", RuntimeFailure, raw)
		}
		p.keep(raw)
		return
	}
	_, line, _ := strings.Cut(raw[2:], "== ")
	trimmed := strings.TrimSpace(line)
	switch {
	case trimmed == "":
		p.end()
	case strings.HasPrefix(line, "Command: "):
		p.command = clip(strings.TrimPrefix(line, "Command: "), longestText)
	case strings.HasPrefix(line, "ERROR SUMMARY: "):
		v.conclude(p, line)
	case strings.HasPrefix(trimmed, "at 0x"), strings.HasPrefix(trimmed, "by 0x"):
		p.frame(valgrindFrame(trimmed))
	case strings.HasPrefix(line, "Valgrind: ") && p.open == nil:
		p.begin("valgrind", RuntimeFailure, line)
	case line == trimmed && p.open == nil:
		if kind := kindByPhrase(line, valgrindKinds); kind != "" && !strings.HasPrefix(line, "Use --") {
			p.begin("valgrind", kind, line)
		}
	}
	v.follow(p, line)
	p.keep(line)
}

// valgrindFrame reads "at 0x10916B: main (/src/t.c:4)".
func valgrindFrame(line string) Frame {
	_, text, _ := strings.Cut(line, ": ")
	open := strings.Index(text, " (/")
	if open < 0 {
		open = strings.LastIndex(text, " (")
	}
	if open < 0 {
		return Frame{Function: text}
	}
	if file, number, ok := place(strings.TrimSuffix(text[open+2:], ")")); ok {
		return Frame{Function: text[:open], File: file, Line: number}
	}
	return Frame{Function: text[:open]}
}
