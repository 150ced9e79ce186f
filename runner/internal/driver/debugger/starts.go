package debugger

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/launch"
)

// waitingScript is what a program does in place of starting. It writes down how it was
// started, and takes its orders from a named pipe. Linux shows a process's variables
// as it got them, before sh dropped those with names such as a.b.
const waitingScript = `specc_files=%s/$$
specc_ask() {
  LD_PRELOAD= command -p mkfifo "$specc_files.$1" && read -r specc_order <"$specc_files.$1" || exit 125
}
specc_watch() {
  "$@" <&9 9<&- &
  trap 'kill $!' HUP INT TERM
  wait $!
  specc_status=$?
  specc_ask "$specc_status.ended"
  exit "$specc_status"
} 9<&0
printf '%%s\0' "$(pwd -P)" "${QEMU_ARGV0:-$1}" "$@" >"$specc_files.words"
[ -r /proc/$$/environ ] || /usr/bin/env -0 >"$specc_files.environ"
specc_ask 0.started
if [ ! -f "$1" ]; then specc_program=${1%%` + launch.Suffix + `}; shift; set -- "$specc_program" "$@"; fi
eval "$specc_order"
`

// start is one of the project's programs, as a test was about to start it.
type start struct {
	process int
	// name is what it was called by.
	program, name string
	args          []string
	dir           string
	env           proc.Env
	// input is a file that stands for its standard input.
	input string
}

// The kinds of event. Each has a pipe that is named PROCESS.STATUS.KIND.
const (
	wouldStart     = "started"
	hasEnded       = "ended"
	asksForReports = "reports"
)

// event is a program that waits, at its start or after its end, or a debugger that does.
type event struct {
	start
	kind   string
	status int
	// order lets it go on, with a line of sh.
	order func(line string)
}

// watchStarts delivers the events of waitingScript in a folder, until ctx ends.
func watchStarts(ctx context.Context, folder owned.Folder) <-chan event {
	events, answered, seen := make(chan event), make(chan string, 64), map[string]bool{}
	go func() {
		for {
			entries, _ := os.ReadDir(folder.Path()) // it is made before the test starts
			for _, entry := range entries {
				name, e := entry.Name(), event{}
				if _, err := fmt.Sscanf(name, "%d.%d.%s", &e.process, &e.status, &e.kind); err != nil || seen[name] {
					continue
				}
				if seen[name] = true; e.kind == wouldStart {
					e.start = readStart(folder, e.process)
				}
				// A pipe whose reader has been killed never opens.
				e.order = func(line string) {
					go func() {
						if pipe, err := folder.OpenLog(name); err == nil {
							_ = folder.Remove(name) // the process may exec another program, which asks again
							answered <- name
							fmt.Fprintln(pipe, line)
							pipe.Close()
						}
					}()
				}
				select {
				case events <- e:
				case <-ctx.Done():
					return
				}
			}
			select {
			case name := <-answered:
				delete(seen, name)
			case <-time.After(5 * time.Millisecond):
			case <-ctx.Done():
				return
			}
		}
	}()
	return events
}

func readStart(folder owned.Folder, process int) start {
	id := strconv.Itoa(process)
	fields := func(path string) []string {
		data, _ := os.ReadFile(path) // a process that was killed meanwhile has none
		return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	}
	words := fields(folder.Path(id + ".words"))
	if len(words) < 3 {
		return start{process: process}
	}
	s := start{process: process, dir: words[0], args: words[3:], input: os.DevNull}
	s.name, s.program = disk.Abs(s.dir, words[1]), disk.Abs(s.dir, strings.TrimSuffix(words[2], launch.Suffix))
	s.env = proc.Environ(append(fields("/proc/"+id+"/environ"), fields(folder.Path(id+".environ"))...))
	input := "/proc/" + id + "/fd/0"
	if info, err := os.Stat(input); err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeNamedPipe != 0) {
		s.input = input
	}
	return s
}

// file keeps the name of a link, by which a program may choose what to do.
func (s start) file() string {
	if resolved, err := filepath.EvalSymlinks(s.name); err == nil && resolved == s.program {
		return s.name
	}
	return s.program
}

func (s start) String() string {
	return argv.Quote(append([]string{filepath.Base(s.name)}, s.args...)...)
}
