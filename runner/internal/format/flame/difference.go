package flame

import (
	"fmt"
	"math"
)

// Difference is one program before and after a change. Neither side may be empty.
type Difference struct {
	Base, Head *Stacks
	// Ratio is how many times the baseline's cost the head's is.
	Ratio float64
}

// weights turn each side's counts into shares of the baseline's total.
func (d Difference) weights() (base, head float64) {
	return 1 / float64(d.Base.Total), d.Ratio / float64(d.Head.Total)
}

// Grown lists at most count functions by what they added to the baseline's total, the most first.
// It leaves out what the luck of sampling explains, and what is small beside the first.
func (d Difference) Grown(count int) []Function {
	base, head := d.weights()
	before := d.Base.own()
	var functions []Function
	for name, own := range d.Head.own() {
		least := 0.0005
		if !d.Head.Exact {
			least = 3 * math.Sqrt(float64(own)*head*head+float64(before[name]+1)*base*base)
		}
		if growth := float64(own)*head - float64(before[name])*base; growth > least {
			functions = append(functions, Function{name, growth})
		}
	}
	functions = largest(functions, count)
	for i, function := range functions {
		if function.Share < functions[0].Share/20 {
			return functions[:i]
		}
	}
	return functions
}

// Graph draws both sides as one. A frame is as wide as its code was on the side where it cost more.
func (d Difference) Graph(title string, remarks ...string) []byte {
	base, head := d.weights()
	root, counts := &node{}, mended(d.Base, d.Head)
	root.add(counts[0], func(n *node) *float64 { return &n.base }, base)
	root.add(counts[1], func(n *node) *float64 { return &n.head }, head)
	remarks = append(remarks, "Red has grown and blue has shrunk; the deeper the colour, the more of the frame. Percentages are of the baseline's total.")
	return draw(root, title, remarks, func(n *node) (figures, fill string) {
		change, hue := n.head-n.base, 4
		if change < 0 {
			hue = 215
		}
		part := math.Abs(change) / max(n.head, n.base)
		return fmt.Sprintf("%+.1f%%, from %.1f%% to %.1f%%", 100*change, 100*n.base, 100*n.head), fmt.Sprintf("hsl(%d,%.0f%%,%.0f%%)", hue, 90*math.Sqrt(part), 90-26*part)
	})
}
