package flame

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type graph struct {
	Script string `xml:"script"`
	Frames []struct {
		Place string `xml:"data-place,attr"`
		Title string `xml:"title"`
		Rect  struct {
			X     float64 `xml:"x,attr"`
			Width float64 `xml:"width,attr"`
			Fill  string  `xml:"fill,attr"`
		} `xml:"rect"`
	} `xml:"g"`
}

func parse(t *testing.T, svg []byte) (g graph) {
	require.NoError(t, xml.Unmarshal(svg, &g))
	return g
}

func stacksOf(counts map[string]int) *Stacks {
	s := &Stacks{counts: map[string]int{}}
	for stack, count := range counts {
		s.counts[strings.ReplaceAll(stack, "|", between)] = count
		s.Total += count
	}
	return s
}

func recorded(text string, functions map[uint64][]string) *Stacks {
	var recording Recording
	for line := range strings.SplitSeq(text, "\n") {
		recording.ReadLine([]byte(line))
	}
	stacks := &Stacks{}
	recording.AddTo(stacks, func(string, []uint64) map[uint64][]string { return functions })
	return stacks
}

func TestInlinedFunctionsAreDrawnAndCountForTheirHost(t *testing.T) {
	stacks := recorded("app\n\t 11a0 _RNv3sum (/opt/app)\n\t 1200 main (/opt/app)", map[uint64][]string{0x11a0: {"add", "next", "sum"}})
	assert.Equal(t, "app;main;sum;next_[i];add_[i] 1\n", string(stacks.Folded()))
	assert.Equal(t, []Function{{"sum", 1}}, stacks.Hottest(3))
	assert.Equal(t, "add\n1 samples, 100.0%, inlined", parse(t, stacks.Graph("")).Frames[5].Title)
}

func TestFoldAndDraw(t *testing.T) {
	const sum = "my app \n\t  11a0 sum<[u8; 4]>::h0123456789abcdef (/opt/a (old)/app)\n\t  1200 main (/opt/app)\n\t 1000 _start (/opt/app)\n\tffff [unknown] ([unknown])\n\n"
	const read = "my app \n\tffff81 vfs_read ([kernel.kallsyms])\n\t 7f10 [unknown] (/lib/libc.so.6)\n\t 1200 main (/opt/app)\n\n"
	stacks := recorded(sum+read+sum+sum, nil)
	assert.Equal(t, "my app;main;[libc.so.6];vfs_read_[k] 1\nmy app;main;sum<[u8: 4]> 3\n", string(stacks.Folded()))
	assert.Equal(t, []Function{{"sum<[u8; 4]>", 0.75}}, stacks.Hottest(1))

	frames := parse(t, stacks.Graph("a\x1b & b", "</text>")).Frames
	last := frames[len(frames)-1]
	assert.Equal(t, "sum<[u8; 4]>\n3 samples, 75.0%", last.Title)
	assert.Equal(t, [2]float64{305, 885}, [2]float64{last.Rect.X, last.Rect.Width})
	assert.Len(t, parse(t, new(Stacks).Graph("empty")).Frames, 1)

	stacks.Drop(regexp.MustCompile(`\nvfs_`))
	assert.Equal(t, 3, stacks.Total)
}

func TestNamesStayWholeAndStayText(t *testing.T) {
	for _, name := range []string{
		`bool ns::operator< <a, b>(T const&, char (*) [3]) const`, `(anonymous namespace)::f()::{lambda(int)#1}::operator()(int) const`,
		`]]></title><script>alert("x")</script>`, `operator"" _km(unsigned long long)`,
	} {
		g := parse(t, recorded("app\n\t 11a0 "+name+" [clone .isra.0] (/opt/app)", nil).Graph(name, name))
		assert.Equal(t, name+"\n1 samples, 100.0%", g.Frames[2].Title)
		assert.Equal(t, "\n"+script, g.Script)
	}
	long := Function{Name: "void std::sort<__gnu_cxx::iterator<Box<long, 30>*, std::vector<Box<long, 30> > >, long>(Box<long, 30>*, unsigned long)"}
	assert.Regexp(t, `^void std::sort<.*…`, long.Brief())
	assert.Less(t, len([]rune(long.Brief())), 70)
}

