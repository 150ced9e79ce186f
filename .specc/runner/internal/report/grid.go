package report

import (
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/result"
)

// What fits a pull request's comment without scrolling.
const (
	mostRows         = 16
	mostColumns      = 8
	mostWordyColumns = 5
	mostMarks        = 5 // in one square
	mostMarksInRow   = 24
)

// grid lays a job's cells out by their axes. In a large matrix each square
// holds several marks. A row, a column or a mark is named by the values of its
// axes, joined with separator.
type grid struct {
	rows, columns, marks []string
	cells                map[[3]string]*cell
}

const separator = "\x00"

// Where an axis goes, as an index of a key of grid.cells.
const (
	down = iota
	across
	within
)

// newGrid also returns the cells that have no place in the grid: those that
// include added, or all of them when the grid would be mostly empty.
func newGrid(job *job) (layout grid, rest []*cell) {
	directions := arrange(job)
	layout.cells = map[[3]string]*cell{}
	for _, cell := range job.cells {
		values, ok := cell.coordinates(job.axes)
		var parts [3][]string
		for axis, value := range values {
			parts[directions[axis]] = append(parts[directions[axis]], value)
		}
		var at [3]string
		for direction, part := range parts {
			at[direction] = strings.Join(part, separator)
		}
		if !ok || layout.cells[at] != nil {
			rest = append(rest, cell)
			continue
		}
		layout.cells[at] = cell
		layout.rows = result.AppendNew(layout.rows, at[down])
		layout.columns = result.AppendNew(layout.columns, at[across])
		layout.marks = result.AppendNew(layout.marks, at[within])
	}
	sparse := 3*len(layout.cells) < len(layout.rows)*len(layout.columns)*len(layout.marks)
	if sparse || len(layout.columns) < 2 || len(layout.rows) < 2 {
		return grid{}, job.cells
	}
	return layout, rest
}

// arrange gives each axis its direction. It turns axes sideways, from the
// last, until the rows are few or the page is full.
func arrange(job *job) (directions []int) {
	values := make([][]string, len(job.axes))
	for _, cell := range job.cells {
		coordinates, _ := cell.coordinates(job.axes)
		for axis, value := range coordinates {
			values[axis] = result.AppendNew(values[axis], value)
		}
	}
	directions = make([]int, len(job.axes))
	crowded := len(job.cells) > mostRows*mostWordyColumns && len(job.axes) > 2
	columns, marks := 1, 1
	for axis, distinct := range slices.Backward(values) {
		switch count := len(distinct); {
		case count < 2 || columns > 1 && len(job.cells) <= mostRows*columns*marks:
		case crowded && columns == 1 && marks*count <= mostMarks:
			directions[axis], marks = within, marks*count
		case columns*count <= mostColumns && columns*count*marks <= mostMarksInRow:
			directions[axis], columns = across, columns*count
		}
	}
	return directions
}

// coordinates is the cell's value on each axis. A list or a mapping goes by its part of the id.
func (c *cell) coordinates(axes []string) (values []string, ok bool) {
	segments := strings.Split(c.id, "/")[2:]
	for i, axis := range axes {
		switch value := c.matrix[axis].(type) {
		case string, bool, float64:
			values = append(values, expr.String(value))
		default:
			if value == nil || len(segments) != len(axes) {
				return nil, false
			}
			values = append(values, segments[i])
		}
	}
	return values, true
}

// shared returns the values, as NAME=VALUE, that pick exactly these cells out
// of their job's. It is what a reader would otherwise look for in the grid.
func shared(cells []*cell) (values []string, ok bool) {
	job := cells[0].job
	common, _ := cells[0].coordinates(job.axes)
	for _, cell := range cells {
		own, placed := cell.coordinates(job.axes)
		if !placed || cell.job != job {
			return nil, false
		}
		for axis := range common {
			if common[axis] != own[axis] {
				common[axis] = ""
			}
		}
	}
	for _, cell := range job.cells {
		own, placed := cell.coordinates(job.axes)
		fits := placed && slices.EqualFunc(common, own, func(want, got string) bool { return want == "" || want == got })
		if fits && !slices.Contains(cells, cell) {
			return nil, false
		}
	}
	for axis, value := range common {
		if value != "" {
			values = append(values, job.axes[axis]+"="+value)
		}
	}
	return values, len(values) > 0 || len(cells) == len(job.cells)
}
