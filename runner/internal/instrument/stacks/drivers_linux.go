//go:build amd64 || arm64

package stacks

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"example.com/specc/runner/internal/files/disk"
)

// A test's time limit may come from a dozen places, and a look at it before the limit could
// change its verdict. So the driver is traced, and never the test: when the driver calls kill,
// it has given its verdict, and it is held there while the test's stacks are taken.

const (
	ptraceSeize, ptraceInterrupt, ptraceSyscallInfo = 0x4206, 0x4207, 0x420e
	ptraceEventStop                                 = 128
)

func ptrace(request, thread int, address uintptr, data unsafe.Pointer) error {
	if _, _, errno := syscall.Syscall6(syscall.SYS_PTRACE, uintptr(request), uintptr(thread), address, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// command is ptrace for a request whose data is a number.
func command(request, thread, data int) error {
	if _, _, errno := syscall.Syscall6(syscall.SYS_PTRACE, uintptr(request), uintptr(thread), 0, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func procPath(process int, name string) string { return "/proc/" + strconv.Itoa(process) + "/" + name }

// procText is empty for a process that has ended.
func procText(process int, name string) string {
	text, _ := os.ReadFile(procPath(process, name))
	return string(text)
}

func threadsOf(process int) (threads []int) {
	entries, _ := os.ReadDir(procPath(process, "task")) // it may have ended
	for _, entry := range entries {
		id, _ := strconv.Atoi(entry.Name())
		threads = append(threads, id)
	}
	slices.Sort(threads)
	return threads
}

func childrenOf(process int) (children []int) {
	for _, thread := range threadsOf(process) {
		for word := range strings.FieldsSeq(procText(process, "task/"+strconv.Itoa(thread)+"/children")) {
			id, _ := strconv.Atoi(word)
			children = append(children, id)
		}
	}
	return children
}

func (w *Watch) isDriver(process int) bool {
	args := strings.Split(procText(process, "cmdline"), "\x00")
	isMeson := func(arg string) bool {
		return strings.TrimSuffix(filepath.Base(arg), ".py") == "meson" || arg == "mesonbuild.mesonmain"
	}
	name := filepath.Base(args[0])
	if name == "ctest" || name == "timeout" {
		// A test of the project's may have such a name, and a tracer would wake it and stop its leak check.
		program, _ := os.Readlink(procPath(process, "exe")) // it may have ended
		return !disk.Within(w.w.Build.Path(), program) && (name == "ctest" || !disk.Within(w.w.Root, program))
	}
	return (strings.HasPrefix(name, "python") || isMeson(name)) && slices.ContainsFunc(args, isMeson) && slices.Contains(args, "test")
}

// Follow traces each driver among a process and its descendants, for as long as one of its tests is slow.
func (w *Watch) Follow(root int) {
	const openProcess, readable = 434, 1
	if isOff(w.w) {
		return
	}
	handle, _, errno := syscall.Syscall(openProcess, uintptr(root), 0, 0)
	if errno != 0 {
		w.refuse(errno)
		return
	}
	defer syscall.Close(int(handle))
	tracers, old := map[int]*tracer{}, map[int]bool{}
	for ended := false; !ended; {
		poll, pause := [2]int32{int32(handle), readable}, syscall.NsecToTimespec(int64(100*time.Millisecond))
		ready, _, _ := syscall.Syscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&poll)), 1, uintptr(unsafe.Pointer(&pause)), 0, 0, 0)
		ended = ready == 1
		seen, slow := map[int]bool{}, map[int]bool{}
		for queue := []int{root}; len(queue) > 0 && !ended; queue = queue[1:] {
			children := childrenOf(queue[0])
			queue, seen[queue[0]] = append(queue, children...), true
			if slices.ContainsFunc(children, func(child int) bool { return old[child] }) && w.isDriver(queue[0]) {
				slow[queue[0]] = true
			}
		}
		for driver := range slow {
			if tracers[driver] == nil {
				tracers[driver] = &tracer{}
			}
		}
		for driver, t := range tracers {
			if t.wanted.Store(slow[driver]); slow[driver] && !t.busy.Swap(true) {
				go w.trace(driver, driver == root, t)
			} else if !seen[driver] {
				delete(tracers, driver)
			}
		}
		old = seen
	}
}

type tracer struct{ wanted, busy atomic.Bool }

// Each traced call is slow. A driver that passes on a flood of output would hold up the test that
// prints it, and could make it time out. So after that many stops in one spell, the tracer rests.
const (
	mostStops = 5000
	spell     = 5 * time.Second
	rest      = 3 * time.Second
)

// trace follows a driver's system calls. It lets go at the first one after it has ceased to be wanted.
func (w *Watch) trace(driver int, isChild bool, t *tracer) {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	defer t.busy.Store(false)
	if err := command(ptraceSeize, driver, syscall.PTRACE_O_TRACESYSGOOD); err != nil {
		w.refuse(err)
		return
	}
	_ = command(ptraceInterrupt, driver, 0) // the wait tells of its end
	// To end a test, ctest suspends it and then reads about every process of the machine. That is no flood.
	sampled, ending := map[int]bool{}, 0
	for stops, since := 0, time.Now(); ; {
		if ending == 0 {
			stops++
		}
		if time.Since(since) > spell {
			stops, since = 0, time.Now()
		}
		status, stopped := awaitStop(driver)
		if !stopped {
			if !isChild {
				_, _ = syscall.Wait4(driver, nil, syscall.WALL, nil) // only now does its parent learn of its end
			}
			return
		}
		signal, event := status&0xff, status>>8
		suspended := event == ptraceEventStop && signal != int(syscall.SIGTRAP)
		if signal == int(syscall.SIGTRAP)|0x80 {
			victim, sent := w.victimOf(driver)
			if victim > 0 && !sampled[victim] && slices.Contains(childrenOf(driver), victim) {
				sampled[victim] = true
				w.sample(victim)
			}
			if sent == syscall.SIGSTOP && sampled[victim] {
				ending = victim
			} else if victim == ending {
				ending = 0
			}
		}
		if signal > 0x80 || event != 0 {
			signal = 0
		}
		if (suspended || stops > mostStops || !t.wanted.Load()) && command(syscall.PTRACE_DETACH, driver, signal) == nil {
			if stops > mostStops {
				time.Sleep(rest)
			}
			return
		}
		_ = command(syscall.PTRACE_SYSCALL, driver, signal) // likewise
	}
}

// awaitStop leaves a process that has ended for os/exec to wait for.
func awaitStop(process int) (status int, stopped bool) {
	const byID, trapped = 1, 4
	var info signalInfo
	for errno := syscall.EINTR; errno == syscall.EINTR; {
		_, _, errno = syscall.Syscall6(syscall.SYS_WAITID, byID, uintptr(process), uintptr(unsafe.Pointer(&info)), syscall.WEXITED|syscall.WSTOPPED|syscall.WNOWAIT|syscall.WALL, 0, 0)
	}
	return int(info.value), info.code == trapped
}

// signalInfo is siginfo_t. Its value is also a child's status.
type signalInfo struct {
	signal, _, code, _, _, _, value int32
	_                               [100]byte
}

// victimOf is the process, or the leader of the group, to which a stopped driver is about to send a signal.
func (w *Watch) victimOf(driver int) (victim int, signal syscall.Signal) {
	const entering = 1
	var call struct {
		op             uint8
		_              [23]byte
		number         uint64
		target, signal uint64
	}
	if err := ptrace(ptraceSyscallInfo, driver, unsafe.Sizeof(call), unsafe.Pointer(&call)); err != nil {
		w.refuse(err)
	}
	if call.op != entering || call.number != syscall.SYS_KILL || int32(call.signal) == 0 {
		return 0, 0
	}
	return int(max(int32(call.target), -int32(call.target))), syscall.Signal(int32(call.signal))
}

func (w *Watch) refuse(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !errors.Is(err, syscall.ESRCH) {
		w.refused = err
	}
}
