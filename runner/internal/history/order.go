package history

import (
	"cmp"
	"slices"

	"example.com/specc/runner/internal/result"
)

// Push is what the runs of one push share. A forced push can bring an old commit back, so that alone would not do.
type Push struct{ Before, Commit string }

// Push says which push a run is of.
func (r Run) Push() Push { return Push{r.Before, r.Commit} }

// inOrder keeps the runs of a push together, however late one was started again, and puts a push
// after the one that brought its base. Runs end in any order, and their numbers are only a guide.
func inOrder(runs []Run) []Run {
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.ID, b.ID) })
	pushes, brought := result.GroupBy(runs, Run.Push), map[string]int{}
	for i, push := range slices.Backward(pushes) {
		brought[push[0].Commit] = i
	}
	ordered, placed := make([]Run, 0, len(runs)), make([]bool, len(pushes))
	for first := range pushes {
		var line []int
		for at, known := first, true; known && !placed[at]; {
			line, placed[at] = append(line, at), true
			if at, known = brought[pushes[at][0].Before]; known && at == first {
				slices.SortFunc(line, func(a, b int) int { return b - a }) // a forced push has led back to the start, so the numbers decide
			}
		}
		for _, at := range slices.Backward(line) {
			ordered = append(ordered, pushes[at]...)
		}
	}
	return ordered
}
