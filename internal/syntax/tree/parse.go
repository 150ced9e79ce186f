package tree

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"example.com/specc/internal/syntax/diag"
)

// The limits on one file.
const (
	MaxBytes = 1 << 20
	MaxDepth = 50
	MaxNodes = 200_000
	// MaxText stops a few aliases of one long scalar from filling memory.
	MaxText = 8 << 20
)

// Parse reads one YAML document. The node is nil when the file cannot be read
// at all. After a lesser fault, such as a duplicate key, it is the rest of the file.
func Parse(file string, data []byte) (*Node, diag.List) {
	p := &parser{source: &source{file: file}, anchors: map[*yaml.Node]anchor{}}
	if len(data) > MaxBytes {
		p.faults.Errorf(p.start(), "limit", "the file is larger than the limit of 1 MiB").Hint = "split it, or move long scripts into files of their own"
		return nil, p.faults
	}
	// Without its final line feed, a file that ends in a script would mean another script.
	text := strings.TrimSuffix(diag.Text(data), "\n") + "\n"
	// The library knows only 1.1 by name. Scalars are read by 1.2 either way.
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest
	}
	p.lines = strings.SplitAfter(text, "\n")
	if !p.checkCharacters() || !p.checkDensity() {
		return nil, p.faults
	}
	documents, err := decode(text)
	switch {
	case err != nil:
		p.explain(err)
	case len(documents) == 0:
		p.faults.Errorf(p.start(), "empty-file", "the file is empty").Hint = "write YAML in it, or delete it"
	case len(documents) > 1 && documents[0].Content[0].Kind == yaml.ScalarNode:
		p.stopTitle(documents[0].Content[0].Line)
	case len(documents) > 1:
		p.faults.Errorf(p.wholeLine(documents[1].Line), "several-documents", "a second YAML document starts here").Hint = "keep one document in each file"
	default:
		if root := p.convert(documents[0].Content[0], 1); !p.stopped {
			return root, p.faults
		}
	}
	return nil, p.faults
}

// decode reads as far as the second document that holds anything.
func decode(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) < 2; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if document.Content[0].Tag != "!!null" {
			documents = append(documents, document)
		}
	}
	return documents, nil
}

type parser struct {
	*source
	faults  diag.List
	anchors map[*yaml.Node]anchor
	total   size // as if every alias so far were written out
	deepest int
	stopped bool
}

type size struct{ nodes, text int }

// anchor is a converted node and what each alias of it costs.
type anchor struct {
	node   *Node
	size   size
	height int
}

func (p *parser) convert(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		return p.alias(y, depth)
	}
	node := &Node{Pos: p.place(y), Flow: y.Style&yaml.FlowStyle != 0}
	before, outer := p.total, p.deepest
	p.deepest = 0
	if !p.charge(node.Pos, size{1, len(y.Value)}, depth) {
		return node
	}
	switch y.Kind {
	case yaml.SequenceNode:
		node.Kind, node.Items = List, make([]*Node, 0, len(y.Content))
		for i := 0; i < len(y.Content) && !p.stopped; i++ {
			node.Items = append(node.Items, p.convert(y.Content[i], depth+1))
		}
	case yaml.MappingNode:
		p.mapping(node, y, depth)
	default:
		node.Text, node.Plain, node.source = y.Value, y.Style == 0, p.source
	}
	if y.Style&yaml.TaggedStyle != 0 {
		p.applyTag(node, y.Tag)
	}
	if y.Anchor != "" {
		p.anchors[y] = anchor{node, size{p.total.nodes - before.nodes, p.total.text - before.text}, p.deepest - depth}
	}
	p.deepest = max(p.deepest, outer)
	return node
}

// alias shares the anchor's node, so a bomb is counted and never built.
func (p *parser) alias(y *yaml.Node, depth int) *Node {
	at := diag.Pos{File: p.file, Line: y.Line, Column: y.Column, Width: 1 + len(y.Value)}
	target, ok := p.anchors[y.Alias]
	if !ok {
		p.stop(at, "yaml-syntax", "the alias *"+y.Value+" stands inside its own anchor", "use it only after the anchored value has ended")
		return &Node{}
	}
	p.charge(at, target.size, depth+target.height)
	return target.node
}

