package testlog

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func feed(reader Reader, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		reader.Line([]byte(line))
	}
}

// formats reads a whole text in each format.
func formats() map[string]func(*Log, string) {
	lines := func(open func(*Log) Reader) func(*Log, string) {
		return func(log *Log, text string) {
			reader := open(log)
			feed(reader, text)
			reader.Running()
			reader.End()
		}
	}
	return map[string]func(*Log, string){
		"ctest":   lines(func(log *Log) Reader { return CTest(log) }),
		"meson":   lines(func(log *Log) Reader { return Meson(log) }),
		"tap":     lines(func(log *Log) Reader { return NewTAP(log) }),
		"go":      lines(func(log *Log) Reader { return NewGoTest(log, io.Discard) }),
		"libtest": lines(func(log *Log) Reader { return NewLibtest(log) }),
		"serial":  lines(func(log *Log) Reader { return &Serial{Log: log} }),
		"trs":     lines(func(log *Log) Reader { return &TRS{Log: log, Name: "t", Output: func() string { return "" }} }),
		"junit":   func(log *Log, text string) { _ = ReadJUnit(log, strings.NewReader(text)) },
	}
}

// summary has + for a pass, - for a failure, ~ for a skip and ? for a flaky test.
func summary(log *Log) string {
	var parts []string
	for _, c := range log.All() {
		parts = append(parts, "+-~?"[c.Status:c.Status+1]+c.Title())
	}
	return strings.Join(parts, ", ")
}

func goEvents(events ...string) string {
	var text strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		fmt.Fprintf(&text, `{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	return text.String()
}

const cargoHeading = "     Running tests/it.rs (target/debug/deps/it-0123456789abcdef)\n"

var samples = []struct{ format, text, want string }{
	{"ctest", "1/2 Test #2: a b ....***Failed  Required regular expression not found. Regex=[x\n]  0.01 sec\n2/2 Test #1: c ...***Not Run (Disabled)   0.00 sec", "-a b, ~c"},
	{"ctest", "    Start 1: a\n1/1 Test #1: a ....***Failed    0.01 sec\n    Start 1: a\n    Test #1: a ....   Passed    0.01 sec", "?a"},
	{"ctest", "    Start 1: a\n    Test #1: a ....***Failed    0.01 sec\n    Start 1: a\n1/1 Test #1: a ....   Passed    0.01 sec", "?a"},
	{"ctest", "    Start 1: a\n    Test #1: a ....   Passed    0.01 sec\n    Start 1: a\n1/1 Test #1: a ....***Failed    0.01 sec", "-a"},
	{"meson", "1/2 p:s / a  EXPECTEDFAIL  0.01s   exit status 1\n2/2 s - p:b TIMEOUT 30.01s   killed by signal 15\nSummary of Failures:\n2/2 s - p:b TIMEOUT 30.01s", "+p:s / a, -s - p:b"},
	{"tap", "TAP version 14\n1..5\nok 1 - a \\# SKIP\nnot ok 2 b # TODO later\n    not ok 1 - inner\nok\nokay\nnot ok 4 - c # SKIP\nok 5 issue #7", "+a # SKIP, ~b, +test 3, -c, +issue #7"},
	{"tap", "1..1\nok a\n1..2\nok b\nok c", "+a, +b, +c"},
	{"tap", "ok a\n1..1\nok b\nok c\n1..2", "+a, +b, +c"},
	{"tap", "1..1\nok a\nok b\n1..1", "+a, +b"},
	{"tap", "1..2\nok a\n1..1\nok b", "+a, +b, -TAP stream"},
	{"tap", "ok a\nBail out! no disk", "+a, -TAP stream"},
	{"go", goEvents("run A", "run A/x/y", "fail A/x/y", "fail A", "run B", "run B/x", "pass B/x", "fail B", "fail"), "-p: A/x/y, +p: B/x, -p: B"},
	{"go", goEvents("run A", "pause A", "run B", "run B/x", "fail"), "-p: B/x"},
	{"go", goEvents("run A", "pass A", "fail"), "+p: A, -p"},
	{"libtest", cargoHeading + "running 2 tests\ntest a ... noise\nok\ntest b - should panic ... ignored, slow\ntest result: ok. 1 passed; 0 failed; 1 ignored; 0 measured", "+it: a, ~it: b"},
	{"libtest", cargoHeading + "running 2 tests\ntest a ... ok\nerror: test failed, to rerun pass `--test it`", "+it: a, -it"},
	{"libtest", cargoHeading + "\x1b[1m   Doc-tests\x1b[0m s\nrunning 1 test\ntest src/lib.rs - f (line 1) - compile ... ok", "+it, +s (doc): src/lib.rs - f (line 1)"},
	{"go", goEvents("run A", "pass A", "run B", "pass"), "+p: A, -p: B"},
	{"go", goEvents("run BenchmarkA", "pass"), ""},
	{"libtest", cargoHeading + "\nrunning 2 tests\ntest a ... ok\ntest b ... " + cargoHeading, "+it: a, +it, -it: b"},
	{"libtest", "\nrunning 2 tests\n.\nrunning 0 tests\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured", "-cargo test"},
	// A test starts its own program again, which exits; it starts cargo; a harness of the project's own.
	{"libtest", cargoHeading + "\nrunning 1 test\n\nrunning 1 test\ntest a ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured", "+it: a"},
	{"libtest", cargoHeading + "\nrunning 1 test\n" + cargoHeading + "\nrunning 1 test\ntest inner ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored\ntest a ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored", "+it: inner"},
	{"libtest", cargoHeading + "running 2 tests\nall is well", ""},
	{"serial", "PASS: a\nFAIL: some words\nXPASS: b\nXFAIL: c", "+a, -b, +c"},
	{"trs", ":test-result: SKIP\n:global-test-result: SKIP", "~t"},
	{"junit", `<?xml version="1.0"?><!-- <testcase name="no"/> --><testsuites><testsuite name='s'><testcase name="a &lt; b>" classname="c"><system-out><![CDATA[<failure/>]]]></system-out></testcase>
		<testcase name="b"><error message="x"/></testcase><testcase name="c" status="notrun"/><testcase name="d"><flakyFailure/></testcase>
		<testcase name="e"><skipped message="Unable to find executable"/></testcase></testsuite></testsuites>`, "+c: a < b>, -s: b, ~s: c, ?s: d, -s: e"},
	{"junit", `<testsuite name="s"><testcase name="a"/><testca`, "+s: a, -JUnit report"},
}

func TestFormats(t *testing.T) {
	for _, sample := range samples {
		var log Log
		formats()[sample.format](&log, sample.text)
		assert.Equal(t, sample.want, summary(&log), sample.text)
	}
}

func TestLibtestTrustsItsSummary(t *testing.T) {
	var log Log
	formats()["libtest"](&log, "running 4 tests\n..F.\ntest result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured")
	assert.Equal(t, []int{3, 1}, []int{log.Count(Passed), log.Count(Failed)})
}

func TestLocate(t *testing.T) {
	for output, want := range map[string]string{
		"t: /src/t.c:9: main: Assertion `x' failed.":            "9 main: Assertion `x' failed.",
		"log t.c:1: starting\nt.c:4: Failure\nValue of: x\n":    "4 Value of: x",
		"thread 'a' panicked at t.c:3:5:\nboom\nnote: run":      "3 boom",
		"/usr/include/x.h:2: error\n#   at t.c line 12.":        "12 #   at t.c line 12.",
		"Assertion failed in t.c on line 7: a == b":             "7 a == b",
		`C:\src\t.c(5): error: Expected equality`:               "5 error: Expected equality",
		"t.c:6:test_add:FAIL: Expected 1 Was 2":                 "6 test_add:FAIL: Expected 1 Was 2",
		"nothing of ours, only /usr/include/x.h:2: and a 1.2:3": "0 ",
	} {
		c := Case{Details: &Details{Output: output}}
		c.Locate(func(printed string) (string, bool) { return "t.c", strings.HasSuffix(printed, "t.c") })
		assert.Equal(t, want, fmt.Sprint(c.Line, " ", c.Message))
	}
}

