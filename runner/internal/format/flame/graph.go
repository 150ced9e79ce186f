package flame

import (
	"bytes"
	_ "embed"
	"fmt"
	"hash/fnv"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

//go:embed assets/graph.js
var script string

// The layout, in pixels. The script knows the first three too.
const (
	width, margin = 1200, 10
	letterWidth   = 7.3
	frameHeight   = 17
	lineHeight    = 18
	detailsHeight = 110
	// narrowest is far below a pixel, for the sake of the zoom.
	narrowest = 0.05
)

// node is a function as called along one path. Its costs include its callees'.
type node struct {
	name       string
	base, head float64
	// extent is its width, in the costs' unit.
	extent   float64
	children map[string]*node
}

// cargoHash is what is left of the hash in a program's name, which the kernel cuts to 15 letters.
const cargoHash = `-[0-9a-f]*$`

func (n *node) add(counts map[string]int, cost func(*node) *float64, weight float64) {
	hash := regexp.MustCompile(cargoHash)
	for stack, count := range counts {
		at, frames := n, strings.Split(stack, between)
		if len(frames[0]) == 15 {
			frames[0] = hash.ReplaceAllString(frames[0], "")
		}
		*cost(at) += weight * float64(count)
		for _, frame := range frames {
			if at.children == nil {
				at.children = map[string]*node{}
			}
			if at.children[frame] == nil {
				at.children[frame] = &node{name: frame}
			}
			at = at.children[frame]
			*cost(at) += weight * float64(count)
		}
	}
}

// measure makes room for the callees of both sides.
func (n *node) measure() {
	base, head := n.base, n.head
	for _, child := range n.children {
		child.measure()
		base, head, n.extent = base-child.base, head-child.head, n.extent+child.extent
	}
	n.extent += max(base, head, 0)
}

// box is a node's place, as fractions of the graph's width.
type box struct {
	*node
	depth    int
	x, width float64
}

func layOut(boxes []box, own box) []box {
	boxes = append(boxes, own)
	x := own.x
	for _, name := range slices.Sorted(maps.Keys(own.children)) {
		child := own.children[name]
		share := own.width * child.extent / own.extent
		if share*width >= narrowest {
			boxes = layOut(boxes, box{child, own.depth + 1, x, share})
		}
		x += share
	}
	return boxes
}

// Graph draws an SVG in which a frame's width is its share of the total, above its caller.
func (s *Stacks) Graph(title string, remarks ...string) []byte {
	root := &node{}
	root.add(mended(s)[0], func(n *node) *float64 { return &n.head }, 1)
	return draw(root, title, remarks, func(n *node) (figures, fill string) {
		return fmt.Sprintf("%.0f %s, %.1f%%", n.head, s.Unit(), 100*n.head/max(root.head, 1)), colour(n.name)
	})
}

// draw makes a picture that is whole without its script, which adds the zoom and the search.
func draw(root *node, title string, remarks []string, describe func(*node) (figures, fill string)) []byte {
	root.name = "all"
	root.measure()
	boxes := layOut(nil, box{node: root, width: 1})
	deepest := slices.MaxFunc(boxes, func(a, b box) int { return a.depth - b.depth }).depth
	controls := 40 + len(remarks)*lineHeight
	top := controls + 34
	bottom := top + (deepest+1)*frameHeight

	var svg bytes.Buffer
	write := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	const span, xhtml = width - 2*margin, `xmlns="http://www.w3.org/1999/xhtml"`
	write(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="monospace" font-size="12" style="background:#fdfcf8">`, width, bottom+detailsHeight)
	write(`<title>%s</title><style>g{cursor:pointer}g:hover rect{stroke:#000}.found rect{fill:#d9f}.caller{opacity:.5}.hidden{display:none}text{white-space:pre}</style>`, escape(title))
	write(`<text x="%d" y="26" font-size="16">%s</text>`, margin, escape(clip(title, 120)))
	for i, remark := range remarks {
		write(`<text x="%d" y="%d" fill="#555">%s</text>`, margin, 46+i*lineHeight, escape(remark))
	}
	write(`<foreignObject x="%d" y="%d" width="%d" height="30"><div %s><input id="search" type="search" size="40" placeholder="Search" aria-label="Search"/> `+
		`<button id="reset">Reset</button> <span id="found"></span></div></foreignObject>`, margin, controls, span, xhtml)
	for _, b := range boxes {
		x, y, name := margin+b.x*span, top+(deepest-b.depth)*frameHeight, strings.TrimSuffix(b.name, kernelMark)
		figures, fill := describe(b.node)
		name, inlined := strings.CutSuffix(name, inlineMark)
		if inlined {
			figures += ", inlined"
		}
		write(`<g data-place="%.8f %.8f %d"><title>%s`+"\n"+`%s</title><rect x="%.2f" y="%d" width="%.2f" height="%d" rx="2" fill="%s"/><text x="%.1f" y="%d">%s</text></g>`,
			b.x, b.width, b.depth, escape(name), figures, x, y, b.width*span, frameHeight-1, fill, x+3, y+12, escape(clip(name, int((b.width*span-4)/letterWidth))))
	}
	write(`<foreignObject x="%d" y="%d" width="%d" height="%d"><div %s id="details" style="height:100%%;overflow:auto;overflow-wrap:anywhere">`+
		`Click a frame to zoom, and press Escape to go back. Point at one for its whole name.</div></foreignObject>`, margin, bottom+6, span, detailsHeight-10, xhtml)
	write("<script><![CDATA[\n%s]]></script></svg>", script)
	return svg.Bytes()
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
