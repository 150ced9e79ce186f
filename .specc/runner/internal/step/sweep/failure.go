package sweep

import (
	"errors"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// Blame says what failed, at which point and on which side, with the last line of its output.
func Blame(err error, what say.Text, point Point, baseline bool, output string) error {
	if len(point) > 0 {
		what = say.Sprintf("%s at %s", what, point)
	}
	if baseline {
		what = say.Sprintf("on the baseline, %s", what)
	}
	exit, ok := errors.AsType[*proc.ExitError](err)
	if !ok {
		return say.Errorf("%s: %w", what, err)
	}
	// The process that exited may be a shell or a tool around the program.
	err = &proc.ExitError{Program: what, Code: exit.Code, Signal: exit.Signal}
	if output = strings.TrimSpace(output); output != "" {
		err = say.Errorf("%w: %.200s", err, strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:]))
	}
	if NoSuchProgram(err) {
		err = say.Errorf("%w; what a build step makes is in $SPECC_BUILD", err)
	}
	return err
}

// NoSuchProgram reports whether a script failed as a POSIX shell does when it cannot find a command.
func NoSuchProgram(err error) bool {
	exit, ok := errors.AsType[*proc.ExitError](err)
	return ok && exit.Code == 127
}
