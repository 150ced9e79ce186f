package buildsys

import (
	"context"
	"fmt"
	"io"
	"time"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/instrument/stacks"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// testRun is one attempt at a step's tests.
type testRun struct {
	*project
	testStep
	env proc.Env
	// again is the failed tests to rerun. When it is empty, all of the step's tests run.
	again []*testlog.Case

	log    *testlog.Log
	errors diagnostics
	output testlog.Excerpt
	hung   []string
	// beforeStop is for a driver that removes the traces of a test which it stops.
	beforeStop func()
	// watch is nil until a command has run, and stopped is why the step's end has cut one off.
	watch   *stacks.Watch
	stopped error
	// uncounted names a run whose tests cannot be told apart.
	uncounted string
	// signs is what the drivers that such a run called have said.
	signs testlog.Signs
	// broken says that some tests could not be built.
	broken bool
	// exit is how the driver failed, if no test owns up to that.
	exit error
	// whyNone is what to say if there turn out to be no tests.
	whyNone say.Text
	// fixtures names ctest's, and askedFor is its filter by name.
	fixtures map[string]bool
	askedFor string
}

// drive runs a test driver, and shows its output as the reader takes it.
func (r *testRun) drive(ctx context.Context, command proc.Command, reader testlog.Reader) error {
	lines := proc.NewLines(func(line []byte) {
		// A driver that has been asked to end may blame the tests that it stops.
		if ctx.Err() == nil {
			r.observe(line)
			reader.Line(line)
		}
	})
	command.Stdout = io.MultiWriter(r.w.Log, lines)
	command.Stderr, command.BeforeStop = command.Stdout, r.beforeStop
	err := r.start(ctx, command)
	lines.Flush()
	r.finish(ctx, reader)
	return err
}

// observe keeps what may explain a failure that no test owns up to.
func (r *testRun) observe(line []byte) {
	r.errors.line(line)
	r.output.Add(line)
}

func (r *testRun) start(ctx context.Context, command proc.Command) error {
	fmt.Fprintln(r.w.Log, "$", command)
	return r.execute(ctx, r.launched(command))
}

// launched readies a command that starts test programs, keeping the variables that it has of its own.
func (r *testRun) launched(command proc.Command) proc.Command {
	env := r.env.With()
	for name, value := range command.Env {
		if value != r.w.Env.Get(name) {
			env[name] = value
		}
	}
	command.Env = env
	return r.prefixed(command)
}

func (r *testRun) finish(ctx context.Context, reader testlog.Reader) {
	if ctx.Err() != nil {
		r.hung = reader.Running()
	} else {
		reader.End()
	}
}

// afterTheEnd allows a moment for finding out which test hung. GitHub kills a step 7.5 seconds after its signal.
func afterTheEnd(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 4*time.Second)
}
