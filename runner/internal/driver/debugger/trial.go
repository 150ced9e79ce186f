package debugger

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step/buildsys"
)

// outcome is a program that has run without the debugger.
type outcome struct {
	start
	// earlier counts the starts of that program before it, since arguments may differ from run to run.
	earlier         int
	ended, reported bool
	status          int
}

// trial is one run of the test's driver.
type trial struct {
	Session
	tool tool
	// wanted is the start to debug, if an earlier trial has found it.
	wanted *outcome

	outcomes []*outcome
	debugged bool
	status   int
}

// scriptGrace is how long a script may go on once its program has been debugged.
const scriptGrace = 3 * time.Second

func (t *trial) run(ctx context.Context) error {
	// A socket's path must be short.
	folder, err := owned.Temporary("specc-")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Discard() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := fmt.Sprintf(waitingScript, argv.Quote(folder.Path()))
	return t.Test.Divert(ctx, lines, func(command proc.Command, restore func() error) error {
		command.Env["SPECC_TRIAL"] = folder.Path()
		defer proc.KillMarked("SPECC_TRIAL=" + folder.Path())
		fmt.Fprintln(t.Workspace.Log, "$", command)
		driver, err := command.Cmd(ctx)
		if err == nil {
			err = driver.Start()
		}
		if err != nil {
			return err
		}
		ended := make(chan struct{})
		go func() { _ = driver.Wait(); close(ended) }() // the test is expected to fail
		defer func() { cancel(); <-ended }()

		events := watchStarts(ctx, folder)
		var held *event
		err = t.Wait(ctx, func(ctx context.Context) (err error) {
			t.Workspace.Progress("starting the test")
			held, err = t.serve(ctx, events, ended)
			return err
		})
		if held == nil || err != nil {
			return err
		}
		t.debugged = true
		go t.passAll(ctx, events)
		// The driver would otherwise end the test for its time, and clean up under the debugger.
		thaw := proc.Freeze(driver.Process.Pid)
		if err = restore(); err == nil {
			t.status, err = t.debug(ctx, held.start, folder)
		}
		held.order("exit 1")
		thaw()
		return errors.Join(err, t.Wait(ctx, func(ctx context.Context) error {
			t.finish(ctx, driver.Process.Pid, ended)
			return nil
		}))
	})
}

// serve lets programs run until the one to debug starts, which it returns, or the driver ends.
func (t *trial) serve(ctx context.Context, events <-chan event, ended <-chan struct{}) (*event, error) {
	starts := map[string]int{}
	for {
		var e event
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ended:
			return nil, nil
		case e = <-events:
		}
		if e.kind == hasEnded {
			err := t.record(e)
			if e.order(""); err != nil {
				return nil, err
			}
			continue
		}
		// A script may build its program in a temporary folder.
		name := filepath.Base(e.program)
		switch role := t.Test.Role(e.program, e.args); {
		case role == buildsys.Own, role == buildsys.Used && t.wanted != nil && filepath.Base(t.wanted.program) == name && t.wanted.earlier == starts[name]:
			return &e, nil
		case role == buildsys.Used:
			t.outcomes = append(t.outcomes, &outcome{start: e.start, earlier: starts[name]})
			starts[name]++
			e.order("specc_watch " + t.launched())
		default:
			t.pass(e)
		}
	}
}

func (t *trial) record(e event) error {
	reported := false
	err := sanitizer.Attribute(t.Workspace, func(happened *incident.Incident) { reported = reported || happened.Excuse == "" })
	for _, o := range t.outcomes {
		if o.process == e.process && !o.ended {
			o.ended, o.status, o.reported = true, e.status, reported
		}
	}
	return err
}

// launched is the words of sh that start a program as a test step does.
func (t *trial) launched() string {
	if len(t.Launcher) > 0 {
		return argv.Quote(t.Launcher...) + ` "$@"`
	}
	// The program may have another name for now, and only bash can give it its own.
	if bash, err := t.Env.LookPath("bash"); err == nil {
		return argv.Quote(bash, "-c", `exec -a "$0" "$@"`) + ` "${QEMU_ARGV0:-$1}" "$@"`
	}
	return `"$@"`
}

func (t *trial) pass(e event) {
	switch {
	case e.kind == asksForReports:
		e.order(t.reports())
	case e.kind == hasEnded:
		e.order("")
	case t.Test.Role(e.program, e.args) == buildsys.Foreign:
		e.order("exit 0")
	default:
		e.order("exec " + t.launched())
	}
}

func (t *trial) passAll(ctx context.Context, events <-chan event) {
	for {
		select {
		case e := <-events:
			t.pass(e)
		case <-ctx.Done():
			return
		}
	}
}

// finish lets the driver clean up after the test, but not the rest of a long script run.
func (t *trial) finish(ctx context.Context, driver int, ended <-chan struct{}) {
	var overdue <-chan time.Time
	if t.wanted != nil {
		overdue = time.After(scriptGrace)
	}
	for {
		select {
		case <-overdue:
			proc.KillBelow(driver)
		case <-ended:
			return
		case <-ctx.Done():
			return
		}
	}
}

// IsCrash holds for the status that a shell gives a program which has crashed.
func IsCrash(status int) bool {
	return slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP}, syscall.Signal(status-128))
}

// suspect chooses the start that is most likely to be the test's fault.
func (t *trial) suspect() (found *outcome, why string) {
	for _, o := range t.outcomes {
		if IsCrash(o.status) {
			return o, "crashed (" + syscall.Signal(o.status-128).String() + ")"
		} else if o.reported {
			return o, "had the first report"
		}
	}
	for _, o := range slices.Backward(t.outcomes) {
		if !o.ended {
			return o, "did not end"
		}
	}
	for _, o := range slices.Backward(t.outcomes) {
		if o.status != 0 {
			return o, fmt.Sprintf("was the last to fail, with status %d", o.status)
		}
	}
	if len(t.outcomes) == 0 {
		return nil, ""
	}
	return t.outcomes[len(t.outcomes)-1], "came last, and none failed"
}
