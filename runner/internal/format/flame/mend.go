package flame

import (
	"slices"
	"strings"
)

// mended gives callers back to the stacks whose unwinding ended early, as it does in some runs and not in others.
// Otherwise one tree would be drawn as gone, and its twin as new. A stack gets the
// path from main by which nearly all whole stacks reach its outermost function.
func mended(sides ...*Stacks) []map[string]int {
	type function struct{ program, name string }
	paths, totals := map[function]map[string]int{}, map[function]int{}
	for _, side := range sides {
		for stack := range side.counts {
			if frames := strings.SplitN(stack, between, 3); len(frames) > 1 && frames[1] != "main" && !strings.Contains(frames[1], "clone") && !strings.HasSuffix(frames[1], kernelMark) {
				paths[function{frames[0], frames[1]}] = map[string]int{}
			}
		}
	}
	for _, side := range sides {
		for stack, count := range side.counts {
			frames := strings.Split(stack, between)
			for i := 2; i < len(frames) && frames[1] == "main"; i++ {
				if f := (function{frames[0], frames[i]}); paths[f] != nil && !slices.Contains(frames[1:i], f.name) {
					paths[f][strings.Join(frames[:i], between)] += count
					totals[f] += count
				}
			}
		}
	}
	var all []map[string]int
	for _, side := range sides {
		counts := map[string]int{}
		for stack, count := range side.counts {
			program, frames, _ := strings.Cut(stack, between)
			outermost, _, _ := strings.Cut(frames, between)
			f := function{program, outermost}
			for path, taken := range paths[f] {
				if 20*taken >= 19*totals[f] {
					stack = path + between + frames
				}
			}
			counts[stack] += count
		}
		all = append(all, counts)
	}
	return all
}
