package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/git"
)

// Damage is a commit of the history that holds no run that can be read.
type Damage struct {
	Record string
	Why    error
}

// Describe has a line for each damaged record, but not thousands when the ref was set to a branch.
func Describe(damaged []Damage) (lines []string) {
	const most = 10
	for _, d := range damaged[:min(len(damaged), most)] {
		lines = append(lines, fmt.Sprintf("the record %.12s of %s is passed over: %v", d.Record, Ref, d.Why))
	}
	if len(damaged) > most {
		lines = append(lines, fmt.Sprintf("so are %d more, which `specc history --format json` lists", len(damaged)-most))
	}
	return lines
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
	free, seen := make(chan struct{}, 2*runtime.NumCPU()), map[string]bool{}
	err = eachFile(ctx, repo, records, RunFile, func(i int, f file) {
		if faults[i] = f.fault; f.fault != nil || seen[f.id] { // the history's job alone may be run again
			return
		}
		seen[f.id] = true
		free <- struct{}{}
		decoding.Go(func() {
			read[i], faults[i] = Decode(f.data)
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
		} else if run.Commit != "" {
			runs = append(runs, run)
		}
	}
	return inOrder(runs), damaged, nil
}

// file is one of a record, with git's id of its content.
type file struct {
	id    string
	data  []byte
	fault error
}

// eachFile reads one file from each commit.
func eachFile(ctx context.Context, repo git.Repository, records []string, name string, use func(i int, f file)) error {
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
		var f file
		var kind string
		var size int
		// A line's end follows the content.
		if _, notFound := fmt.Sscan(header, &f.id, &kind, &size); notFound != nil {
			f.fault = errors.New("it has no " + name)
		} else if size > LargestRecord {
			f.fault = ErrTooLarge
			_, err = answers.Discard(size + 1)
		} else {
			f.data = make([]byte, size, size+1)
			_, err = io.ReadFull(answers, f.data[:size+1])
		}
		if err != nil {
			return err
		}
		use(i, f)
	}
	_, err := io.Copy(io.Discard, answers)
	return err
}
