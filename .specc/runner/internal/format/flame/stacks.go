// Package flame folds sampled call stacks, and draws them as a flame graph.
package flame

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// kernelMark ends the name of a kernel function, as other tools for folded stacks expect.
const kernelMark = "_[k]"

// Stacks counts samples by their stack. The zero value is empty.
type Stacks struct {
	Total int
	// counts is keyed by the frames from the outermost, joined by semicolons.
	counts map[string]int
	// program and frames, innermost first, are of the sample being read.
	program string
	frames  []string
}

// ReadPerfLine takes a line of `perf script --fields comm,ip,sym,dso`: a
// sample is its program, an indented line for each frame, and an empty line.
func (s *Stacks) ReadPerfLine(line []byte) {
	text := strings.ReplaceAll(strings.TrimSpace(string(line)), ";", ":")
	switch {
	case text == "":
		s.endSample()
	case line[0] == '\t':
		s.frames = append(s.frames, frameName(text))
	default:
		s.program = text
	}
}

func (s *Stacks) endSample() {
	if s.program == "" {
		return
	}
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	// Where unwinding failed, perf shows unknown frames that add only height.
	frames := slices.DeleteFunc(append(s.frames, s.program), func(frame string) bool { return frame == "[unknown]" })
	slices.Reverse(frames)
	s.counts[strings.Join(frames, ";")]++
	s.Total++
	s.program, s.frames = "", frames[:0]
}

// frameName reads "ADDRESS SYMBOL (FILE)". Without a symbol, the file stands in.
func frameName(text string) string {
	_, symbol, _ := strings.Cut(text, " ")
	file := ""
	if open := max(strings.LastIndex(symbol, " (/"), strings.LastIndex(symbol, " ([")); open >= 0 {
		symbol, file = symbol[:open], strings.TrimSuffix(symbol[open+2:], ")")
	}
	switch {
	case strings.HasPrefix(file, "[kernel"):
		return symbol + kernelMark
	case symbol == "[unknown]" && strings.HasPrefix(file, "/"):
		return "[" + path.Base(file) + "]"
	}
	return symbol
}

// Folded gives a line for each stack, with its count.
func (s *Stacks) Folded() []byte {
	var text bytes.Buffer
	for _, stack := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Fprintln(&text, stack, s.counts[stack])
	}
	return text.Bytes()
}

// Function counts the samples that were taken in a function itself.
type Function struct {
	Name    string
	Samples int
}

// Hottest lists at most count functions, the busiest first.
func (s *Stacks) Hottest(count int) []Function {
	own := map[string]int{}
	for stack, samples := range s.counts {
		own[stack[strings.LastIndexByte(stack, ';')+1:]] += samples
	}
	var functions []Function
	for name, samples := range own {
		functions = append(functions, Function{name, samples})
	}
	slices.SortFunc(functions, func(a, b Function) int { return cmp.Or(b.Samples-a.Samples, cmp.Compare(a.Name, b.Name)) })
	return functions[:min(count, len(functions))]
}
