package report

import (
	"cmp"

	cells "example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/step"
)

// stepResults lets each kind of step write its own section.
func (p *page) stepResults(all []*cell) {
	shown := make([]step.Shown, len(all))
	for i, c := range all {
		shown[i] = step.Shown{Cell: &c.Cell, Label: p.label(c)}
	}
	for _, kind := range cells.Kinds() {
		kind.Markdown(stepPage{p}, shown)
	}
}

// stepFailure is a word on how the results of some kind of step fail the cell, if they do.
func (c *cell) stepFailure() (word string) {
	for _, kind := range cells.Kinds() {
		word = cmp.Or(word, kind.Failure(&c.Cell))
	}
	return word
}

// stepPage is a page as a step.Page.
type stepPage struct{ p *page }

func (s stepPage) Alone() bool                                     { return s.p.alone }
func (s stepPage) Block(format string, args ...any)                { s.p.block(format, args...) }
func (s stepPage) Fold(title string, write func())                 { s.p.fold(title, write) }
func (s stepPage) Table(headings []string, rows [][]string)        { s.p.longTable(headings, rows) }
func (s stepPage) Each(shown []step.Shown, write func(step.Shown)) { list(s.p, shown, each(write)) }
func (stepPage) Code(text string) string                           { return code(text) }
func (stepPage) Prose(text string) string                          { return prose(text) }
func (stepPage) Number(count int) string                           { return number(count) }
