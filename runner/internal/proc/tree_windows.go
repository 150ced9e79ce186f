package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// Each program runs in a job object, which holds all that it starts, even after their parents have gone.
var jobs struct {
	sync.Mutex
	open []job
	// adopted makes a job end with this process. In CI, a server must outlive the step that has started it.
	adopted bool
}

type job struct {
	handle uintptr
	root   *os.Process
	env    []string
}

func kernel(function string) *syscall.LazyProc {
	return syscall.NewLazyDLL("kernel32.dll").NewProc(function)
}

// isolate leaves the program in this process group, so that the console's Ctrl-C reaches it.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	// cmd.exe reads its command line by its own rules, so it must not be escaped again.
	if strings.EqualFold(filepath.Base(cmd.Path), "cmd.exe") {
		cmd.SysProcAttr.CmdLine = syscall.EscapeArg(cmd.Path) + " " + strings.Join(cmd.Args[1:], " ")
	}
}

// Start starts what Cmd has prepared. The program is held until it is in its job, so that no child gets away.
func Start(cmd *exec.Cmd) error {
	const suspended, extendedLimits, killOnClose = 0x4, 9, 0x2000
	handle, _, err := kernel("CreateJobObjectW").Call(0, 0)
	if handle == 0 {
		return os.NewSyscallError("CreateJobObject", err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= suspended
	jobs.Lock()
	defer jobs.Unlock()
	takeJobs(func(j job) bool { return j.processes() == 0 })
	if jobs.adopted {
		limits := [18]uint64{2: killOnClose}
		_, _, _ = kernel("SetInformationJobObject").Call(handle, extendedLimits, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits)) // it only matters if specc is killed
	}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, syscall.CloseHandle(syscall.Handle(handle)))
	}
	jobs.open = append(jobs.open, job{handle, cmd.Process, cmd.Env})
	return cmd.Process.WithHandle(func(process uintptr) {
		_, _, _ = kernel("AssignProcessToJobObject").Call(handle, process) // killTree ends at least the program itself
		_, _, _ = syscall.NewLazyDLL("ntdll.dll").NewProc("NtResumeProcess").Call(process)
	})
}

func (j job) processes() int {
	const accounting, active = 1, 10
	var counts [12]uint32
	_, _, _ = kernel("QueryInformationJobObject").Call(j.handle, accounting, uintptr(unsafe.Pointer(&counts)), unsafe.Sizeof(counts), 0)
	return int(counts[active])
}

// takeJobs kills and forgets the chosen jobs, and counts their processes. The caller holds the lock.
func takeJobs(chosen func(job) bool) (killed int) {
	jobs.open = slices.DeleteFunc(jobs.open, func(j job) bool {
		if !chosen(j) {
			return false
		}
		killed += j.processes()
		_, _, _ = kernel("TerminateJobObject").Call(j.handle, 1)
		// Its files stay in use until the processes have gone.
		await(context.Background(), time.Now().Add(time.Second), func() bool { return j.processes() == 0 })
		_ = syscall.CloseHandle(syscall.Handle(j.handle))
		return true
	})
	return killed
}

func killJobs(chosen func(job) bool) int {
	jobs.Lock()
	defer jobs.Unlock()
	return takeJobs(chosen)
}

func killTree(root *os.Process) error {
	killJobs(func(j job) bool { return j.root == root })
	_ = root.Kill() // it has ended, unless it could not join its job
	return nil
}

// stopTree gives a grace only after Ctrl-C, which the console has sent to all. No signal can single a tree out.
func stopTree(ctx context.Context, root *os.Process, _ bool) error {
	if signalOf(ctx) != nil {
		await(ctx, time.Now().Add(grace), func() bool {
			jobs.Lock()
			defer jobs.Unlock()
			return !slices.ContainsFunc(jobs.open, func(j job) bool { return j.root == root && j.processes() > 0 })
		})
	}
	return killTree(root)
}

// AdoptOrphans has what this process starts end with it. The function returned kills all of that.
func AdoptOrphans() (kill func()) {
	jobs.Lock()
	defer jobs.Unlock()
	jobs.adopted = true
	return func() { killJobs(func(job) bool { return true }) }
}

// KillMarked kills what this process has started with the NAME=VALUE pair, and counts it.
// In CI each step has a process of its own, and GitHub's runner kills a job's leftovers.
func KillMarked(pair string) int {
	return killJobs(func(j job) bool { return slices.Contains(j.env, pair) })
}

// InterruptMarked has no signal to send on Windows.
func InterruptMarked(context.Context, string) {}
