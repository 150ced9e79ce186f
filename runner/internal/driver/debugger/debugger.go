// Package debugger runs a test's program under gdb or lldb.
//
// Only its driver knows all that a test gets: arguments, variables, a folder and
// fixtures. So the real driver runs the test, while each of the project's programs
// has a stand-in that tells how it was started, and waits. The debugger then starts
// the real program in the same way.
//
// A script may start many programs, and may need their output. Such a test first
// runs as it always does, to find the start that goes wrong, and then again up to that one.
package debugger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
)

// Session is one test under a debugger.
type Session struct {
	// Workspace is that of the test's step, and Launcher is the cell's own.
	Workspace workspace.Workspace
	Launcher  []string
	Test      buildsys.Single
	// Again is the command that runs the test without a debugger.
	Again string

	// Env is the user's own variables.
	Env            proc.Env
	Stdout, Stderr io.Writer
	// Wait does work that the user may interrupt.
	Wait func(ctx context.Context, work func(context.Context) error) error
}

// ErrNoProgram is for a test that has started none of the project's programs.
var ErrNoProgram = errors.New("the test started no program that the cell has built")

// errUnrepeated is for a test that does not start the same programs each time.
var errUnrepeated = errors.New("the test did not start that program a second time; to debug it alone, give its command after --")

// Run returns the debugger's exit status.
func (s Session) Run(ctx context.Context) (status int, err error) {
	tool, err := s.choose(ctx)
	if err != nil {
		return 0, err
	}
	first := &trial{Session: s, tool: tool}
	if err := first.run(ctx); err != nil || first.debugged {
		return first.status, err
	}
	suspect, why := first.suspect()
	if suspect == nil {
		return 0, ErrNoProgram
	}
	s.say("of the programs that the test started, `%s` %s", suspect, why)
	second := &trial{Session: s, tool: tool, wanted: suspect}
	if err := second.run(ctx); err != nil || second.debugged {
		return second.status, err
	}
	return 0, errUnrepeated
}

func (s Session) say(format string, args ...any) {
	fmt.Fprintf(s.Stderr, "specc: "+format+"\n", args...)
}

// debug gives the user the debugger, with the program started.
func (t *trial) debug(ctx context.Context, program start, folder owned.Folder) (int, error) {
	w := t.Workspace
	setup, err := newSetup(ctx, w, t.Again)
	if err != nil {
		return 0, err
	}
	// Only the logs tell which reports are known.
	if len(w.Cell.Sanitize.Known) > 0 && t.tool.asks(ctx, w) && !t.underValgrind() {
		setup.Question, setup.AtReport = folder.Path("0.0."+asksForReports), ""
	} else {
		sanitizer.Disarm(w)
		maps.Copy(program.env, sanitizer.OnTerminal(w, program.env))
	}
	if sanitizer.FindsLeaks(w) {
		program.env["LSAN_OPTIONS"] = strings.TrimPrefix(program.env["LSAN_OPTIONS"]+":"+noLeakCheck, ":")
	}
	for name, value := range stoppingAtFailures {
		program.env[name] = cmp.Or(program.env[name], value)
	}
	stub, stop, err := t.startStub(ctx, program, folder)
	if err != nil {
		return 0, err
	}
	defer stop()
	command, err := t.tool.command(t.Session, setup, program, stub)
	if err != nil {
		return 0, err
	}
	command.Dir, command.Stdin, command.Stdout, command.Stderr = program.dir, os.Stdin, t.Stdout, t.Stderr
	return command.Attend(ctx)
}

// stoppingAtFailures keeps GoogleTest from going on after one, and Check from having it in a child that the debugger does not follow.
var stoppingAtFailures = proc.Env{"GTEST_BREAK_ON_FAILURE": "1", "GTEST_CATCH_EXCEPTIONS": "0", "CK_FORK": "no"}

// noLeakCheck goes to LeakSanitizer, which would end a traced program with an error.
const noLeakCheck = "detect_leaks=0"

// reports answers the debugger's question with those that are new in the logs.
func (t *trial) reports() string {
	var answer struct {
		Text      string
		OnlyKnown bool
	}
	stops := false
	err := sanitizer.Attribute(t.Workspace, func(happened *incident.Incident) {
		if happened.Excuse == incident.Known && happened.Survived {
			answer.OnlyKnown = true
			answer.Text += fmt.Sprintf("specc: passing the known %s\n", happened.Headline())
			return
		}
		if stops, answer.Text = true, answer.Text+strings.TrimRight(happened.Report, "\n")+"\n"; happened.Excuse != "" {
			answer.Text += fmt.Sprintf("specc: this report is %s\n", happened.Excuse)
		}
	})
	if answer.OnlyKnown = answer.OnlyKnown && !stops && err == nil; err != nil {
		answer.Text += fmt.Sprintf("specc: %v\n", err)
	}
	data, _ := json.Marshal(answer) // plain data
	return string(data)
}
