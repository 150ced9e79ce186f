package compiler

import (
	"fmt"
	"math/big"
	"slices"

	"example.com/specc/internal/matrix/pairwise"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

const (
	// maxCells is GitHub's limit on the jobs of one matrix.
	maxCells = 256
	// maxVisits bounds a walk of the product, which may be astronomically large.
	maxVisits = 200_000
)

// product chooses among the combinations of a matrix's axes.
type product struct {
	*matrix
	job *jobCompiler
	// deciding lists the axes on which a conflict can depend.
	deciding []int
	// open lists the typed keys that only an include sets, and so are unknown here.
	open      []string
	conflicts map[string]string
}

func (j *jobCompiler) product(m *matrix) *product {
	p := &product{matrix: m, job: j, conflicts: map[string]string{}}
	deciding := slices.Clone(typedAxes)
	for _, node := range []*tree.Node{j.node.Get("runs-on"), j.node.Get("project", "system"), j.node.Get("project")} {
		if !node.IsMap() {
			deciding = append(deciding, j.matrixKeysIn(node)...)
		}
	}
	for _, name := range m.names() {
		if !containsFold(deciding, name) {
			continue
		}
		if i := m.axisIndex(name); i >= 0 {
			p.deciding = append(p.deciding, i)
		} else {
			p.open = append(p.open, name)
		}
	}
	return p
}

// conflict says why the values chosen so far cannot work together.
func (p *product) conflict(choice []int) string {
	decided := slices.Repeat([]int{-1}, len(choice))
	key := make([]byte, 0, 4*len(p.deciding))
	for _, i := range p.deciding {
		if choice[i] < 0 {
			return ""
		}
		decided[i], key = choice[i], fmt.Appendf(key, "%d,", choice[i])
	}
	reason, known := p.conflicts[string(key)]
	if known {
		return reason
	}
	// Where an include supplies part of the answer, the finished row is judged instead.
	supplied := slices.ContainsFunc(p.include, func(entry *tree.Node) bool {
		return p.extends(entry, decided) && slices.ContainsFunc(p.open, func(name string) bool { return entry.Get(name) != nil })
	})
	if t, ok := p.job.traits(p.rowOf(decided)); ok && !supplied {
		reason = t.conflict()
	}
	p.conflicts[string(key)] = reason
	return reason
}

func (p *product) allowed(choice []int) bool {
	return !p.excluded(choice) && (len(p.deciding) == 0 || p.conflict(choice) == "")
}

// walk visits, in order, the choices of the given axes that keep accepts at
// every step. It reports whether it came to the end.
func (p *product) walk(axes []int, keep func(choice []int) bool, visit func(choice []int) (more bool)) bool {
	choice, visits := slices.Repeat([]int{-1}, len(p.axes)), 0
	var descend func(depth int) bool
	descend = func(depth int) bool {
		if depth == len(axes) {
			return visit(slices.Clone(choice))
		}
		i := axes[depth]
		defer func() { choice[i] = -1 }()
		for choice[i] = 0; choice[i] < len(p.axes[i].values); choice[i]++ {
			if visits++; visits > maxVisits || keep(choice) && !descend(depth+1) {
				return false
			}
		}
		return true
	}
	return len(axes) == 0 || descend(0)
}

func (p *product) everyAxis() []int {
	axes := make([]int, len(p.axes))
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// all lists every combination that can work, unless there are too many.
func (p *product) all() (choices [][]int, ok bool) {
	ok = p.walk(p.everyAxis(), p.allowed, func(choice []int) bool {
		choices = append(choices, choice)
		return len(choices) <= maxCells
	})
	return choices, ok
}

// pairs covers every feasible pair of values, and every include that extends the product.
func (p *product) pairs() [][]int {
	if len(p.axes) == 0 {
		return nil
	}
	choices := pairwise.Cover(p.sizes(), p.allowed)
	for _, entry := range p.include {
		wanted := func(choice []int) bool { return p.extends(entry, choice) && p.allowed(choice) }
		if !slices.ContainsFunc(choices, wanted) {
			p.walk(p.everyAxis(), wanted, func(choice []int) bool {
				choices = append(choices, choice)
				return false
			})
		}
	}
	return choices
}

func (p *product) sizes() []int {
	sizes := make([]int, len(p.axes))
	for i, a := range p.axes {
		sizes[i] = len(a.values)
	}
	return sizes
}

// dropped lists the combinations of the given axes that cannot work.
func (p *product) dropped(axes []int) (choices [][]int, listed []plan.Dropped) {
	p.walk(axes, func(choice []int) bool { return !p.excluded(choice) }, func(choice []int) bool {
		if reason := p.conflict(choice); reason != "" {
			choices = append(choices, choice)
			listed = append(listed, plan.Dropped{Matrix: fields(p.rowOf(choice)), Reason: reason})
		}
		return len(listed) < 4*maxCells
	})
	return choices, listed
}

func (p *product) size() *big.Int {
	size := big.NewInt(1)
	for _, a := range p.axes {
		size.Mul(size, big.NewInt(int64(len(a.values))))
	}
	return size
}
