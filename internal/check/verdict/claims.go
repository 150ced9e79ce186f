package verdict

import (
	"path"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// claim is a mapping, less the keys that its definition does not declare.
type claim struct {
	tree.Pair
	definition string
	form       *shape.Rule // of the whole mapping
}

type claims []claim

func (c *claims) gatherFile(definition string, root *tree.Node) {
	if root != nil {
		file := &tree.Node{Pos: diag.Pos{File: root.Pos.File, Line: 1, Column: 1}, Text: path.Base(root.Pos.File)}
		c.gather(shape.Definition(definition), tree.Pair{Key: file, Value: root})
	}
}

// searched leaves out the jobs of a spec in which none has a key of specc's.
func searched(s *spec.Spec) *tree.Node {
	if len(s.Jobs) > 0 && !slices.ContainsFunc(s.Jobs, func(job spec.Job) bool { return job.Managed }) {
		return s.Root.Without("jobs")
	}
	return s.Root
}

// gather looks for specc's keys among GitHub's.
func (c *claims) gather(rule *shape.Rule, at tree.Pair) {
	form := rule.Form(at.Value)
	if form == nil {
		return
	}
	for _, item := range at.Value.Items {
		c.gather(form.Items, tree.Pair{Key: &tree.Node{Pos: item.Pos, Text: at.Key.Text}, Value: item})
	}
	var own []claim
	for _, pair := range at.Value.Pairs {
		field := form.Field(pair.Key.Text)
		if field == nil || !field.Own {
			if inner := form.Under(pair.Key.Text); inner != nil {
				c.gather(inner, pair)
			}
			continue
		}
		i := slices.IndexFunc(own, func(other claim) bool { return other.definition == field.Home })
		if i < 0 {
			i, own = len(own), append(own, claim{tree.Pair{Key: at.Key, Value: emptied(at.Value)}, field.Home, form})
		}
		own[i].Value.Pairs = append(own[i].Value.Pairs, tree.Pair{Key: pair.Key, Value: known(field.Rule, pair.Value)})
	}
	*c = append(*c, own...)
}

// known copies a value without the keys that GitHub may have added, as to a
// setup step. The rules have warned of those, and CUE would refuse them.
func known(rule *shape.Rule, n *tree.Node) *tree.Node {
	form := rule.Form(n)
	if form == nil {
		return n
	}
	kept := emptied(n)
	for _, item := range n.Items {
		kept.Items = append(kept.Items, known(form.Items, item))
	}
	for _, pair := range n.Pairs {
		if inner := form.Under(pair.Key.Text); inner != nil {
			kept.Pairs = append(kept.Pairs, tree.Pair{Key: distinct(pair.Key), Value: known(inner, pair.Value)})
		} else if !form.Open() {
			kept.Pairs = append(kept.Pairs, pair)
		}
	}
	return kept
}

// distinct escapes a key that CUE would normalise, and so might take for another key.
func distinct(key *tree.Node) *tree.Node {
	if norm.NFC.IsNormalString(key.Text) {
		return key
	}
	return &tree.Node{Pos: key.Pos, Text: strconv.QuoteToASCII(key.Text)}
}

func emptied(n *tree.Node) *tree.Node { return &tree.Node{Kind: n.Kind, Pos: n.Pos} }
