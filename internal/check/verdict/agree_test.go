package verdict

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

const samples = `[null, '', ' ', x, a b, build, true, False, 'true', 0, -0.0, 3, -1, 2.0, 2.5, 0x2, 0o7, 1e3, 1e-1, 010, 1.10, 100, 101, 1e30,
  .inf, -.inf, .nan, '7', '0', 5%, 101%, 30s, 2G, all, push, a/b, '${{ inputs.x }}', '${{ matrix.x }}',
  [], [x], [null], [[x]], {}, {xyz: y}, {xyz: [y]}, {x yz: c}, [{xyz: y}], [{}]]`

// generator makes values that the rules pass.
type generator struct {
	*rand.Rand
	samples []*tree.Node
	// slots are where specc's keys hold values, at any depth.
	slots []**tree.Node
	used  map[string]bool // the definitions whose keys have been made
}

func passes(rule *shape.Rule, n *tree.Node) bool {
	_, faults := rule.Check(tree.Pair{Key: tree.String("key"), Value: n}, shape.Whole)
	return !faults.HasErrors()
}

func (g *generator) value(rule *shape.Rule, own bool, depth int) *tree.Node {
	leaves := rule.Leaves()
	leaf := leaves[g.IntN(len(leaves))]
	if other := leaves[g.IntN(len(leaves))]; other.Type == shape.Object && depth < 8 {
		leaf = other
	}
	switch {
	case leaf.Type == shape.Object:
		return g.mapping(leaf, own, depth)
	case leaf.Type == shape.Array:
		list := tree.NewList()
		for len(list.Items) == 0 && leaf.NonEmpty || depth < 9 && g.IntN(5) < 3 {
			list.Items = append(list.Items, g.value(leaf.Items, own, depth+1))
		}
		for i := 0; own && i < len(list.Items); i++ {
			g.slots = append(g.slots, &list.Items[i])
		}
		return list
	case leaf.Values != nil:
		return tree.String(leaf.Values[g.IntN(len(leaf.Values))])
	}
	for _, i := range g.Perm(len(g.samples)) {
		if passes(leaf, g.samples[i]) {
			return g.samples[i]
		}
	}
	panic(fmt.Sprintf("add a sample that passes the rule %+v", leaf))
}

func (g *generator) mapping(form *shape.Rule, own bool, depth int) *tree.Node {
	n := tree.NewMap()
	var owned []int
	add := func(key string, rule *shape.Rule, own bool) {
		if own {
			owned = append(owned, len(n.Pairs))
		}
		n.Set(key, g.value(rule, own, depth+1))
	}
	for _, field := range form.AllFields() {
		odds := 12
		if field.Own || field.Name == "steps" {
			odds = 3
		}
		// Templates are judged where they are applied.
		if field.Required || depth < 9 && field.Name != "templates" && g.IntN(odds) == 0 {
			g.used[field.Home] = true
			add(field.Name, field.Rule, own || field.Own)
		}
	}
	for _, key := range []string{"push", "issues"} {
		if form.Rest != nil && depth < 9 && g.IntN(3) > 0 {
			add(key, form.Rest, own)
		}
	}
	for _, i := range owned {
		g.slots = append(g.slots, &n.Pairs[i].Value)
	}
	return n
}

// mutant is a sample, or else a mapping with a key more or less.
func (g *generator) mutant(n *tree.Node) *tree.Node {
	sample := g.samples[g.IntN(len(g.samples))]
	switch choice := g.IntN(3); {
	case choice == 0 && n.IsMap():
		return n.Without().Set("unheard of", sample)
	case choice == 1 && len(n.Pairs) > 0:
		return n.Without(n.Pairs[g.IntN(len(n.Pairs))].Key.Text)
	}
	return sample
}

// TestRulesAndCUEAgree has both judge generated files, and those with one of specc's values changed.
// CUE judges each twice: whole, and cut into the smallest parts.
func TestRulesAndCUEAgree(t *testing.T) {
	pool, _ := tree.Parse("samples", []byte(samples))
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2)), samples: pool.Items, used: map[string]bool{}}
	verdicts := map[bool]int{}
	wanted := []string{"Matrix", "Sanitize", "Target", "Toolchain", "Retry", "Bench", "Profile", "Range", "Check", "Runner"}
	lacks := func(definition string) bool { return !g.used[definition] }
	for i := 0; i < 60 || i < 6000 && slices.ContainsFunc(wanted, lacks); i++ {
		definition := []string{"Spec", "Spec", "Spec", "Config"}[i%4]
		rule := shape.Definition(definition)
		g.slots = nil
		known := len(g.used)
		root := g.value(rule, false, 0)
		if i >= 60 && len(g.used) == known {
			continue
		}
		set := &spec.Set{Config: root}
		if definition == "Spec" {
			set = &spec.Set{Specs: []*spec.Spec{{Root: root}}}
		}
		agree := func() bool {
			byRules := passes(rule, root)
			for _, room := range []int{partValues, 2} {
				if faults := builtIn.check(set, newCutter(room)); byRules != (len(faults) == 0) {
					require.Fail(t, "they differ", "the rules say %v, and CUE %v, in parts of %d:\n%s", byRules, faults, room, tree.Marshal(root))
				}
			}
			return byRules
		}
		require.True(t, agree(), "%s", tree.Marshal(root))
		for range min(4, len(g.slots)) {
			slot := g.slots[g.IntN(len(g.slots))]
			original := *slot
			*slot = g.mutant(original)
			verdicts[agree()]++
			*slot = original
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 50)
	assert.Subset(t, slices.Collect(maps.Keys(g.used)), wanted)
}
