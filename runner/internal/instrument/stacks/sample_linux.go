//go:build amd64 || arm64

package stacks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"example.com/specc/runner/internal/instrument/incident"
)

// patience bounds the look at one test, or at all of a step. GitHub kills a step 7.5 seconds after its signal.
const patience = 2 * time.Second

// sampler takes the stacks of living processes.
type sampler struct {
	*Watch
	until time.Time
}

// sample takes those of a test and of all that it has started.
func (w *Watch) sample(test int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s := sampler{w, time.Now().Add(patience)}
	// The journal may have grown since the last look.
	w.sources = incident.NewSources(w.w)
	s.add(test)
}

// sampleAll takes each of the project's outermost programs below a process for a test.
func (w *Watch) sampleAll(root int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s := sampler{w, time.Now().Add(patience)}
	w.sources = incident.NewSources(w.w)
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		if s.spaceOf(queue[0]) != nil {
			s.add(queue[0])
			continue
		}
		// A driver must not go on to the next test, nor read what Go is about to print.
		_ = syscall.Kill(queue[0], syscall.SIGSTOP) // it may have ended
		queue = append(queue, childrenOf(queue[0])...)
	}
}

func (s sampler) add(test int) {
	if s.w.ForWindows() {
		return // the stacks would be Wine's own
	}
	hang := event{kind: incident.Hang}
	family := []int{test}
	for i := 0; i < len(family); i++ {
		family = append(family, childrenOf(family[i])...)
	}
	for _, process := range family {
		if memory := s.spaceOf(process); memory != nil && time.Now().Before(s.until) {
			// The recorder knows a guest's own command line.
			if !isQemu(memory.program) {
				_ = incident.RecordOrigin(s.w, process) // its program may still tell the test
			}
			threads := s.threads(process, memory)
			for i, t := range threads {
				if len(hang.threads) > 0 {
					threads[i].title = fmt.Sprintf("in process %d (%s), %s", process, programName(t.program), t.title)
				}
			}
			hang.threads = append(hang.threads, threads...)
		}
	}
	if len(hang.threads) > 0 && len(s.events) < mostEvents {
		s.events = append(s.events, hang)
	}
}

func isQemu(program string) bool { return strings.HasPrefix(filepath.Base(program), "qemu-") }

// isGoTest goes by the name, since go test runs its programs in a folder of its own.
func isGoTest(program string) bool {
	return strings.HasSuffix(program, ".test") && strings.Contains(program, "/go-build")
}

// spaceOf is nil for a process that has none of the project's code, such as a shell.
func (s sampler) spaceOf(process int) *space {
	program, _ := os.Readlink(procPath(process, "exe")) // it may have ended
	memory := &space{mappings: readMappings(procText(process, "maps")), modules: s.modules, program: strings.TrimSuffix(program, " (deleted)")}
	self, _ := os.Executable()
	ours := func(m mapping) bool {
		// specc's shims lie in the cell's folder too.
		return m.offset == 0 && filepath.IsAbs(m.name) && m.name != self && !strings.HasPrefix(m.name, s.w.Keep.Path()) && (isGoTest(m.name) || s.sources.IsProgram(m.name))
	}
	if !slices.ContainsFunc(memory.mappings, ours) {
		return nil
	}
	return memory
}

func (s sampler) threads(process int, memory *space) (threads []thread) {
	if isGoTest(memory.program) {
		return s.askGo(process, memory.program)
	}
	ids := threadsOf(process)
	for _, id := range ids {
		threads = append(threads, describe(process, id, ids))
	}
	if isQemu(memory.program) || strings.Contains(memory.program, "/valgrind/") {
		threads = s.askRecorder(process, ids, threads, isQemu(memory.program))
	} else {
		asTracer(func() { s.inspect(process, ids, memory, threads) })
	}
	for i, t := range threads {
		threads[i].title = t.title + [...]string{" waits for another", " waits", " waits for a lock", " runs"}[t.activity]
	}
	return slices.DeleteFunc(threads, func(t thread) bool { return t.places == nil })
}

// describe tells from a thread's system call what it is doing.
func describe(process, id int, all []int) thread {
	t := thread{process: process, title: "the main thread", activity: waits}
	if id != process {
		t.title = fmt.Sprintf("thread %d", slices.Index(slices.DeleteFunc(slices.Clone(all), func(other int) bool { return other == process }), id)+2)
	}
	var call [4]int64
	words := strings.Fields(procText(process, "task/"+strconv.Itoa(id)+"/syscall"))
	for i, word := range words[:min(len(words), len(call))] {
		call[i], _ = strconv.ParseInt(word, 0, 64)
	}
	const futexCommand, contended = 0x7f, 2
	switch {
	case len(words) > 0 && words[0] == "running":
		t.activity = runs
	case call[0] == syscall.SYS_WAIT4, call[0] == syscall.SYS_WAITID, call[0] == syscall.SYS_FUTEX && slices.Contains(all, int(call[3])):
		t.activity = awaitsOthers
	case call[0] == syscall.SYS_FUTEX && call[3] == contended && call[2]&futexCommand%9 == 0:
		t.activity = awaitsLock
	}
	return t
}

