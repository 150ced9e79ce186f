package coverage

import (
	"maps"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/runner/internal/format/lcov"
)

// mayThrow is no branch. It marks a line for dropCleanups, through all the merging of gcov's counts.
func mayThrow(line int) lcov.Branch { return lcov.Branch{Line: line, Block: -1} }

// decision matches C++ that may choose between two ways. A macro may hide one.
var decision = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:if|for|while|switch|case|and|or|\w*assert\w*|[A-Z][A-Z0-9_]+)\b|\?|&&|\|\|`)
})

// cleanedUp matches C++ for which gcc makes branches of its own. Without it, a branch is the source's, however that is spelled.
var cleanedUp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:new|static|thread_local|throw|co_await|co_yield|co_return)\b|\}|[=(,]\s*\{`)
})

var handler = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bcatch\s*\(`) })

// dropCleanups removes what exceptions leave beside their own branches, and gcov does not mark: the choice
// of a handler, and the tests for what must be destroyed. They are known by a statement that has such a cause, and decides nothing.
func dropCleanups(file *lcov.File, source text) {
	idle := map[int]bool{}
	for branch := range file.Branches {
		if throws := branch == mayThrow(branch.Line); throws || strings.Contains(source.line(branch.Line), "catch") {
			statement := source.statement(branch.Line)
			if !decision().MatchString(statement) && (throws && cleanedUp().MatchString(statement) || handler().MatchString(statement)) {
				idle[branch.Line] = true
			}
		}
	}
	maps.DeleteFunc(file.Branches, func(branch lcov.Branch, _ uint64) bool { return branch.Block < 0 || idle[branch.Line] })
}

// statement is the code of a line, and of those around it that continue it.
func (t text) statement(number int) string {
	const longest = 50
	ends := func(line int) bool {
		code := t.code(line)
		return line < 1 || line >= len(t) || code != "" && strings.ContainsAny(code[len(code)-1:], ";{}")
	}
	whole := t.code(number)
	for line := number - 1; !ends(line) && line > number-longest; line-- {
		whole = t.code(line) + " " + whole
	}
	for line := number; !ends(line) && line < number+longest; line++ {
		whole += " " + t.code(line+1)
	}
	return whole
}