func TestCallgrind(t *testing.T) {
	var stacks Stacks
	totals, err := stacks.ReadCallgrind(strings.NewReader(`cmd:  /opt/app --size=3
events: Ir Dr Dw
ob=(1) /opt/app
fn=(1) main'(below main)'0x01a0
0 5 1
cob=(2) /lib/libz.so
cfn=(2) 0x0a56'main'(below main)'0x01a0
calls=1 0
* 70
+2 4
fn=(3) run<for<'a> fn(&'a u8)>'2'main
-1 11
ob=(2)
fn=(2)
0 70

totals: 90 1
`))
	require.NoError(t, err)
	assert.Equal(t, map[string]float64{"Ir": 90, "Dr": 1}, totals)
	assert.Equal(t, "app;main 9\napp;main;[libz.so] 70\napp;main;run<for<'a> fn(&'a u8)> 11\n", string(stacks.Folded()))
}

func TestDifference(t *testing.T) {
	// The head took half as many samples for each unit of cost. Its program has another hash.
	d := Difference{
		Base:  stacksOf(map[string]int{"speed-0123abcde|main|parse": 400, "speed-0123abcde|main|steady": 400, "speed-0123abcde|main|gone": 200}),
		Head:  stacksOf(map[string]int{"speed-fedc98765|main|parse": 680, "speed-fedc98765|main|steady": 220, "speed-fedc98765|main|fresh": 100}),
		Ratio: 2,
	}
	grown := d.Grown(5)
	require.Len(t, grown, 2, "steady is within the noise")
	assert.Equal(t, "parse fresh", grown[0].Name+" "+grown[1].Name)
	assert.InDelta(t, 0.96, grown[0].Share, 1e-9)

	var frames []string
	for _, frame := range parse(t, d.Graph("title")).Frames[1:] {
		assert.Positive(t, frame.Rect.Width)
		frames = append(frames, frame.Title+" "+frame.Rect.Fill[:6])
	}
	assert.Equal(t, []string{
		"speed\n+100.0%, from 100.0% to 200.0% hsl(4,", "main\n+100.0%, from 100.0% to 200.0% hsl(4,", "fresh\n+20.0%, from 0.0% to 20.0% hsl(4,",
		"gone\n-20.0%, from 20.0% to 0.0% hsl(21", "parse\n+96.0%, from 40.0% to 136.0% hsl(4,", "steady\n+4.0%, from 40.0% to 44.0% hsl(4,",
	}, frames)
}

func TestCutStacksGetOnlyCallersThatAreKnown(t *testing.T) {
	whole := stacksOf(map[string]int{"app|main|run|parse|copy": 50, "app|main|run|print|copy": 50, "app|main|clone3": 1})
	cut := stacksOf(map[string]int{"app|parse|scan": 7, "app|copy": 3, "app|clone3|work": 2, "other|parse": 1})
	want := stacksOf(map[string]int{"app|main|run|parse|scan": 7, "app|copy": 3, "app|clone3|work": 2, "other|parse": 1})
	assert.Equal(t, []map[string]int{whole.counts, want.counts}, mended(whole, cut))
}

func TestZoomAndSearch(t *testing.T) {
	stacks := stacksOf(map[string]int{"app|idle": 2, "app|walk": 1, "app|walk|walk|sum<[u8; 4]>(&T)": 1})
	input, err := json.Marshal(parse(t, stacks.Graph("title")))
	require.NoError(t, err)
	node := exec.CommandContext(t.Context(), "node", "testdata/drive.js")
	node.Stdin = bytes.NewReader(input)
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, `all 10 1180 caller | app 10 1180 caller | walk 10 1180 | walk 10 590 | sum<[u8; 4]>(&T) 10 590
2 found, 50.0% of the whole width
1 found, 25.0% of the whole width
0 found, 0.0% of the whole width
1 samples, 25.0%: sum<[u8; 4]>(&T)
all 10 1180 | app 10 1180 | idle 10 590 | walk 600 590 | walk 600 295 | sum<[u8; 4]>(&T) 600 295
`, string(output))
}
