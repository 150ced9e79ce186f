package perf

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// Stat counts events in commands.
//
// The exit status of perf stat cannot be trusted. It is 0 after a crash, and also when the
// program has failed before perf came to wait for it. So a shell stands between the two, and
// writes the status down.
type Stat struct {
	Events []string
	// Folder takes the files of perf and of the shell.
	Folder owned.Folder
	// Run runs a command to its end.
	Run func(proc.Command) error
}

const statusFile = "perf-status"

// WithShell counts a command, and the shell that watches it.
func (s Stat) WithShell(command proc.Command) ([]Counter, error) {
	if err := s.Folder.WriteFile(statusFile, nil); err != nil {
		return nil, err
	}
	command.Args = slices.Concat(shell(), []string{"-c", runArguments + `; echo $? >"$0"`, s.Folder.Path(statusFile)}, command.Args)
	counters, err := s.direct(command)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(s.Folder.Path(statusFile))
	if err != nil {
		return nil, err
	}
	switch status, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil:
		return nil, say.Error("the shell that perf had started was killed")
	case status != 0:
		return nil, &proc.ExitError{Program: say.Plain("the counted program"), Code: status}
	}
	return counters, nil
}

// WithoutShell subtracts what the shell adds to the counts of the program true.
func (s Stat) WithoutShell(command proc.Command) ([]Counter, error) {
	idle := command
	idle.Args = []string{"true"}
	alone, err := leastCounts(s.direct, idle)
	if err != nil {
		return nil, err
	}
	watched, err := leastCounts(s.WithShell, idle)
	if err != nil {
		return nil, err
	}
	counters, err := s.WithShell(command)
	for i, counter := range counters {
		added := max(0, watched[counter.Event]-alone[counter.Event])
		counters[i].Value = max(0, counter.Value-added)
	}
	return counters, err
}

// leastCounts takes three runs, since whatever disturbs one only adds to its counts.
func leastCounts(count func(proc.Command) ([]Counter, error), command proc.Command) (map[string]float64, error) {
	least := map[string]float64{}
	for range 3 {
		counters, err := count(command)
		if err != nil {
			return nil, err
		}
		for _, counter := range counters {
			if before, known := least[counter.Event]; counter.Counted && (!known || counter.Value < before) {
				least[counter.Event] = counter.Value
			}
		}
	}
	return least, nil
}

// direct may miss the command's failure.
func (s Stat) direct(command proc.Command) ([]Counter, error) {
	file := s.Folder.Path("counters")
	// The separator is no comma, because events and some languages' numbers hold those.
	args := []string{"perf", "stat", "-x", ";", "-o", file}
	for _, event := range s.Events {
		args = append(args, "-e", event)
	}
	command.Args = slices.Concat(args, []string{"--"}, command.Args)
	if err := s.Run(command); err != nil {
		return nil, err
	}
	return readStat(file)
}

// Counts reports whether this machine can count an event.
func Counts(ctx context.Context, w workspace.Workspace, event string) bool {
	probe := Stat{Events: []string{event}, Folder: w.Scratch, Run: func(command proc.Command) error {
		_, err := command.Output(ctx) // which keeps perf's complaints out of the log
		return err
	}}
	counters, err := probe.direct(w.Command("true"))
	return err == nil && slices.ContainsFunc(counters, func(c Counter) bool { return c.Counted })
}
