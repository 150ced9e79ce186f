package lint

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// script is a run step, or text that is made from one. It is parsed only once a rule has a reason to look.
type script struct {
	step, node *tree.Node
	shell      string
	source     string
	// origins gives, for each byte of source, its offset in the node's text. It is nil where they are the same.
	origins []int
	file    *syntax.File
	// unread says that a shell could not parse it.
	unread bool
}

// parsed is the script's syntax, which is empty when a shell could not read it.
// Simple lines of pwsh and cmd read well enough to find their commands.
func (s *script) parsed() *syntax.File {
	if s.file != nil {
		return s.file
	}
	// Each mask is as long as what it hides, so that offsets hold. The first two are how pwsh and cmd continue a line.
	masked := []byte(strings.ReplaceAll(strings.ReplaceAll(s.source, " `\n", " \\\n"), " ^\n", " \\\n"))
	for from, to := range expressionsIn(s.source) {
		copy(masked[from:], strings.Repeat("_", to-from))
	}
	var err error
	s.file, err = syntax.NewParser().Parse(bytes.NewReader(masked), "")
	if s.unread = err != nil || strings.HasPrefix(s.shell, "python"); s.unread {
		s.file = &syntax.File{}
	}
	return s.file
}

// expressionsIn yields where each ${{ }} starts and ends.
func expressionsIn(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for offset := 0; ; {
			before, rest, _ := strings.Cut(text[offset:], "${{")
			source, _, closed := strings.Cut(rest, "}}")
			from := offset + len(before)
			if offset = from + len("${{") + len(source) + len("}}"); !closed || !yield(from, offset) {
				return
			}
		}
	}
}

// draft is a script that is being put together from another.
type draft struct {
	from    *script
	text    []byte
	origins []int
}

// copy takes over the bytes from..to.
func (d *draft) copy(from, to int) {
	for offset := from; offset < to; offset++ {
		d.put(offset, d.from.source[offset:offset+1])
	}
}

// put adds text that stands for what is at an offset.
func (d *draft) put(offset int, text string) {
	d.text = append(d.text, text...)
	for range len(text) {
		d.origins = append(d.origins, d.from.origin(offset))
	}
}

func (d *draft) script(shell string) *script {
	return &script{step: d.from.step, node: d.from.node, shell: shell, source: string(d.text), origins: d.origins}
}

func (s *script) origin(offset int) int {
	if len(s.origins) == 0 {
		return offset
	}
	return s.origins[min(offset, len(s.origins)-1)]
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// nodesOf yields the nodes of one type under root.
func nodesOf[T syntax.Node](root syntax.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		syntax.Walk(root, func(node syntax.Node) bool {
			if wanted, ok := node.(T); ok && more {
				more = yield(wanted)
			}
			return more
		})
	}
}

// search yields the nodes of one type in those of a job's scripts that hold one of the words.
func search[T syntax.Node](j *auditedJob, words ...string) iter.Seq2[*script, T] {
	return func(yield func(*script, T) bool) {
		for _, s := range j.scripts {
			if !containsAny(s.source, words...) {
				continue
			}
			for node := range nodesOf[T](s.parsed()) {
				if !yield(s, node) {
					return
				}
			}
		}
	}
}

// text is a node as it was written, expressions included.
func (s *script) text(node syntax.Node) string {
	from, to := s.bounds(node)
	return s.source[from:to]
}

func (s *script) at(node syntax.Node) diag.Pos { return s.span(s.bounds(node)) }

func (s *script) span(from, to int) diag.Pos {
	return s.node.At(s.origin(from), s.origin(max(from, to-1))+1)
}

func (s *script) bounds(node syntax.Node) (from, to int) {
	to = min(int(node.End().Offset()), len(s.source))
	return min(int(node.Pos().Offset()), to), to
}
