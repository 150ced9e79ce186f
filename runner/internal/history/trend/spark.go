package trend

import (
	"math"
	"slices"
	"strings"
)

// Spark draws values as a line of blocks, at most width of them. A range of less than
// least does not fill the height, so that noise looks flat. NaN is a gap.
func Spark(values []float64, width int, least float64) string {
	blocks := []rune("▁▂▃▄▅▆▇█")
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(present) == 0 {
		return ""
	}
	low := slices.Min(present)
	height := max(slices.Max(present)-low, least)
	var line strings.Builder
	for part := range slices.Chunk(values, (len(values)+width-1)/width) {
		switch last := part[len(part)-1]; {
		case slices.ContainsFunc(part, math.IsNaN):
			line.WriteRune('╎')
		case (last-low)/height > 0: // and not NaN
			line.WriteRune(blocks[int(math.Round((last-low)/height*float64(len(blocks)-1)))])
		default:
			line.WriteRune(blocks[0])
		}
	}
	return line.String()
}

// Spark draws the levels of the last pushes, with a mark at each break.
func (s *Series) Spark(last, width int) string {
	var levels []float64
	pushes := s.Pushes[max(0, len(s.Pushes)-last):]
	for i, push := range pushes {
		if i > 0 && push.Chain != pushes[i-1].Chain {
			levels = append(levels, math.NaN())
		}
		levels = append(levels, push.Lift+math.Log1p(push.Level))
	}
	return Spark(levels, width, 0.05)
}
