package compiler

import (
	"encoding/binary"
	"math/big"
	"slices"

	"example.com/specc/internal/matrix"
	"example.com/specc/internal/matrix/pairwise"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// maxCells is GitHub's limit on the jobs of one matrix.
const maxCells = matrix.MaxJobs

// product chooses among the combinations of a matrix's axes.
type product struct {
	*matrix.Matrix
	job *jobCompiler
	// deciding lists the axes on which a conflict can depend.
	deciding []int
	// open holds the typed keys that only an include sets, and so are unknown here.
	open map[string]bool
	// decided is the deciding axes alone, with the entries of include that set an open key.
	decided   *matrix.Matrix
	conflicts map[string]string
}

func (j *jobCompiler) product(m *matrix.Matrix) *product {
	p := &product{Matrix: m, job: j, open: map[string]bool{}, conflicts: map[string]string{}}
	deciding := slices.Clone(typedAxes)
	for _, node := range []*tree.Node{j.written.RunsOn.Node, j.written.Project.System.Node} {
		if !node.IsMap() {
			deciding = append(deciding, j.matrixKeysIn(node)...)
		}
	}
	var axes []matrix.Axis
	for _, name := range j.plan.Axes {
		if !containsFold(deciding, name) {
			continue
		}
		if i := m.AxisIndex(name); i >= 0 {
			p.deciding, axes = append(p.deciding, i), append(axes, m.Axes[i])
		} else {
			p.open[name] = true
		}
	}
	suppliers := slices.DeleteFunc(slices.Clone(m.Include), func(entry *tree.Node) bool {
		return !slices.ContainsFunc(entry.Pairs, func(pair tree.Pair) bool { return p.open[pair.Key.Text] })
	})
	p.decided = matrix.New(axes, suppliers, nil, asWritten)
	return p
}

// conflict says why the values chosen so far cannot work together.
func (p *product) conflict(choice []int) string {
	key := make([]byte, 0, 32)
	for _, i := range p.deciding {
		if choice[i] == matrix.Unassigned {
			return ""
		}
		key = binary.AppendUvarint(key, uint64(choice[i]))
	}
	reason, known := p.conflicts[string(key)]
	if known {
		return reason
	}
	decided := make([]int, len(p.deciding))
	for n, i := range p.deciding {
		decided[n] = choice[i]
	}
	// Where an include supplies part of the answer, the finished row is judged instead.
	if t, ok := p.job.traits(p.decided.Values(decided)); ok && !p.decided.Extended(decided) {
		reason = t.conflict()
	}
	p.conflicts[string(key)] = reason
	return reason
}

func (p *product) works(choice []int) bool { return len(p.deciding) == 0 || p.conflict(choice) == "" }

// all lists every combination that can work, unless there are too many to try or to run.
func (p *product) all() (choices [][]int, ok bool) {
	// No conflict can shorten the walk before the last deciding axis, and counting is far cheaper than judging.
	if len(p.deciding) > 0 && !p.Walk(p.EveryAxis()[:slices.Max(p.deciding)+1], nil, func([]int) bool { return true }) {
		return nil, false
	}
	return p.Product(p.works, maxCells)
}

// pairs covers every feasible pair of values, and every include that extends
// the product. It fails when that takes too many cells.
func (p *product) pairs() (choices [][]int, ok bool) {
	sizes := make([]int, len(p.Axes))
	for i, axis := range p.Axes {
		sizes[i] = len(axis.Values)
	}
	if len(sizes) == 0 || pairwise.Pairs(sizes) > pairwise.MaxPairs {
		return nil, len(sizes) == 0
	}
	choices, ok = pairwise.Cover(sizes, func(choice []int) bool { return !p.Excluded(choice) && p.works(choice) }, maxCells)
	if !ok {
		return nil, false
	}
	settled, added := map[*matrix.Group]bool{}, 0
	settle := func(choice []int) {
		for _, group := range p.Extending(choice) {
			settled[group] = true
		}
	}
	for _, choice := range choices {
		settle(choice)
	}
	// Past the limit the job is refused, whatever the other entries come to.
	for entry := 0; entry < len(p.Include) && len(choices) <= maxCells && added <= maxCells; entry++ {
		group := p.GroupOf(entry)
		if settled[group] {
			continue
		}
		if choice := p.First(p.works, group); choice != nil {
			choices = append(choices, choice)
			settle(choice)
		} else {
			settled[group] = true
			added++
		}
	}
	return choices, len(choices) <= maxCells
}

// dropped lists the combinations of the given axes that cannot work.
func (p *product) dropped(axes []int) (choices [][]int, listed []plan.Dropped) {
	p.Walk(axes, nil, func(choice []int) bool {
		if reason := p.conflict(choice); reason != "" {
			choices = append(choices, slices.Clone(choice))
			listed = append(listed, plan.Dropped{Matrix: fields(p.Values(choice)), Reason: reason})
		}
		return len(listed) < 4*maxCells
	})
	return choices, listed
}

func (p *product) size() *big.Int {
	size := big.NewInt(1)
	for _, axis := range p.Axes {
		size.Mul(size, big.NewInt(int64(len(axis.Values))))
	}
	return size
}
