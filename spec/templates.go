package spec

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
)

// scope is the templates that one file can name.
type scope struct {
	*loader
	outer     *scope
	templates map[string]*template
	names     []string // of its templates and the outer ones, once a hint needs them
	applying  []string // the chain of templates being resolved
	// nodes counts what templates have yielded, which multiplies as aliases do.
	nodes     int
	exhausted bool
	// refused says that the section is misspelt or no mapping, so that any name may be in it.
	refused bool
}

type template struct {
	tree.Pair
	resolved bool
	whole    bool // no template that it names is missing
}

func (l *loader) newScope(root *tree.Node, outer *scope) *scope {
	s := &scope{loader: l, outer: outer, templates: map[string]*template{}}
	defined := root.Get("templates").Entries()
	s.refused = defined == nil && slices.ContainsFunc(root.Entries(), func(pair tree.Pair) bool {
		_, near := diag.Nearest(pair.Key.Text, []string{"templates"})
		return near && (pair.Key.Text != "templates" || !pair.Value.IsMap())
	})
	for _, pair := range defined {
		s.templates[pair.Key.Text] = &template{Pair: pair}
	}
	for _, pair := range defined {
		s.resolve(s.templates[pair.Key.Text])
	}
	return s
}

// resolve checks a template and applies those that it extends, once.
func (s *scope) resolve(t *template) {
	if t.resolved {
		return
	}
	s.applying = append(s.applying, t.Key.Text)
	body, sound := s.check("Template", t.Pair, shape.Fragment)
	t.Value, t.whole = s.extend(body)
	t.resolved, t.whole = true, t.whole && sound
	s.applying = s.applying[:len(s.applying)-1]
}

// extend lays a job or a template over those that it names, and reports whether all were sound.
func (s *scope) extend(body *tree.Node) (merged *tree.Node, whole bool) {
	extends := body.Entry("extends")
	if extends.Key == nil {
		return body, true
	}
	names, whole := s.check("Extends", tree.Pair{Key: extends.Key, Value: &tree.Node{Kind: tree.Map, Pairs: []tree.Pair{extends}}}, shape.Whole)
	var layers []*tree.Node
	for _, name := range names.Get("extends").Each() {
		t := s.find(name)
		if whole = whole && t != nil && t.whole; t != nil && s.charge(name, t.Value) {
			layers = append(layers, t.Value)
		}
	}
	return merge(append(layers, body.Without("extends"))), whole
}

// merge lets `project: cmake` merge with a mapping, as the `system` that it stands for.
func merge(layers []*tree.Node) *tree.Node {
	if slices.ContainsFunc(layers, func(layer *tree.Node) bool { return layer.Get("project").IsMap() }) {
		for i, layer := range layers {
			layers[i] = longProject(layer)
		}
	}
	return tree.Merge(layers...)
}

func longProject(job *tree.Node) *tree.Node {
	project := job.Entry("project")
	if !project.Value.IsScalar() || strings.Contains(project.Value.Text, "${{") {
		return job
	}
	system := tree.Pair{Key: &tree.Node{Pos: project.Key.Pos, Text: "system"}, Value: project.Value}
	return job.Without().Set("project", &tree.Node{Kind: tree.Map, Pos: project.Value.Pos, Pairs: []tree.Pair{system}})
}

func (s *scope) find(name *tree.Node) *template {
	t := s.templates[name.Text]
	switch i := slices.Index(s.applying, name.Text); {
	case t == nil && s.outer != nil && s.outer.templates[name.Text] != nil:
		return s.outer.templates[name.Text]
	case t == nil:
		s.reportUnknown(name)
	case i >= 0:
		s.faults.Errorf(name.Pos, "template-cycle", "the template %q extends itself: %s -> %s", name.Text, strings.Join(s.applying[i:], " -> "), name.Text)
	case len(s.applying) > tree.MaxDepth:
		s.exhaust(name, "templates extend one another past the limit of 50 levels")
	default:
		s.resolve(t)
		return t
	}
	return nil
}

func (s *scope) reportUnknown(name *tree.Node) {
	if s.configBroken || s.refused || s.outer != nil && s.outer.refused {
		return
	}
	if s.names == nil {
		s.names = slices.Sorted(maps.Keys(s.templates))
		if s.outer != nil {
			s.names = append(s.names, slices.Sorted(maps.Keys(s.outer.templates))...)
		}
	}
	fault := s.faults.Errorf(name.Pos, "unknown-template", "unknown template %q", name.Text)
	fault.Hint = "define it under `templates`, here or in " + ConfigPath
	fault.Suggest(name.Text, s.names)
}

// charge counts one use of a template against the limit, and reports whether it fits.
func (s *scope) charge(name, body *tree.Node) bool {
	if !s.exhausted {
		if s.nodes += size(body); s.nodes > tree.MaxNodes {
			s.exhaust(name, "the file passes the limit of 200,000 nodes, with its templates applied")
		}
	}
	return !s.exhausted
}

func (s *scope) exhaust(name *tree.Node, message string) {
	if !s.exhausted {
		s.faults = append(s.faults, &diag.Diagnostic{Pos: name.Pos, Severity: diag.Error, Code: "limit", Message: message})
	}
	s.exhausted = true
}

// size counts nodes, and a long text as several.
func size(n *tree.Node) int {
	if n == nil {
		return 0
	}
	total := 1 + len(n.Text)/(tree.MaxText/tree.MaxNodes)
	for _, item := range n.Items {
		total += size(item)
	}
	for _, pair := range n.Pairs {
		total += size(pair.Key) + size(pair.Value)
	}
	return total
}
