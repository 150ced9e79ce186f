package harness

import (
	"encoding/json"
	"io/fs"
	"path/filepath"

	"example.com/specc/runner/internal/result/stats"
	"example.com/specc/runner/internal/say"
)

// criterionEnv moves Criterion's files to where no earlier run's can be mistaken for them.
func criterionEnv(folder string) []string { return []string{"CRITERION_HOME", folder} }

func parseCriterion(_ []byte, folder string) ([]Reading, error) {
	var readings []Reading
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "sample.json" || filepath.Base(filepath.Dir(path)) != "new" {
			return err
		}
		reading, err := readCriterion(filepath.Dir(path))
		readings = append(readings, reading)
		return err
	})
	return readings, err
}

func readCriterion(folder string) (Reading, error) {
	var saved struct {
		ID           string `json:"full_id"`
		Throughput   struct{ Bytes, BytesDecimal, Elements float64 }
		Iters, Times []float64
	}
	for _, name := range []string{"benchmark.json", "sample.json"} {
		data, err := readBounded(filepath.Join(folder, name))
		if err == nil {
			err = json.Unmarshal(data, &saved)
		}
		if err != nil {
			return Reading{}, say.Errorf("reading Criterion's %s: %w", name, err)
		}
	}
	if len(saved.Times) == 0 || len(saved.Times) != len(saved.Iters) {
		return Reading{}, say.Errorf("the sample.json of %s has %d times for %d counts", saved.ID, len(saved.Times), len(saved.Iters))
	}
	for i := range saved.Times {
		saved.Times[i] /= saved.Iters[i]
	}
	each := stats.Median(saved.Times)
	values := []Value{NewValue(each, "ns")}
	if size := saved.Throughput.Bytes + saved.Throughput.BytesDecimal; size > 0 {
		values = append(values, NewValue(size/each*1e9, "B/s"))
	}
	if count := saved.Throughput.Elements; count > 0 {
		values = append(values, NewValue(count/each*1e9, "elements/s"))
	}
	return Reading{Name: saved.ID, Values: values}, nil
}
