package incident

import (
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/origin.c.in
var originSource string

// A record is a process id, then for it and each ancestor \x01, the folder, \x00 and the command line, then \x02.
const (
	originDepth = 7
	// LongestCommand is where a recorded command line is cut.
	LongestCommand = 768
	originsSize    = 16 << 20
)

// Starter is a process, as it was when it or a descendant recorded its origin.
type Starter struct {
	Dir  string
	Args []string
}

func originsPath(w workspace.Workspace) string { return w.Scratch.Path("origins") }

// OriginSource is C that defines record_origin(int dying). wrapper.KernelCalls must come before it.
func OriginSource(w workspace.Workspace) string {
	return wrapper.Define("ORIGINS", originsPath(w)) +
		fmt.Sprintf("#define ORIGINS_SIZE %d\n#define ORIGIN_DEPTH %d\n#define ORIGIN_FIELD %d\n", originsSize, originDepth, LongestCommand) + originSource
}

// Origins knows who started the processes of some tests.
type Origins struct {
	w       workspace.Workspace
	records map[int][]byte
}

// WatchOrigins has programs record their origins from now on, and forgets earlier ones.
func WatchOrigins(w workspace.Workspace) (*Origins, error) {
	return &Origins{w: w}, w.Scratch.WriteFile(originsPath(w), nil)
}

// RecordOrigin does for a running process what record_origin would.
func RecordOrigin(w workspace.Workspace, process int) error {
	record := []byte(strconv.Itoa(process))
	for depth := 0; depth < originDepth && process > 1; depth++ {
		folder := fmt.Sprintf("/proc/%d/", process)
		// What has ended meanwhile stays empty.
		dir, _ := os.Readlink(folder + "cwd")
		command, _ := os.ReadFile(folder + "cmdline")
		stat, _ := os.ReadFile(folder + "stat")
		record = fmt.Appendf(record, "\x01%s\x00%s", dir, command[:min(len(command), LongestCommand)])
		if process = 0; len(stat) > 0 {
			process, _ = strconv.Atoi(strings.Fields(string(stat[bytes.LastIndexByte(stat, ')'):]))[2])
		}
	}
	return w.Scratch.Append(originsPath(w), append(record, 2))
}

// Of lists a process and its ancestors, innermost first. Only programs on Linux record them.
func (o *Origins) Of(process int) (starters []Starter) {
	if o.records == nil {
		o.read()
	}
	for part := range bytes.SplitSeq(o.records[process], []byte{1}) {
		if words := strings.Split(strings.TrimSuffix(string(part), "\x00"), "\x00"); len(words) > 1 {
			starters = append(starters, Starter{words[0], words[1:]})
		}
	}
	return starters
}

// read keeps the first record of a process, since a checker that it starts itself under changes its command line.
func (o *Origins) read() {
	o.records = map[int][]byte{}
	file, err := os.Open(originsPath(o.w))
	if err != nil {
		return
	}
	defer file.Close()
	for reader := bufio.NewReader(file); err == nil; {
		var record []byte
		record, err = reader.ReadBytes(2)
		id, rest, _ := bytes.Cut(bytes.TrimSuffix(record, []byte{2}), []byte{1})
		if process, bad := strconv.Atoi(string(id)); bad == nil && o.records[process] == nil {
			o.records[process] = rest
		}
	}
}