func TestFloodsAreBounded(t *testing.T) {
	var log Log
	tap := NewTAP(&log)
	for range 200_000 {
		tap.Line([]byte("ok - again"))
	}
	feed(tap, "not ok - last\nt.c:1: Failure\n"+strings.Repeat("noise\n", 100_000)+"the end")
	tap.End()
	assert.Equal(t, []int{200_000, 1}, []int{log.Count(Passed), log.Count(Failed)})
	assert.Less(t, len(log.All()), 100_000)
	last := log.All()[len(log.All())-1]
	assert.Regexp(t, `(?s)^t.c:1: Failure\n.*the end$`, last.Output)
	assert.Less(t, len(last.Output), 8<<10)

	huge := strings.Repeat("x", 4<<20)
	log = Log{}
	formats()["junit"](&log, `<testcase name="`+huge+`"><failure message="`+huge+`">`+huge+`</failure></testcase>`)
	require.Len(t, log.All(), 1)
	assert.Less(t, len(log.All()[0].Name+log.All()[0].Message+log.All()[0].Output), 8<<10)
}

func TestMerge(t *testing.T) {
	for _, c := range [][3]string{
		{"ok a\nnot ok b\nnot ok c", "ok b\nnot ok c", "+a, ?b, -c"},
		{"ok a\nnot ok b", "not ok a\nok b", "?a, ?b"},
		{"not ok a", "ok a # SKIP", "-a"},
		{"ok a\nnot ok a", "ok a\nnot ok a", "+a, -a"},
		{"1..2\nok a", "1..2\nok a\nok b", "+a, ?TAP stream, +b"},
		{"1..2\nok a", "", "+a, -TAP stream"},
	} {
		var first, second Log
		formats()["tap"](&first, c[0])
		formats()["tap"](&second, c[1])
		first.Merge(&second)
		assert.Equal(t, c[2], summary(&first))
	}
}

// FuzzFormats: whatever is read must come out as XML that a strict parser takes, with the same verdicts.
func FuzzFormats(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Add("---- stdout ----")
	f.Fuzz(func(t *testing.T, text string) {
		for name, read := range formats() {
			var log, back Log
			read(&log, text)
			for c := range log.With(Failed) {
				c.Locate(func(printed string) (string, bool) { return printed, true })
			}
			var junit bytes.Buffer
			require.NoError(t, log.WriteSuite(&junit, "s", 0))
			require.NoError(t, xml.Unmarshal(junit.Bytes(), new(struct{})), name)
			require.NoError(t, ReadJUnit(&back, &junit))
			assert.Len(t, back.All(), len(log.All()), name)
			assert.Equal(t, log.Count(Passed)-log.unlisted[Passed], back.Count(Passed), name)
		}
	})
}

func TestQuietCargoBreaksOff(t *testing.T) {
	t.Parallel()
	const whole = "\nrunning 1 test\n.\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n"
	for output, want := range map[string]bool{"\nrunning 3 tests\n.\n" + whole: true, whole + whole: false, "\nrunning 3 tests\nfine\n": false} {
		var signs Signs
		for line := range strings.SplitSeq(output, "\n") {
			signs.Line([]byte(line))
		}
		assert.Equal(t, want, signs.BrokeOff(), output)
	}
}
