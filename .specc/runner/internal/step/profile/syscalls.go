package profile

import (
	"context"
	"fmt"
	"os"
	"strings"
)

const syscallsFile = "syscalls.txt"

func (p *profiler) syscalls(ctx context.Context, s *subject) (string, error) {
	file := s.out.Path(syscallsFile)
	// -w counts the time spent waiting in a call, too.
	if err := s.runUnder(ctx, "strace", "-f", "-c", "-w", "-o", file, "--"); err != nil {
		return "", err
	}
	table, err := os.ReadFile(file)
	var longest []string
	total := "no"
	for line := range strings.Lines(string(table)) {
		// The columns: % time, seconds, usecs/call, calls, errors if any, and the name.
		switch words := strings.Fields(line); {
		case len(words) < 5 || strings.Trim(words[3], "0123456789") != "":
		case words[len(words)-1] == "total":
			total = words[3]
		case len(longest) < 3:
			longest = append(longest, fmt.Sprintf("%s%% %s (%s)", words[0], words[len(words)-1], words[3]))
		}
	}
	return fmt.Sprintf("%s calls; of their time, %s", total, strings.Join(longest, ", ")), err
}
