package benchpage

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/result"
)

// mostLines is the number of colours in the style sheet.
const mostLines = 8

// plot is one benchmark across its sweep: lines along a numeric axis, or else bars.
type plot struct {
	name, unit string
	axis       string
	lines      [][]result.Bench
	bars       []result.Bench
}

func plots(rows []result.Bench) []plot {
	var measured []result.Bench
	for _, row := range rows {
		if row.Unit != "" && !row.Gone {
			measured = append(measured, withArgument(row))
		}
	}
	var all []plot
	for _, family := range result.GroupBy(measured, func(b result.Bench) string { return b.Name + "\x00" + b.Unit + b.Metric }) {
		p := plot{name: result.Bench{Name: family[0].Name, Metric: family[0].Metric}.Label(), unit: family[0].Unit, axis: numericAxis(family)}
		if p.axis == "" {
			if p.bars = family; len(family) > 1 {
				all = append(all, p)
			}
			continue
		}
		slices.SortStableFunc(family, func(a, b result.Bench) int { return cmp.Compare(p.x(a), p.x(b)) })
		for p.lines = range slices.Chunk(result.GroupBy(family, p.legend), mostLines) {
			all = append(all, p)
		}
	}
	return all
}

// withArgument treats a harness's own sweep, as in BM_Sort/64 or Sort/n=64, like the step's.
func withArgument(b result.Bench) result.Bench {
	slash := strings.LastIndexByte(b.Name, '/')
	axis, value := "argument", b.Name[slash+1:]
	if at := strings.IndexAny(value, "=:"); at > 0 {
		axis, value = value[:at], value[at+1:]
	}
	if _, swept := b.Params[axis]; slash < 0 || swept || !isNumber(value) {
		return b
	}
	params := map[string]string{axis: value}
	maps.Copy(params, b.Params)
	b.Name, b.Params, b.Point = b.Name[:slash], params, strings.TrimSpace(axis+"="+value+" "+b.Point)
	return b
}

// numericAxis picks the axis with the most values among those that hold only numbers.
func numericAxis(rows []result.Bench) string {
	best, most := "", 1
	for _, axis := range slices.Sorted(maps.Keys(rows[0].Params)) {
		values := result.GroupBy(rows, func(b result.Bench) string { return b.Params[axis] })
		if len(values) > most && !slices.ContainsFunc(rows, func(b result.Bench) bool { return !isNumber(b.Params[axis]) }) {
			best, most = axis, len(values)
		}
	}
	return best
}

func isNumber(text string) bool {
	value, err := strconv.ParseFloat(text, 64)
	return err == nil && math.Abs(value) < 1e100
}

func (p plot) x(b result.Bench) float64 {
	value, _ := strconv.ParseFloat(b.Params[p.axis], 64) // numericAxis has checked
	return value
}

// legend names the line that a row is on.
func (p plot) legend(b result.Bench) string {
	var words []string
	for _, axis := range slices.Sorted(maps.Keys(b.Params)) {
		if axis != p.axis {
			words = append(words, axis+"="+b.Params[axis])
		}
	}
	return strings.Join(words, " ")
}
