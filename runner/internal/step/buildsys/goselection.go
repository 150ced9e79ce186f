package buildsys

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/format/testlog"
)

// runSelected runs the tests that a local run asks for. Packages that need the same -run go together.
func (g golang) runSelected(ctx context.Context, r *testRun, args buildargs.Go, filter string) error {
	list := g.readTests
	// Shards must divide the very list of a whole run.
	if r.sharded() {
		list = g.list
	}
	tests, err := list(ctx, r, args, filter)
	if err != nil {
		return err
	}
	mine, paths := setOf(share(r, topNames(tests))), subtestPaths(r.w.Only.Pattern)
	runs, onTheWay := map[string][]string{}, map[string]bool{}
	for _, test := range tests {
		var wanted []string
		for _, below := range r.only.goLevels(test, paths) {
			if levels, ok := withinFilter(append(words(exactly(test.name)), below...), test.name, filter); ok {
				wanted = append(wanted, strings.Join(levels, "/"))
			}
		}
		if r.only.offer(test.title, len(wanted) > 0 && r.triesAgain(test), mine[test.name]) {
			runs[test.suite], onTheWay[test.title] = append(runs[test.suite], wanted...), !r.only.wants(test)
		}
	}
	packages := map[string][]string{}
	for _, pkg := range slices.Sorted(maps.Keys(runs)) {
		run := strings.Join(runs[pkg], "\n")
		packages[run] = append(packages[run], pkg)
	}
	for _, run := range slices.Sorted(maps.Keys(packages)) {
		if !slices.ContainsFunc(args.Packages, func(name string) bool { return strings.HasSuffix(name, ".go") }) {
			args.Packages = packages[run]
		}
		err = cmp.Or(err, inBatches(ctx, strings.Split(run, "\n"), func(batch []string) error {
			return g.drive(ctx, r, args, strings.Join(batch, "|"))
		}))
	}
	// A test passes also when it has no such subtest.
	var kept testlog.Log
	for _, c := range r.log.All() {
		if c.Status != testlog.Passed || !onTheWay[c.Title()] {
			kept.Add(*c)
		}
	}
	if len(kept.All()) < len(r.log.All()) {
		*r.log = kept
	}
	if len(r.again) == 0 {
		r.only.took = r.log.Total() > 0 || err != nil
	}
	return err
}

func exactly(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

// subtestPath is a pattern, cut at one of its slashes.
type subtestPath struct {
	top   *regexp.Regexp
	below []string
}

// subtestPaths lists the ways in which a pattern may name subtests, which go cannot list.
// A package's name has slashes too, so any of them may be the one after the test.
func subtestPaths(pattern string) (paths []subtestPath) {
	for _, alternative := range splitPattern(pattern, '|') {
		levels := splitPattern(alternative, '/')
		for cut := 1; cut < len(levels); cut++ {
			top, err := regexp.Compile(strings.Join(levels[:cut], "/") + "$")
			below := each("^", levels[cut:])
			for i := range len(below) - 1 {
				below[i] += "$"
			}
			if err == nil {
				paths = append(paths, subtestPath{top, below})
			}
		}
	}
	return paths
}

// splitPattern cuts a pattern at a character, outside of brackets, as go test does.
func splitPattern(pattern string, at byte) (parts []string) {
	start, depth, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch char := pattern[i]; {
		case char == '\\':
			i++
		case char == '[' || char == ']':
			inClass = char == '['
		case inClass:
		case char == '(':
			depth++
		case char == ')':
			depth--
		case char == at && depth == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

// goLevels lists what is wanted of a test, each as the levels of -run below it. The whole test has none.
func (s *selection) goLevels(test listedTest, paths []subtestPath) (wanted [][]string) {
	if s.wants(test) {
		return [][]string{nil}
	}
	for _, path := range paths {
		if s.named(test) && (path.top.MatchString(test.title) || path.top.MatchString(test.name)) {
			wanted = append(wanted, path.below)
		}
	}
	for _, title := range s.below(test.title + "/") {
		if below := title[len(test.title)+1:]; s.wants(listed(test.suite, test.name+"/"+below)) {
			wanted = append(wanted, strings.Split("^"+strings.ReplaceAll(regexp.QuoteMeta(below), "/", "$/^")+"$", "/"))
		}
	}
	return slices.CompactFunc(wanted, slices.Equal)
}

// withinFilter holds the levels of a -run to the step's own filter, as far as they name subtests in full.
func withinFilter(levels []string, top, filter string) ([]string, bool) {
	for _, alternative := range splitPattern(filter, '|') {
		own, fits := splitPattern(alternative, '/'), true
		for i, level := range levels[:min(len(levels), len(own))] {
			name, whole := top, true
			if pattern, err := regexp.Compile(level); err == nil && i > 0 {
				name, whole = pattern.LiteralPrefix()
			}
			matches, _ := regexp.MatchString(own[i], name) // go has refused a wrong one
			fits = fits && (matches || !whole)
		}
		if fits {
			return append(levels, own[min(len(levels), len(own)):]...), true
		}
	}
	return nil, false
}
