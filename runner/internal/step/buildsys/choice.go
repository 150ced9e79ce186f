package buildsys

import (
	"context"
	"regexp"
	"slices"

	"example.com/specc/runner/internal/say"
)

func (r *testRun) sharded() bool { return r.w.Cell.Shard.Count > 1 }

// choose applies the step's filter and exclusion to a list of names, and returns this
// shard's share. The first map has all that the step asks for.
func (r *testRun) choose(names []string) (inStep, mine map[string]bool, err error) {
	names, err = r.matching(names)
	return setOf(names), setOf(share(r, names)), err
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// matching returns the names that the step asks for, sorted and each once.
func (r *testRun) matching(names []string) ([]string, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, key := range []struct{ name, pattern string }{{"filter", r.filter}, {"exclude", r.exclude}} {
		if key.pattern == "" {
			continue
		}
		pattern, err := regexp.Compile(key.pattern)
		if err != nil {
			return nil, say.Errorf("test.%s must be a regular expression: %w", key.name, err)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return pattern.MatchString(name) == (key.name == "exclude") })
	}
	return names, nil
}

// share deals the items out in turn, since neighbours tend to take alike, and returns this shard's.
func share[T any](r *testRun, items []T) []T {
	if !r.sharded() {
		return items
	}
	var mine []T
	for i := r.w.Cell.Shard.Index - 1; i < len(items); i += r.w.Cell.Shard.Count {
		mine = append(mine, items[i])
	}
	return mine
}

// leftToFirstShard reports whether this shard should do nothing, because the tests cannot be listed.
func (r *testRun) leftToFirstShard() bool {
	if r.sharded() {
		r.w.Note("the tests cannot be listed, so shard 1 of %d runs them all", r.w.Cell.Shard.Count)
	}
	return r.w.Cell.Shard.Index > 1
}

// inBatches calls run with as many names at a time as a command line holds on
// every system. It goes on after a failure, and returns the first.
func inBatches(ctx context.Context, names []string, run func(names []string) error) (first error) {
	const room = 24 << 10
	for len(names) > 0 && ctx.Err() == nil {
		count, size := 0, 0
		for ; count < len(names) && size < room; count++ {
			size += len(names[count]) + 3
		}
		if err := run(names[:count]); first == nil {
			first = err
		}
		names = names[count:]
	}
	return first
}
