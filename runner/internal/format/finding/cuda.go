package finding

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var cudaKinds = [][2]string{
	{"Uninitialized ", "uninitialized-read"},
	{"Host API memory access error", "uninitialized-read"},
	{"Race reported", "data-race"},
	{"hazard detected", "data-race"},
	{"Barrier error", "barrier-error"},
	{"Leaked ", "memory-leak"},
	{"Program hit ", "api-error"},
	{"Malloc/Free ", "invalid-free"},
	{" write of size", "invalid-write"},
	{" read of size", "invalid-read"},
	{"Invalid ", "invalid-access"},
	{"Internal Sanitizer Error", RuntimeFailure},
	{"Device not supported", RuntimeFailure},
	{"Error: process didn't terminate successfully", RuntimeFailure},
	{"Error: Target application terminated before", RuntimeFailure},
}

// cudaPlace matches both "at f(int*)+0x70 in k.cu:6" and the older "at 0x70 in k.cu:6:f(int*)".
var cudaPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\bat |Frame: ?)(.*?)(?:[+:]0x[0-9a-f]+)?(?: \[0x[0-9a-f]+\])? in (.+?):(\d{1,9})(?::(.*?))?(?: \[.*)?$`)
})

// NewComputeSanitizer reads the log of NVIDIA's compute-sanitizer, run as the named tool.
func NewComputeSanitizer(tool string, each func(Report)) *Parser {
	return newParser(each, func(p *Parser, raw string) {
		if line, ok := strings.CutPrefix(raw, "========="); ok {
			cudaLine(p, tool, strings.TrimPrefix(line, " "))
		}
	})
}

func cudaLine(p *Parser, tool, line string) {
	_, count, isSummary := strings.Cut(line, " SUMMARY: ")
	switch {
	case strings.TrimSpace(line) == "", strings.HasPrefix(line, "LEAK SUMMARY"):
		p.end()
	case isSummary:
		p.conclude(tool, line, count)
	case line[0] != ' ':
		p.end()
		// After a fault in a kernel, every later call fails too, and so may the process.
		kind := kindByPhrase(line, cudaKinds)
		if sequel := kind == "api-error" || kind == RuntimeFailure; kind != "" && (!sequel || p.emitted == 0) {
			p.begin(tool, kind, line)
		}
	}
	if match := cudaPlace().FindStringSubmatch(line); match != nil {
		number, _ := strconv.Atoi(match[3])
		function := match[1]
		if match[4] != "" {
			function = match[4]
		}
		p.frame(Frame{Function: function, File: match[2], Line: number})
	}
	p.keep(line)
}
