package flame

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Recording holds perf's samples, until the functions that were inlined in them are known.
type Recording struct {
	samples []sample
	// frames is keyed by perf's line, and offsets by a file's path.
	frames  map[string]*frame
	offsets map[string]map[uint64]bool
}

type sample struct {
	program string
	frames  []*frame // innermost first
}

type frame struct {
	name, file string
	offset     uint64
}

// ReadLine takes a line of `perf script --fields comm,ip,sym,dso`: a
// sample is its program, an indented line for each frame, and an empty line.
func (r *Recording) ReadLine(line []byte) {
	if r.frames == nil {
		r.frames, r.offsets = map[string]*frame{}, map[string]map[uint64]bool{}
	}
	switch text := strings.TrimSpace(string(line)); {
	case text == "":
	case line[0] != '\t':
		r.samples = append(r.samples, sample{program: text})
	case len(r.samples) > 0:
		if r.frames[text] == nil {
			r.frames[text] = r.readFrame(text)
		}
		// Where unwinding failed, perf shows unknown frames that add only height.
		if last := &r.samples[len(r.samples)-1]; r.frames[text].name != "[unknown]" {
			last.frames = append(last.frames, r.frames[text])
		}
	}
}

// readFrame reads "OFFSET SYMBOL (FILE)". Without a symbol, the file stands in.
func (r *Recording) readFrame(text string) *frame {
	number, symbol, _ := strings.Cut(text, " ")
	f := &frame{}
	f.offset, _ = strconv.ParseUint(number, 16, 64)
	if open := max(strings.LastIndex(symbol, " (/"), strings.LastIndex(symbol, " ([")); open >= 0 {
		symbol, f.file = symbol[:open], strings.TrimSuffix(symbol[open+2:], ")")
	}
	if strings.HasPrefix(f.file, "/") {
		if r.offsets[f.file] == nil {
			r.offsets[f.file] = map[uint64]bool{}
		}
		if r.offsets[f.file][f.offset] = true; symbol == "[unknown]" {
			symbol = "[" + path.Base(f.file) + "]"
		}
	}
	if f.name = plainName(symbol); strings.HasPrefix(f.file, "[kernel") {
		f.name += kernelMark
	}
	return f
}

// AddTo adds the samples up. For each offset of a file, lookUp may name the functions there: the inlined ones from the innermost, and then their host.
func (r *Recording) AddTo(stacks *Stacks, lookUp func(file string, offsets []uint64) map[uint64][]string) {
	functions := map[string]map[uint64][]string{}
	for file, offsets := range r.offsets {
		functions[file] = lookUp(file, slices.Sorted(maps.Keys(offsets)))
	}
	names := map[*frame][]string{}
	for _, f := range r.frames {
		there := functions[f.file][f.offset]
		for i, name := range there {
			if i < len(there)-1 && name != "" {
				names[f] = append(names[f], plainName(name)+inlineMark)
			} else if name != "" && strings.HasPrefix(f.name, "_R") {
				f.name = plainName(name) // an older perf cannot read Rust's newer symbols
			}
		}
		names[f] = append(names[f], f.name)
	}
	for _, sample := range r.samples {
		var frames []string
		for _, f := range sample.frames {
			frames = append(frames, names[f]...)
		}
		stacks.add(sample.program, frames, 1)
	}
}
