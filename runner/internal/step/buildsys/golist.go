package buildsys

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
)

// readTests finds the step's top-level tests in the sources. `go test -list` would link
// and start the tests of every package, which takes as long as to run most suites.
func (g golang) readTests(ctx context.Context, r *testRun, args buildargs.Go, filter string) (tests []listedTest, err error) {
	var flags []string
	for _, flag := range args.Flags {
		if slices.Contains(words("-race", "-msan", "-asan"), flag) {
			flags = append(flags, flag)
		}
	}
	for _, name := range words("-tags", "-mod", "-modfile", "-overlay") {
		for _, spelt := range words(name, "-"+name) {
			if value := option(args.Flags, spelt); value != "" {
				flags = append(flags, name+"="+value)
			}
		}
	}
	const format = "{{.ImportPath}}\t{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}"
	declared := regexp.MustCompile(`(?:^|[;}])\s*func\s+((?:Test|Example|Fuzz)(?:[\p{Lu}\p{Lo}\pN_][\pL\pN_]*)?)\s*\(`)
	err = g.queryOrRecall(ctx, g.command(words("go", "list", "-e", "-f", format), flags, args.Packages), nil, func(line string) {
		fields := strings.Split(line, "\t")
		for _, file := range fields[min(2, len(fields)):] {
			_ = readLines(filepath.Join(fields[1], file), func(line []byte) { // go test reports one that cannot be read
				for _, match := range declared.FindAllSubmatch(line, -1) {
					name := string(match[1])
					if _, fits := withinFilter(words(exactly(name)), name, filter); fits && name != "TestMain" {
						tests = append(tests, listed(fields[0], name))
					}
				}
			})
		}
	})
	return r.withoutSkipped(tests), err
}