// asTracer does the work on a thread that then ends. The kernel so lets go of all that it has
// traced, even of a thread that has not stopped in time, which no request could release.
func asTracer(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Go never ends the main thread.
		if runtime.LockOSThread(); syscall.Gettid() == os.Getpid() {
			defer runtime.UnlockOSThread()
			asTracer(work)
		} else {
			work()
		}
	}()
	<-done
}

// inspect stops all threads and follows their stacks. That sends no signal, and wakes no sleep.
func (s sampler) inspect(process int, ids []int, memory *space, threads []thread) {
	file, err := os.Open(procPath(process, "mem"))
	if err != nil {
		s.refused = err
		return
	}
	defer file.Close()
	memory.memory = file
	// The program may be removed or built again before its lines are looked up.
	if program, err := os.Open(procPath(process, "exe")); err == nil {
		if s.held[memory.program] == nil {
			s.held[memory.program] = program
		} else {
			program.Close()
		}
		memory.kept = procPath(os.Getpid(), fmt.Sprint("fd/", s.held[memory.program].Fd()))
	}
	var held []int
	for i, id := range ids {
		if err := command(ptraceSeize, id, 0); err != nil {
			s.refused = err
		} else if command(ptraceInterrupt, id, 0) == nil {
			held = append(held, i)
		}
	}
	for _, i := range held {
		if from, stopped := s.registersOf(ids[i]); stopped && time.Now().Before(s.until) {
			threads[i].program, threads[i].places = memory.program, memory.unwind(from)
			// On a busy machine, a thread on its way into a wait seems to run. Once it has stopped, its call shows.
			if now := describe(process, ids[i], ids).activity; now != waits {
				threads[i].activity = now
			}
		}
	}
}

// registersOf polls for the stop, since a thread that is stuck in the kernel never comes to one.
func (s sampler) registersOf(id int) (from start, stopped bool) {
	const general, sizeOn386 = 1, 17 * 4
	var words [34]uint64
	vector := syscall.Iovec{Base: (*byte)(unsafe.Pointer(&words)), Len: uint64(unsafe.Sizeof(words))}
	for ptrace(syscall.PTRACE_GETREGSET, id, general, unsafe.Pointer(&vector)) != nil {
		if time.Now().After(s.until) {
			return from, false
		}
		time.Sleep(200 * time.Microsecond)
	}
	switch {
	case runtime.GOARCH == "arm64":
		return start{words[32], words[31], words[29], words[30]}, true
	case vector.Len == sizeOn386:
		return start{pc: uint64(uint32(words[6])), sp: words[7] >> 32, fp: words[2] >> 32}, true
	}
	// The stop has interrupted a call such as epoll_wait, which the kernel repeats only when told to.
	const result, call, interrupted, again = 10, 15, -4, -514
	if int64(words[call]) >= 0 && int64(words[result]) == interrupted {
		*(*int64)(unsafe.Pointer(&words[result])) = again
		_ = ptrace(syscall.PTRACE_SETREGSET, id, general, unsafe.Pointer(&vector)) // it has been killed
	}
	return start{pc: words[16], sp: words[19], fp: words[4]}, true
}

// askRecorder is for a program under valgrind or qemu, where ptrace sees only their own registers.
func (s sampler) askRecorder(process int, ids []int, threads []thread, emulated bool) []thread {
	if whyNoRecorder(s.w) != "" {
		s.refused = errors.ErrUnsupported
		return nil
	}
	info := signalInfo{signal: int32(syscall.SIGABRT), code: -1, value: question}
	for _, id := range ids {
		_, _, _ = syscall.Syscall6(syscall.SYS_RT_TGSIGQUEUEINFO, uintptr(process), uintptr(id), uintptr(info.signal), uintptr(unsafe.Pointer(&info)), 0, 0) // it then has no stack
	}
	missing := len(ids)
	if emulated {
		missing-- // qemu has a thread of its own
	}
	for missing > 0 && time.Now().Before(s.until) {
		time.Sleep(10 * time.Millisecond)
		for _, path := range s.records(asked) {
			if r := loadRecord(path, s.modules); r != nil && r.whole && r.process == process {
				if i := slices.Index(ids, r.thread); i >= 0 && threads[i].program == "" {
					threads[i].program, threads[i].places = r.program, r.unwind(r.start)
					missing--
				}
			}
		}
	}
	return threads
}

// askGo has Go print its goroutines, which ends the program, and takes them out of the pipe.
func (s sampler) askGo(process int, program string) []thread {
	output := procPath(process, "fd/2")
	if target, _ := os.Readlink(output); !strings.HasPrefix(target, "pipe:") {
		return nil
	}
	pipe, err := os.Open(output)
	if err != nil {
		return nil
	}
	defer pipe.Close()
	// The go command reads the same pipe.
	if stat := procText(process, "stat"); stat != "" {
		parent, _ := strconv.Atoi(strings.Fields(stat[strings.LastIndexByte(stat, ')'):])[2])
		if parent != os.Getpid() && !strings.Contains(procText(parent, "status"), "\tT (") && syscall.Kill(parent, syscall.SIGSTOP) == nil {
			defer func() { _ = syscall.Kill(parent, syscall.SIGCONT) }() // it may have ended
		}
	}
	_, _ = pipe.SetReadDeadline(s.until), syscall.Kill(process, syscall.SIGQUIT) // it then has no stack
	return readGoroutines(pipe, process, program)
}
