package coverage

import (
	"maps"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/runner/internal/format/lcov"
)

// marker matches those of lcov and gcovr. EXCL_EXCEPTION_BR needs none, since such branches never count.
var marker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:LCOV|GCOVR?)_(?:EXCL|UNREACHABLE)_(BR_)?(LINE|START|STOP|SOURCE|WITHOUT_HIT)`)
})

// dropMarked removes the lines and branches that the source itself excludes.
func dropMarked(file *lcov.File, source text) {
	const lines, branches = "", "BR_"
	marked := map[string]map[int]bool{lines: {}, branches: {}}
	inside, ifUntaken := map[string]bool{}, map[int]bool{}
	for number := 1; number <= len(source); number++ {
		var matches [][]string
		if strings.Contains(source.line(number), "COV") {
			matches = marker().FindAllStringSubmatch(source.line(number), -1)
		}
		for _, match := range matches {
			switch what, how := match[1], match[2]; how {
			case "LINE":
				marked[what][number] = true
			case "START", "STOP":
				inside[what] = how == "START"
			case "WITHOUT_HIT":
				ifUntaken[number] = true
			case "SOURCE":
				dropBranchTo(file, source, number)
			}
		}
		for what, excluded := range inside {
			if excluded {
				marked[what][number] = true
			}
		}
	}
	file.Drop(func(line int) bool { return marked[lines][line] })
	maps.DeleteFunc(file.Branches, func(branch lcov.Branch, count uint64) bool {
		return marked[branches][branch.Line] || ifUntaken[branch.Line] && count == 0
	})
}

// dropBranchTo removes the branch that leads to a line which never ran. No reader says which
// that is, so it takes the last untaken one of the nearest line that encloses it.
func dropBranchTo(file *lcov.File, source text, marked int) {
	indent := func(line int) int { return len(source.line(line)) - len(strings.TrimLeft(source.line(line), " \t")) }
	if file.Lines[marked] > 0 {
		return
	}
	for line, depth := marked, indent(marked); line > 0 && depth > 0; line-- {
		if source.code(line) == "" || source.code(line)[0] == '#' || indent(line) > depth {
			continue
		}
		var last lcov.Branch
		for branch, count := range file.Branches {
			if branch.Line == line && count == 0 && lcov.CompareBranches(branch, last) > 0 {
				last = branch
			}
		}
		if depth = indent(line); last.Line > 0 {
			delete(file.Branches, last)
			return
		}
	}
}
