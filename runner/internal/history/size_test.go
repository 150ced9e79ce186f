package history_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/view"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/result/stats"
)

// noisyPush is a record of 50 benchmarks, each run of which has 2% of noise.
func noisyPush(b *testing.B, random *rand.Rand, n, pairs int) []byte {
	commit := func(n int) string {
		digits := rand.New(rand.NewPCG(uint64(n), 0))
		return fmt.Sprintf("%016x%016x%08x", digits.Uint64(), digits.Uint64(), digits.Uint32())
	}
	cell := result.New("ci/speed", "specc run ci/speed")
	cell.Machine = "AMD EPYC 7763 64-Core Processor, 4 CPUs, linux/amd64"
	for i := range 50 {
		row := result.Bench{Name: fmt.Sprint("BenchmarkParse/case", i), Params: map[string]string{}, Unit: "ns", Samples: pairs, Verdict: result.Same, Gate: new(0.05), Against: commit(n - 1)}
		var times []float64
		for range pairs {
			head, base := 1+0.02*random.NormFloat64(), 1+0.02*random.NormFloat64()
			times, row.Ratios = append(times, 1e5*float64(i+1)*head), append(row.Ratios, head/base)
		}
		change := stats.Median(row.Ratios) - 1
		row.Median, row.Quartiles = stats.Median(times), [2]float64{stats.Quantile(times, 0.25), stats.Quantile(times, 0.75)}
		row.P95, row.Max = stats.Quantile(times, 0.95), slices.Max(times)
		row.Baseline, row.Change, row.Low, row.High = new(row.Median/(1+change)), &change, new(slices.Min(row.Ratios)-1), new(slices.Max(row.Ratios)-1)
		cell.Bench = append(cell.Bench, row)
	}
	data, err := history.Run{Commit: commit(n), Before: commit(n - 1), Spec: "ci", ID: int64(n), Date: time.Unix(int64(n)*3600, 0).UTC(), Cells: []result.Cell{cell}}.Encode()
	require.NoError(b, err)
	return data
}

// BenchmarkLongHistory has 5,000 pushes of 50 benchmarks. Each ratio is to its limit, and may be 1:
// 50 MB in git, 2 s to read and show, and twice the time of a push onto a history of one.
func BenchmarkLongHistory(b *testing.B) {
	for _, pairs := range []int{result.LeastRatios, result.MostRatios} {
		b.Run(fmt.Sprint("pairs=", pairs), func(b *testing.B) {
			for b.Loop() {
				measureHistory(b, pairs)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measureHistory(b *testing.B, pairs int) {
	const pushes, rounds = 5000, 9
	ctx, top, random := b.Context(), b.TempDir(), rand.New(rand.NewPCG(1, 2))
	env := proc.Environ(os.Environ()).With("GITHUB_SERVER_URL", "file://"+top)
	served := func(name string, records int) git.Repository {
		var script bytes.Buffer
		for n := range records {
			data := noisyPush(b, random, n, pairs)
			fmt.Fprintf(&script, "commit %s\ncommitter a <a> %d +0000\ndata 0\nM 100644 inline %s\ndata %d\n%s\n", history.Ref, n, history.RunFile, len(data), data)
		}
		_, err := git.Repository{Dir: top, Env: env}.Run(ctx, "init", "--bare", name)
		require.NoError(b, err)
		repo := git.Repository{Dir: filepath.Join(top, name), Env: env}
		require.NoError(b, repo.Filter(ctx, &script, io.Discard, "fast-import", "--quiet", "--depth=0"))
		_, err = repo.Run(ctx, "repack", "-adq")
		require.NoError(b, err)
		return repo
	}
	served("short", 1)
	long := served("long", pushes)
	var size int64
	require.NoError(b, filepath.WalkDir(filepath.Join(long.Dir, "objects"), func(_ string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && !entry.IsDir() {
			size += info.Size()
		}
		return err
	}))

	var reads, growth []float64
	push := func(name string, n int) float64 {
		files, start := map[string][]byte{history.RunFile: noisyPush(b, random, n, pairs)}, time.Now()
		remote, err := history.Open(ctx, env.With("GITHUB_REPOSITORY", name))
		require.NoError(b, err)
		require.NoError(b, remote.Add(ctx, "abc", files))
		require.NoError(b, remote.Close())
		return time.Since(start).Seconds()
	}
	for round := range rounds {
		if start := time.Now(); round < 3 {
			runs, damaged, err := history.Read(ctx, long, history.Ref)
			require.NoError(b, err)
			require.Contains(b, view.New(runs, damaged, 0).Text(), fmt.Sprint(pushes+round, " pushes"))
			reads = append(reads, time.Since(start).Seconds())
		}
		growth = append(growth, push("long", pushes+round)/push("short", 1+round))
	}
	b.ReportMetric(float64(size)/50e6, "size/limit")
	b.ReportMetric(stats.Median(reads)/2, "read/limit")
	b.ReportMetric(stats.Median(growth)/2, "push/limit")
}
