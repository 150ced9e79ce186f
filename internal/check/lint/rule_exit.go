package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// sanitizerSigns show that a job runs under a sanitizer, also through a project's own switch.
var sanitizerSigns = []string{"sanitize", "SANITIZE", "SAN_OPTIONS", " -race", "\n-race", "valgrind", "VALGRIND", "cuda-memcheck", "asan", "ASAN", "tsan", "TSAN", "ubsan", "UBSAN", "msan", "MSAN", "miri"}

func auditIgnoredFailure(j *auditedJob) {
	for s, list := range search[*syntax.BinaryCmd](j, "||") {
		if list.Op != syntax.OrStmt || !s.command(list.Y.Cmd).succeeds() {
			continue
		}
		left := last(list.X)
		for pipe, ok := left.(*syntax.BinaryCmd); ok && pipe.Op != syntax.OrStmt; pipe, ok = left.(*syntax.BinaryCmd) {
			left = pipe.X.Cmd
		}
		c := s.command(left)
		checks := c.runsTests() || slices.Contains(checkers, c.name) && !c.asksOnly() || c.word != nil && isBuiltProgram(s.text(c.word)) && !c.asksOnly()
		if checks && j.mentions(sanitizerSigns...) && !j.mentions("log_path") {
			j.Warnf(s.at(list.Y), "ignored-failure", "this hides the exit status by which a sanitizer reports").Hint = "remove it; `if: always()` lets later steps run after a failure"
		}
	}
}

// succeeds reports whether a command does nothing but end well.
func (c command) succeeds() bool {
	return c.name == "true" || c.name == ":" || c.name == "echo" && !strings.Contains(strings.Join(c.args, " "), "=") ||
		c.name == "exit" && slices.Equal(c.args, []string{"0"})
}

// isBuiltProgram tells ./build/tests from a script or a tool of the system.
func isBuiltProgram(word string) bool {
	name := word[strings.LastIndex(word, "/")+1:]
	return name != word && !strings.HasPrefix(word, "/") && !strings.Contains(name, ".") && name != "configure"
}

// auditPipe finds `ctest | tee log`. GitHub sets pipefail only when a step says `shell: bash`.
func auditPipe(j *auditedJob) {
	for s, pipe := range search[*syntax.BinaryCmd](j, "tee") {
		if pipe.Op != syntax.Pipe && pipe.Op != syntax.PipeAll || !slices.Contains([]string{"", "sh", innerShell}, s.shell) || s.command(pipe.Y.Cmd).name != "tee" {
			continue
		}
		c := s.command(pipe.X.Cmd)
		if (c.runsTests() || slices.Contains(checkers, c.name)) && !j.mentions("pipefail", "PIPESTATUS", "grep") && j.Node.Get("runs-on").Search("windows") == nil {
			fault := j.Warnf(s.at(c.word), "ignored-failure", "the pipe ends with tee's status, so the step passes when %s fails", c.name)
			if fault.Hint = "give the step `shell: bash`, which sets pipefail"; s.shell == innerShell {
				fault.Hint = "start this script with `set -o pipefail`, since the step's own shell does not pass that on"
			}
		}
	}
}
