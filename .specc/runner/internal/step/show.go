package step

import (
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Shown is a cell on a Page.
type Shown struct {
	*result.Cell
	// Label names it in Markdown. It is empty when the page is of this cell alone.
	Label string
}

// Page is a Markdown report being written. It cuts long lists to fit GitHub's limits.
type Page interface {
	// Alone says that the page is of one cell.
	Alone() bool
	// Block writes a paragraph or a heading.
	Block(format string, args ...any)
	// Fold hides what write writes behind a title, which must not be the user's text.
	Fold(title string, write func())
	// Table leaves out the columns that are empty. A heading that ends with a colon is of numbers.
	Table(headings []string, rows [][]string)
	// Each writes a part for each cell.
	Each(cells []Shown, write func(Shown))

	// Code and Prose make any text safe to show, and Number groups digits.
	Code(text string) string
	Prose(text string) string
	Number(count int) string
}

// Defaults is embedded by a kind, which then needs only Traits and Run.
type Defaults struct{}

// Describe lists no commands.
func (Defaults) Describe(workspace.Workspace, plan.Action) []string { return nil }

// Quoting names no files.
func (Defaults) Quoting(workspace.Workspace) ([]string, error) { return nil, nil }

// Failure has no word.
func (Defaults) Failure(*result.Cell) string { return "" }

// Terminal shows nothing.
func (Defaults) Terminal(*result.Cell, string) string { return "" }

// Markdown shows nothing.
func (Defaults) Markdown(Page, []Shown) {}