// charge counts a value against the limits, and reports whether it fits.
func (p *parser) charge(at diag.Pos, cost size, depth int) bool {
	p.total = size{p.total.nodes + cost.nodes, p.total.text + cost.text}
	p.deepest = max(p.deepest, depth)
	switch {
	case depth > MaxDepth:
		p.stopNesting(at)
	case p.total.nodes > MaxNodes:
		p.stopNodes(at)
	case p.total.text > MaxText:
		p.stop(at, "limit", "the file passes the limit of 8 MiB of text, with its aliases expanded", "split it, or repeat less")
	}
	return !p.stopped
}

// checkDensity refuses a file with more commas and lines than it may have nodes.
// The library builds every node before the first can be counted.
func (p *parser) checkDensity() bool {
	nodes := 0
	for i, line := range p.lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			nodes += 1 + strings.Count(line, ",")
		}
		if nodes > MaxNodes {
			p.stopNodes(p.span(i+1, 0, 0))
			return false
		}
	}
	return true
}

func (p *parser) stopNodes(at diag.Pos) {
	p.stop(at, "limit", "the file passes the limit of 200,000 nodes, with its aliases expanded", "split it, or repeat less")
}

func (p *parser) stopNesting(at diag.Pos) {
	p.stop(at, "limit", "the nesting passes the limit of 50 levels", "flatten this value")
}

func (p *parser) stop(at diag.Pos, code, message, hint string) {
	if !p.stopped {
		p.faults.Errorf(at, code, "%s", message).Hint = hint
	}
	p.stopped = true
}

func (p *parser) mapping(node *Node, y *yaml.Node, depth int) {
	node.Kind, node.Pairs = Map, make([]Pair, 0, len(y.Content)/2)
	seen := map[string]*Node{}
	for i := 0; i < len(y.Content) && !p.stopped; i += 2 {
		key, value := p.convert(y.Content[i], depth+1), p.convert(y.Content[i+1], depth+1)
		switch first := seen[key.Text]; {
		case key.Kind != Scalar:
			p.stop(key.Pos, "yaml-syntax", "a key must be text, not a list or a mapping", "quote a value that starts with {{; an expression starts with ${{")
		case key.Plain && key.Text == "<<":
			// Going on without the merged keys would report each of them as missing.
			p.stop(key.Pos, "merge-key", "GitHub does not support YAML's merge key <<", "alias the whole value, or share keys through `templates` and `extends`")
		case first != nil:
			fault := p.faults.Errorf(key.Pos, "duplicate-key", "the key %q is given twice", key.Text)
			fault.Hint, fault.Notes = "merge the two, or remove one", []diag.Note{{Pos: first.Pos, Message: "first given here"}}
		default:
			if value.Kind == Scalar && value.Plain && value.Text == "" {
				value.Pos = key.Pos // an omitted value has no place of its own
			}
			if key.Text == "uses" && value.Kind == Scalar {
				// It names the version behind a commit, for reviewers and bots.
				value.Comment = strings.TrimLeft(y.Content[i+1].LineComment, "# ")
			}
			key.Plain = key.Plain && key.Text != "" // an omitted key cannot be written as one
			seen[key.Text] = key
			node.Pairs = append(node.Pairs, Pair{key, value})
		}
	}
}

func (p *parser) applyTag(node *Node, tag string) {
	switch tag {
	case "!!str", "!!seq", "!!map":
	case "!!int", "!!float", "!!bool", "!!null":
		node.Plain = true
	default:
		at := node.Pos
		at.Width = utf8.RuneCountInString(tag)
		p.faults.Errorf(at, "yaml-syntax", "YAML reads %s as a tag, which GitHub does not support", tag).Hint = quoteBang
	}
}

func (p *parser) place(y *yaml.Node) diag.Pos {
	at := diag.Pos{File: p.file, Line: y.Line, Column: y.Column, Width: 1}
	switch {
	case y.Kind == yaml.MappingNode && y.Style == 0 && y.Anchor == "" && len(y.Content) > 0:
		at.Width = p.place(y.Content[0]).Width
	case y.Kind != yaml.ScalarNode:
	case y.Style == 0:
		at.Width = utf8.RuneCountInString(y.Value)
	case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at.Width = utf8.RuneCountInString(y.Value) + len(`""`)
	}
	return at
}
