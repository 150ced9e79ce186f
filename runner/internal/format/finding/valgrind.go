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
func NewValgrind(each func(Report)) *Parser { return newParser(each, valgrindLine) }

func valgrindLine(p *Parser, raw string) {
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
		p.conclude("valgrind", line, strings.TrimPrefix(line, "ERROR SUMMARY: "))
	case strings.HasPrefix(trimmed, "at 0x"), strings.HasPrefix(trimmed, "by 0x"):
		p.frame(valgrindFrame(trimmed))
	case strings.HasPrefix(line, "Valgrind: ") && p.open == nil:
		p.begin("valgrind", RuntimeFailure, line)
	case line == trimmed && p.open == nil:
		if kind := kindByPhrase(line, valgrindKinds); kind != "" && !strings.HasPrefix(line, "Use --") {
			p.begin("valgrind", kind, line)
		}
	}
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
