package perf

import (
	"fmt"
	"os"
	"strings"

	"example.com/specc/internal/base/owned"
)

// shell is bash where there is one, since dash drops variables with names such as A-B, and with
// them bash's exported functions. The option keeps bash from running the file in $BASH_ENV.
func shell() []string {
	if _, err := os.Stat("/bin/bash"); err == nil {
		return []string{"/bin/bash", "-p"}
	}
	return []string{"/bin/sh"}
}

// runArguments uses exec, so that a program such as kill is not taken for the shell's own. The shell's
// remark on a crash is dropped, since a failure is reported with the last line of the program's output.
const runArguments = `{ (exec "$@" 2>&3 3>&-); } 3>&2 2>/dev/null`

// RepeaterName is the process name that a recording gives to the samples of Repeater.
const RepeaterName = "specc-repeat"

// Repeater writes a program that runs its arguments a number of times, and ends at the first
// run that fails. The option --repeat of perf stat would forget all but the last.
func Repeater(folder owned.Folder, times int) (path string, err error) {
	script := fmt.Sprintf("#!%s\n%s", strings.Join(shell(), " "), strings.Repeat(runArguments+" || exit\n", times))
	return folder.Path(RepeaterName), folder.Write(RepeaterName, []byte(script), 0o777)
}
