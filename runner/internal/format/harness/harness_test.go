package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/workspace/worktest"
)

func readFiles(t *testing.T, name string, files map[string]string) ([]Reading, error) {
	folder := t.TempDir()
	worktest.Write(t, folder, files)
	format, _ := Lookup(name)
	return format.Read(filepath.Join(folder, "stdout"), folder)
}

func TestUnits(t *testing.T) {
	for unit, want := range map[string]Value{
		"µs":          {Time, 2e3, "ns", units.Lower},
		"sec/op":      {Time, 2e9, "ns", units.Lower},
		"MB/s":        {"MB/s", 2e6, "B/s", units.Higher},
		"KiB/ms":      {"KiB/ms", 2048e3, "B/s", units.Higher},
		"req/sec":     {"req/sec", 2, "req/s", units.Higher},
		"GFLOPS":      {"GFLOPS", 2, "GFLOPS", units.Higher},
		"MiB":         {"MiB", 2 << 20, "B", units.Lower},
		"allocs/op":   {"allocs/op", 2, "allocs/op", units.Lower},
		"p99-ns":      {"p99-ns", 2, "p99-ns", units.Lower},
		"hits/op":     {"hits/op", 2, "hits/op", units.Unknown},
		"bytes/cycle": {"bytes/cycle", 2, "B/cycle", units.Unknown},
		"Mbps":        {"Mbps", 2, "Mbps", units.Higher},
		"warps":       {"warps", 2, "warps", units.Unknown},
		"cycles/byte": {"cycles/byte", 2, "cycles/byte", units.Lower},
	} {
		assert.Equal(t, want, NewValue(2, unit))
	}
}

func TestJSONAmidOtherOutput(t *testing.T) {
	readings, err := readFiles(t, "json", map[string]string{"stdout": `starting {
{"name": "a", "value": 1, "unit": "ms"} {"name": "a", "value": 9, "unit": "ms"}
log: {"level": "info", "name": "a"}
{"results": [
  {"name": "a", "value": 2000, "unit": "us"},
  {"name": "b", "value": 3, "unit": "points", "better": "higher"}
]}`})
	require.NoError(t, err)
	assert.Equal(t, []Reading{
		{Name: "a", Values: []Value{{Time, 2e6, "ns", units.Lower}}},
		{Name: "b", Values: []Value{{"points", 3, "points", units.Higher}}},
	}, readings)
}

func TestJSONRefusals(t *testing.T) {
	for stdout, want := range map[string]string{
		`{"name": "a", "value": "1", "unit": "s"}`:                 "a number as its value",
		`{"name": "a", "value": NaN, "unit": "s"}`:                 "a number as its value",
		`{"name": "a", "value": 1}`:                                "and a unit",
		`{"name": "a", "value": -1, "unit": "ns"}`:                 "a reported -1 ns, which is no measurement",
		`{"name": "a", "value": 1, "unit": "x", "better": "more"}`: `better must be "higher" or "lower", not more`,
	} {
		_, err := readFiles(t, "json", map[string]string{"stdout": stdout})
		assert.ErrorContains(t, err, want)
	}
}

func TestGoKeepsProcessorCountsThatVary(t *testing.T) {
	readings, err := readFiles(t, "go", map[string]string{"stdout": "BenchmarkA 9 4 ns/op\nBenchmarks are 1 fun\nBenchmarkA-4 9 1 ns/op 2 MB/s\r\n"})
	require.NoError(t, err)
	require.Len(t, readings, 2)
	selected, ok := readings[1].Select("B/s")
	require.True(t, ok)
	assert.Equal(t, Reading{Name: "BenchmarkA-4", Metric: "B/s", Values: []Value{{"MB/s", 2e6, "B/s", units.Higher}, {Time, 1, "ns", units.Lower}}}, selected)
	_, ok = readings[0].Select("B/s")
	assert.False(t, ok)
}

func TestDirectionsThatHarnessesState(t *testing.T) {
	directions := func(format, stdout string) (all []units.Direction) {
		readings, err := readFiles(t, format, map[string]string{"stdout": stdout})
		require.NoError(t, err)
		for _, value := range readings[0].Values {
			all = append(all, value.Better)
		}
		return all
	}
	assert.Equal(t, []units.Direction{units.Higher, units.Lower, units.Unknown},
		directions("go", "\uFEFFUnit hits assume=exact better=higher\r\nBenchmarkA 1 2 hits 3 errors/s 4 score\nUnit errors/sec better=lower"))
	assert.Equal(t, []units.Direction{units.Lower, units.Unknown, units.Higher},
		directions("google", `{"name": "a", "real_time": 1, "bytes": 5, "items_per_second": 2}`), "a counter called bytes may be a rate")
}

