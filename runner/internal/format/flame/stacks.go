// Package flame adds up call stacks, and draws them as a flame graph.
package flame

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// These end the names of a kernel function and of an inlined one, as other tools for folded stacks expect.
const kernelMark, inlineMark = "_[k]", "_[i]"

// between joins frames. A name may hold any other character.
const between = "\n"

// Stacks counts samples, or instructions, by their stack. The zero value is empty.
type Stacks struct {
	Total int
	// Exact says that the counts are of all instructions, and no samples.
	Exact bool
	// counts is keyed by the program, and the frames from the outermost.
	counts map[string]int
}

// Unit names what is counted.
func (s *Stacks) Unit() string {
	if s.Exact {
		return "instructions"
	}
	return "samples"
}

// buildMarks are the parts of a name that differ between two builds of one function.
var buildMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(::h|-)[0-9a-f]{16}\b|\[[0-9a-f]{12,16}\]| \[clone [^]]*\]|\.(llvm|isra|part|constprop|lto_priv)\.\d+|@@?GLIBC\S*`)
})

func plainName(name string) string { return buildMarks().ReplaceAllString(name, "") }

// add takes frames from the innermost.
func (s *Stacks) add(program string, frames []string, count int) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	slices.Reverse(frames)
	// Unwinding ends at various depths of the code that starts main, which would split one tree into several.
	frames = slices.Concat([]string{program}, frames[max(0, slices.Index(frames, "main")):])
	s.counts[strings.Join(frames, between)] += count
	s.Total += count
}

// Drop removes the stacks that match. The pattern, which may be nil, sees a line for the program, and then one for each frame.
func (s *Stacks) Drop(pattern *regexp.Regexp) {
	for stack, count := range s.counts {
		if pattern != nil && pattern.MatchString(stack) {
			s.Total -= count
			delete(s.counts, stack)
		}
	}
}

// Folded gives a line for each stack, with its count. The format has no way to write a semicolon in a name.
func (s *Stacks) Folded() []byte {
	var text bytes.Buffer
	fold := strings.NewReplacer(";", ":", between, ";")
	for _, stack := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Fprintln(&text, fold.Replace(stack), s.counts[stack])
	}
	return text.Bytes()
}

// Function is a function's own part of a total: with what was inlined in it, and without what it calls.
type Function struct {
	Name  string
	Share float64
}

func (s *Stacks) own() map[string]int {
	own := map[string]int{}
	for stack, count := range s.counts {
		for strings.HasSuffix(stack, inlineMark) && strings.Contains(stack, between) {
			stack = stack[:strings.LastIndex(stack, between)]
		}
		own[strings.TrimSuffix(stack[strings.LastIndex(stack, between)+1:], kernelMark)] += count
	}
	return own
}

// Hottest lists at most count functions, the busiest first.
func (s *Stacks) Hottest(count int) []Function {
	var functions []Function
	for name, own := range s.own() {
		functions = append(functions, Function{name, float64(own) / float64(s.Total)})
	}
	return largest(functions, count)
}

func largest(functions []Function, count int) []Function {
	slices.SortFunc(functions, func(a, b Function) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name)) })
	return functions[:min(count, len(functions))]
}

// Brief is the name for a line of text. A long one loses what its innermost brackets hold, until it fits.
func (f Function) Brief() string {
	const letters = 60
	innermost := regexp.MustCompile(`(\w)<[^<>]+>|\([^()]{12,}\)`)
	name, shown := f.Name, strings.NewReplacer("\x00", "<…>")
	for len(name) > letters && innermost.MatchString(name) {
		name = innermost.ReplaceAllStringFunc(name, func(part string) string {
			if part[0] == '(' {
				return "(…)"
			}
			return part[:1] + "\x00"
		})
	}
	return clip(shown.Replace(name), letters+20)
}
