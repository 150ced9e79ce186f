package harness

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		"µs":          {Time, 2e3, "ns", false},
		"sec/op":      {Time, 2e9, "ns", false},
		"MB/s":        {"MB/s", 2e6, "B/s", true},
		"KiB/ms":      {"KiB/ms", 2048e3, "B/s", true},
		"req/sec":     {"req/sec", 2, "req/s", true},
		"GFLOPS":      {"GFLOPS", 2, "GFLOPS", true},
		"MiB":         {"MiB", 2 << 20, "B", false},
		"allocs/op":   {"allocs/op", 2, "allocs/op", false},
		"cycles/byte": {"cycles/byte", 2, "cycles/byte", false},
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
		{Name: "a", Values: []Value{{Time, 2e6, "ns", false}}},
		{Name: "b", Values: []Value{{"points", 3, "points", true}}},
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
	readings, err = Select(readings, "B/s")
	require.NoError(t, err)
	assert.Equal(t, []Reading{{Name: "BenchmarkA-4", Values: []Value{{"MB/s", 2e6, "B/s", true}, {Time, 1, "ns", false}}}}, readings)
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
		{Name: "sum/64", Values: []Value{{Time, 32, "ns", false}, {"B/s", 2e9, "B/s", true}}},
		{Name: "the end", Values: []Value{{Time, 0.5, "ns", false}}},
	}, readings)

	files["the_end/new/sample.json"] = `{"iters":[2.0],"times":[]}`
	_, err = readFiles(t, "criterion", files)
	assert.ErrorContains(t, err, "has 0 times for 1 counts")
}

func FuzzReportedText(f *testing.F) {
	f.Add([]byte(`{"name": "a", "value": 1, "unit": "ms", "real_time": 2, "x": NaN}`))
	f.Add([]byte("pkg: p\nBenchmarkA-2\t1 2 ns/op 3 B/op\n"))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, stdout []byte) {
		for _, parse := range []func([]byte, string) ([]Reading, error){parseGo, parseGoogle, parseJSON} {
			readings, _ := parse(stdout, folder)
			readings, _ = merge(readings)
			for _, reading := range readings {
				require.NotEmpty(t, reading.Values)
				require.GreaterOrEqual(t, reading.Values[0].Amount, 0.0)
			}
		}
	})
}
