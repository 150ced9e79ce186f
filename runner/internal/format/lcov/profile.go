// Package lcov holds coverage counts, and reads and writes them in LCOV's format.
package lcov

import (
	"maps"
	"slices"

	"example.com/specc/runner/internal/result"
)

// Profile is the counts of each source file, by its path.
type Profile map[string]*File

// File is how often each part of a source file ran.
type File struct {
	Lines    map[int]uint64
	Branches map[Branch]uint64
	// Functions is keyed by first line, so that a template, or a static
	// function that is compiled many times, is one function.
	Functions map[int]Function
}

// Branch is one way out of a condition.
type Branch struct{ Line, Block, Index int }

// Function is a function under one of its names.
type Function struct {
	Name  string
	Calls uint64
}

// File returns the counts of a path, adding it if it is new.
func (p Profile) File(path string) *File {
	if p[path] == nil {
		p[path] = &File{Lines: map[int]uint64{}, Branches: map[Branch]uint64{}, Functions: map[int]Function{}}
	}
	return p[path]
}

// Paths lists the files, sorted.
func (p Profile) Paths() []string { return slices.Sorted(maps.Keys(p)) }

// Add sums another profile into this one.
func (p Profile) Add(other Profile) {
	for path, file := range other {
		p.File(path).Add(file)
	}
}

// Add sums another file's counts into this one's.
func (f *File) Add(other *File) {
	for line, count := range other.Lines {
		f.Lines[line] += count
	}
	for branch, count := range other.Branches {
		f.Branches[branch] += count
	}
	for line, function := range other.Functions {
		f.AddFunction(line, function.Name, function.Calls)
	}
}

// AddMoved sums a file's counts into the places that move gives its lines. A line with no path is left out.
func (p Profile) AddMoved(file *File, move func(line int) (path string, to int)) {
	for line, count := range file.Lines {
		if path, to := move(line); path != "" {
			p.File(path).Lines[to] += count
		}
	}
	for branch, count := range file.Branches {
		if path, to := move(branch.Line); path != "" {
			p.File(path).Branches[Branch{to, branch.Block, branch.Index}] += count
		}
	}
	for line, function := range file.Functions {
		if path, to := move(line); path != "" {
			p.File(path).AddFunction(to, function.Name, function.Calls)
		}
	}
}

// AddFunction counts calls. The name that stays does not depend on the order of the additions.
func (f *File) AddFunction(line int, name string, calls uint64) {
	if known, found := f.Functions[line]; found {
		name, calls = min(name, known.Name), calls+known.Calls
	}
	f.Functions[line] = Function{name, calls}
}

// Drop removes the lines that unwanted selects, with their branches and functions.
func (f *File) Drop(unwanted func(line int) bool) {
	maps.DeleteFunc(f.Branches, func(branch Branch, _ uint64) bool { return unwanted(branch.Line) })
	maps.DeleteFunc(f.Functions, func(line int, _ Function) bool { return unwanted(line) })
	maps.DeleteFunc(f.Lines, func(line int, _ uint64) bool { return unwanted(line) })
}

// Summary counts what ran in all files.
func (p Profile) Summary() (sum result.Coverage) {
	for _, file := range p {
		file.count(&sum)
	}
	return sum
}

// Summary counts what ran.
func (f *File) Summary() (sum result.Coverage) {
	f.count(&sum)
	return sum
}

func (f *File) count(sum *result.Coverage) {
	for _, count := range f.Lines {
		sum.Lines.Count(count > 0)
	}
	for _, count := range f.Branches {
		sum.Branches.Count(count > 0)
	}
	for _, function := range f.Functions {
		sum.Functions.Count(function.Calls > 0)
	}
}
