package coverage

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
)

// snapshot is which lines ran, by suite and then by file.
type snapshot map[string]map[string]marks

// marks has a character for each line of a file. With no counts and no line
// numbers, the marks of two commits differ only where their sources or tests do.
type marks string

// In a merge, the greater mark wins.
const (
	lineUnmeasured = '.'
	lineMissed     = '0'
	lineRan        = '1'
)

func snapshotOf(suites map[string]lcov.Profile) snapshot {
	all := snapshot{}
	for name, profile := range suites {
		all[name] = map[string]marks{}
		for path, file := range profile {
			text := slices.Repeat([]byte{lineUnmeasured}, slices.Max(append(slices.Collect(maps.Keys(file.Lines)), 0)))
			for line, count := range file.Lines {
				if line > 0 {
					text[line-1] = lineMissed + byte(min(count, 1))
				}
			}
			all[name][path] = marks(text)
		}
	}
	return all
}

// with is the union of two shards' lines.
func (s snapshot) with(other snapshot) snapshot {
	all := snapshot{}
	maps.Copy(all, s)
	for name, files := range other {
		if all[name] == nil {
			all[name] = map[string]marks{}
		}
		for path, theirs := range files {
			ours := all[name][path]
			text := make([]byte, max(len(ours), len(theirs)))
			for i := range text {
				text[i] = max(ours.at(i+1), theirs.at(i+1))
			}
			all[name][path] = marks(text)
		}
	}
	return all
}

// lines counts those of a suite in a folder, whose name is empty or ends with a slash.
func (s snapshot) lines(suite, dir string) (sum result.Ratio) {
	for path, file := range s[suite] {
		if strings.HasPrefix(path, dir) {
			lines := file.lines()
			sum.Covered, sum.Total = sum.Covered+lines.Covered, sum.Total+lines.Total
		}
	}
	return sum
}

func (m marks) at(line int) byte {
	if line < 1 || line > len(m) {
		return lineUnmeasured
	}
	return m[line-1]
}

func (m marks) lines() result.Ratio {
	ran := strings.Count(string(m), string(lineRan))
	return result.Ratio{Covered: ran, Total: ran + strings.Count(string(m), string(lineMissed))}
}