// The samples are the real programs' output.
func TestCatch2AndLibtest(t *testing.T) {
	const long, other = "a name that is much too long for the column of the console <b> 20", "Other, with a name that is so long that the console must wrap it onto a second line"
	catch2 := []string{"Fibonacci: small", "Fibonacci: " + long, "Fibonacci deep: small", other + ": small"}
	libtest := []string{": benches::copy_bytes", ": benches::sum", ": benches::talks"}
	for file, second := range map[string]float64{
		"catch2-2.13.txt": 40832.4, "catch2-2.13.xml": 58455.2, "catch2-3.16.txt": 34076.8, "catch2-3.16.xml": 35167.5, "catch2-3.16-no-analysis.txt": 35315.8,
		"libtest.txt": 21298.86, "libtest.json": 10708.22,
	} {
		sample, err := os.ReadFile(filepath.Join("testdata", file))
		require.NoError(t, err)
		format, want := "catch2", catch2
		if strings.HasPrefix(file, "libtest") {
			format, want = "libtest", libtest
		}
		for _, lineEnd := range []string{"\n", "\r\n"} {
			readings, err := readFiles(t, format, map[string]string{"stdout": strings.ReplaceAll(string(sample), "\n", lineEnd)})
			require.NoError(t, err)
			var names []string
			for _, reading := range readings {
				if names = append(names, fmt.Sprintf("%s: %s", reading.Package, reading.Name)); names[len(names)-1] == want[1] {
					assert.InDelta(t, second, reading.Values[0].Amount, 0.01, file)
				}
			}
			assert.ElementsMatch(t, want, names, file)
			if format == "libtest" {
				assert.Equal(t, "B/s", readings[0].Values[1].Unit, file)
			}
		}
	}
}

func TestLibtestKeepsNamesakesApart(t *testing.T) {
	readings, err := readFiles(t, "libtest", map[string]string{"stdout": "itest a ... bench: 1 ns/iter (+/- 0)\ntest a ... bench: 1,000 ns/iter (+/- 0)"})
	require.NoError(t, err)
	require.Len(t, readings, 2)
	assert.Equal(t, Reading{Name: "a (2)", Values: []Value{{Time, 1000, "ns", units.Lower}}}, readings[1])
}

func TestGoogleKeepsProgramsApart(t *testing.T) {
	const report = `{"context": {"executable": "/build/%s"}, "benchmarks": [{"name": "BM_Parse", "real_time": %d}]}`
	readings, err := readFiles(t, "google", map[string]string{"stdout": fmt.Sprintf(report+report+report, "xml", 900, "csv", 1, "xml", 700)})
	require.NoError(t, err)
	assert.Equal(t, []Reading{
		{Name: "BM_Parse", Values: []Value{{Time, 800, "ns", units.Lower}}},
		{Name: "BM_Parse (csv)", Values: []Value{{Time, 1, "ns", units.Lower}}},
	}, readings)
}

func TestCriterion(t *testing.T) {
	files := map[string]string{
		"stdout":                     "",
		"sum/64/new/benchmark.json":  `{"group_id":"sum","function_id":null,"value_str":"64","throughput":{"Bytes":64},"full_id":"sum/64"}`,
		"sum/64/new/sample.json":     `{"sampling_mode":"Linear","iters":[10.0,20.0,30.0],"times":[300.0,640.0,9000.0]}`,
		"sum/64/base/sample.json":    `{"iters":[1.0],"times":[1.0]}`,
		"the_end/new/benchmark.json": `{"throughput":null,"full_id":"the end"}`,
		"the_end/new/sample.json":    `{"iters":[2.0],"times":[1.0]}`,
	}
	readings, err := readFiles(t, "criterion", files)
	require.NoError(t, err)
	assert.Equal(t, []Reading{
		{Name: "sum/64", Values: []Value{{Time, 32, "ns", units.Lower}, {"B/s", 2e9, "B/s", units.Higher}}},
		{Name: "the end", Values: []Value{{Time, 0.5, "ns", units.Lower}}},
	}, readings)

	files["the_end/new/sample.json"] = `{"iters":[2.0],"times":[]}`
	_, err = readFiles(t, "criterion", files)
	assert.ErrorContains(t, err, "has 0 times for 1 counts")
}

func FuzzReportedText(f *testing.F) {
	f.Add([]byte(`{"name": "a", "value": 1, "unit": "ms", "real_time": 2, "x": NaN}`))
	f.Add([]byte("pkg: p\nBenchmarkA-2\t1 2 ns/op 3 B/op\n"))
	f.Add([]byte("test a ... bench: 1,200.5 ns/iter (+/- 1) = 3 MB/s\n</Section><mean value=\"x\""))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, stdout []byte) {
		for _, parse := range []func([]byte, string) ([]Reading, error){parseGo, parseGoogle, parseJSON, parseCatch2, parseLibtest} {
			readings, _ := parse(stdout, folder)
			readings, _ = merge(readings)
			for _, reading := range readings {
				require.NotEmpty(t, reading.Values)
				require.GreaterOrEqual(t, reading.Values[0].Amount, 0.0)
			}
		}
	})
}
