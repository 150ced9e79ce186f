package history

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/git"
)

// Damage is a commit of the history that holds no run that can be read.
type Damage struct {
	Record string
	Why    error
}

func (d Damage) String() string {
	return fmt.Sprintf("the record %.12s of %s is passed over: %v", d.Record, Ref, d.Why)
}

// Read gives the runs that end at a local ref, oldest push first.
func Read(ctx context.Context, repo git.Repository, ref string) (runs []Run, damaged []Damage, err error) {
	listing, err := repo.Run(ctx, "rev-list", "--reverse", "--topo-order", ref, "--")
	if err != nil {
		return nil, nil, err
	}
	records := strings.Fields(listing)
	read, faults := make([]Run, len(records)), make([]error, len(records))
	var decoding sync.WaitGroup
	free := make(chan struct{}, 2*runtime.NumCPU())
	err = eachFile(ctx, repo, records, RunFile, func(i int, data []byte) {
		free <- struct{}{}
		decoding.Go(func() {
			if faults[i] = errors.New("it has no " + RunFile); data != nil {
				read[i], faults[i] = Decode(data)
			}
			<-free
		})
	})
	decoding.Wait()
	if err != nil {
		return nil, nil, err
	}
	for i, run := range read {
		if run.record = records[i]; faults[i] != nil {
			damaged = append(damaged, Damage{records[i], faults[i]})
		} else {
			runs = append(runs, run)
		}
	}
	// Runs end in any order, and a re-run may come months later.
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.ID, b.ID) })
	return withoutRepeats(runs), damaged, nil
}

// withoutRepeats drops a record that was pushed twice, as when only the history's job is run again.
func withoutRepeats(runs []Run) []Run {
	seen := map[string]bool{}
	return slices.DeleteFunc(runs, func(run Run) bool {
		key := fmt.Sprintf("%d %d %q %q %q", run.ID, run.Attempt, run.Commit, run.Spec, run.Call)
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

// eachFile reads one file from each commit, and gives nil where there is none.
func eachFile(ctx context.Context, repo git.Repository, records []string, name string, use func(i int, data []byte)) error {
	var wanted strings.Builder
	for _, record := range records {
		wanted.WriteString(record + ":" + name + "\n")
	}
	output, pipe := io.Pipe()
	defer output.Close()
	go func() {
		pipe.CloseWithError(repo.Filter(ctx, strings.NewReader(wanted.String()), pipe, "cat-file", "--batch", "--buffer"))
	}()
	answers := bufio.NewReaderSize(output, 1<<16)
	for i := range records {
		header, err := answers.ReadString('\n')
		if err != nil {
			return err
		}
		var data []byte
		words := strings.Fields(header)
		if size, notFound := strconv.Atoi(words[len(words)-1]); notFound == nil {
			data = make([]byte, size+1) // and a line's end
			if _, err := io.ReadFull(answers, data); err != nil {
				return err
			}
			data = data[:size]
		}
		use(i, data)
	}
	_, err := io.Copy(io.Discard, answers)
	return err
}
