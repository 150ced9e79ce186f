package flame

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"html"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// The layout, in pixels.
const (
	width, margin = 1200, 10
	heading       = 44
	frameHeight   = 17
	letterWidth   = 7.3
	narrowest     = 0.3
)

// node is a function as called along one path.
type node struct {
	samples  int
	children map[string]*node
}

type box struct {
	name           string
	samples, depth int
	x, width       float64
}

// Graph draws an SVG in which a frame's width is its share of the samples, above its caller.
func (s *Stacks) Graph(title string) []byte {
	boxes := s.tree().layOut(nil, box{name: "all", samples: s.Total, x: margin, width: width - 2*margin})
	deepest := slices.MaxFunc(boxes, func(a, b box) int { return a.depth - b.depth }).depth
	height := heading + (deepest+1)*frameHeight + margin

	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="monospace" font-size="12">`+"\n", width, height)
	fmt.Fprintf(&svg, `<title>%s</title><style>g:hover rect{stroke:#000}</style><rect width="100%%" height="100%%" fill="#fdfcf8"/>`+"\n", escape(title))
	fmt.Fprintf(&svg, `<text x="%d" y="26" font-size="16">%s: %d samples</text>`+"\n", margin, escape(title), s.Total)
	for _, b := range boxes {
		y := heading + (deepest-b.depth)*frameHeight
		name := strings.TrimSuffix(b.name, kernelMark)
		fmt.Fprintf(&svg, `<g><title>%s: %d samples, %.1f%%</title>`, escape(name), b.samples, 100*b.width/(width-2*margin))
		fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="%d" rx="2" fill="%s"/>`, b.x, y, b.width, frameHeight-1, colour(b.name))
		fmt.Fprintf(&svg, `<text x="%.1f" y="%d">%s</text></g>`+"\n", b.x+3, y+12, escape(clip(name, int((b.width-4)/letterWidth))))
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func (s *Stacks) tree() *node {
	root := &node{children: map[string]*node{}}
	for stack, samples := range s.counts {
		at := root
		for frame := range strings.SplitSeq(stack, ";") {
			if at.children[frame] == nil {
				at.children[frame] = &node{children: map[string]*node{}}
			}
			at = at.children[frame]
			at.samples += samples
		}
	}
	return root
}

func (n *node) layOut(boxes []box, own box) []box {
	boxes = append(boxes, own)
	x := own.x
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		child := n.children[name]
		share := own.width * float64(child.samples) / float64(own.samples)
		if share >= narrowest {
			boxes = child.layOut(boxes, box{name, child.samples, own.depth + 1, x, share})
		}
		x += share
	}
	return boxes
}

// colour is warm for the program and cool for the kernel. It depends on the
// name alone, so that a function looks the same on both sides.
func colour(name string) string {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	hue := hash.Sum32()%45 + 5
	if strings.HasSuffix(name, kernelMark) {
		hue += 180
	}
	return fmt.Sprintf("hsl(%d,80%%,%d%%)", hue, 66+hash.Sum32()>>8%12)
}

func clip(name string, letters int) string {
	switch runes := []rune(name); {
	case len(runes) <= letters:
		return name
	case letters < 3:
		return ""
	default:
		return string(runes[:letters-1]) + "…"
	}
}

// escape also drops what XML cannot hold at all.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, text))
}
