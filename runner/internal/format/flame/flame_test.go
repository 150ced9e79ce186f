package flame

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFoldAndDraw(t *testing.T) {
	const sum = "my app \n\t  11a0 sum<[u8; 4]> (/opt/a (old)/app)\n\t  1200 main (/opt/app)\n\tffff [unknown] ([unknown])\n\n"
	const read = "my app \n\tffff81 vfs_read ([kernel.kallsyms])\n\t 7f10 [unknown] (/lib/libc.so.6)\n\t 1200 main (/opt/app)\n\n"
	var stacks Stacks
	for line := range strings.SplitSeq(sum+read+sum+sum, "\n") {
		stacks.ReadPerfLine([]byte(line))
	}
	assert.Equal(t, "my app;main;[libc.so.6];vfs_read_[k] 1\nmy app;main;sum<[u8: 4]> 3\n", string(stacks.Folded()))
	assert.Equal(t, []Function{{"sum<[u8: 4]>", 3}}, stacks.Hottest(1))

	var graph struct {
		Frames []struct {
			Title string `xml:"title"`
			Rect  struct {
				X     float64 `xml:"x,attr"`
				Width float64 `xml:"width,attr"`
			} `xml:"rect"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal(stacks.Graph("a\x1b & b"), &graph))
	last := graph.Frames[len(graph.Frames)-1]
	assert.Equal(t, "sum<[u8: 4]>: 3 samples, 75.0%", last.Title)
	assert.Equal(t, [2]float64{305, 885}, [2]float64{last.Rect.X, last.Rect.Width})
	assert.NoError(t, xml.Unmarshal(new(Stacks).Graph("empty"), &graph))
}
