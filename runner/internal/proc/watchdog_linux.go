package proc

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// watchdogName does not hold "specc", so that `pkill -9 -f specc` leaves the watchdog to do its work.
const watchdogName = "cell-watchdog"

// The processes of a run are marked by their limit on file locks, which Linux
// has long ceased to enforce. Unlike a variable, a group or a parent, a limit
// survives `env -i`, setsid and a double fork.
const markedLimit = 10 // RLIMIT_LOCKS

// canServe says that this program's main hands over to ServeWatchdog.
var canServe bool

// Watchdog is a process that ends all that this one has started, should this one be killed outright.
type Watchdog struct {
	process *exec.Cmd
	// orders closes when this process ends, however that happens.
	orders   *os.File
	mutex    sync.Mutex
	unmarked syscall.Rlimit
}

// StartWatchdog returns nil where there can be none. The run is then as good, unless it is killed.
func StartWatchdog() *Watchdog {
	w := &Watchdog{}
	if !canServe || syscall.Getrlimit(markedLimit, &w.unmarked) != nil {
		return nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer reader.Close()
	mark := 1<<62 | rand.Uint64()>>2
	// A session of its own spares it when the whole process group is killed.
	w.orders, w.process = writer, &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{watchdogName, strconv.FormatUint(mark, 10)},
		Dir: "/", Env: []string{}, Stdin: reader, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if w.process.Start() != nil {
		writer.Close()
		return nil
	}
	if syscall.Setrlimit(markedLimit, &syscall.Rlimit{Cur: mark, Max: w.unmarked.Max}) != nil {
		w.Dismiss()
		return nil
	}
	return w
}

// Also has the watchdog run a command too, for what is no process of this machine's.
func (w *Watchdog) Also(command Command) {
	if w != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		_ = json.NewEncoder(w.orders).Encode(command) // one that has gone can do nothing
	}
}

// Dismiss ends the watchdog before it has acted.
func (w *Watchdog) Dismiss() {
	if w != nil {
		_ = syscall.Setrlimit(markedLimit, &w.unmarked) // the mark alone does no harm
		_ = w.process.Process.Kill()                    // it may have gone with the run's leftovers
		_ = w.process.Wait()
		w.orders.Close()
	}
}

// ServeWatchdog is the watchdog, if the program was started as that. args is os.Args.
func ServeWatchdog(args []string) (served bool) {
	if canServe = true; len(args) != 2 || args[0] != watchdogName {
		return false
	}
	var commands []Command
	for orders := json.NewDecoder(os.Stdin); ; {
		var command Command
		if orders.Decode(&command) != nil {
			break
		}
		commands = append(commands, command)
	}
	mark, err := strconv.ParseUint(args[1], 10, 64)
	if err != nil {
		return true
	}
	killAll(func() []int { return treesWhere(func(pid int) bool { return limitOf(pid) == mark }) })
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, command := range commands {
		_ = command.Run(ctx) // there is no one left to tell
	}
	return true
}

// limitOf is 0 for another user's process.
func limitOf(pid int) uint64 {
	var limit syscall.Rlimit
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), markedLimit, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
	return limit.Cur
}
