package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// checkers exit with the program's own status unless they are told otherwise.
var checkers = []string{"compute-sanitizer", "cuda-memcheck", "valgrind"}

func auditCheckerExit(j *auditedJob) {
	for s, call := range search[*syntax.CallExpr](j, checkers...) {
		c := s.command(call)
		if !slices.Contains(checkers, c.name) || c.asksOnly() || len(c.args) == 0 || c.has("--error-exitcode") {
			continue
		}
		text := s.text(call)
		profiles := strings.Contains(text, "callgrind") || strings.Contains(text, "cachegrind") || strings.Contains(text, "massif") || strings.Contains(text, "dhat")
		indirect := (strings.Contains(text, "$") || j.mentions("VALGRIND_OPTS")) && j.mentions("--error-exitcode")
		if !profiles && !indirect && !j.mentions("ERROR SUMMARY", ".valgrindrc") {
			j.Warnf(s.at(c.word), "checker-cannot-fail", "%s exits 0 after it has found errors", c.name).Hint = "add --error-exitcode=1"
		}
	}
}

func auditCTest(j *auditedJob) {
	for s, call := range search[*syntax.CallExpr](j, "ctest") {
		c := s.command(call)
		// A preset or a script may say it, and the other modes run no tests by themselves.
		if c.name != "ctest" || c.asksOnly() || c.has("--no-tests", "--preset", "-S", "--script", "--build-and-test", "--rerun-failed") {
			continue
		}
		if !j.mentions("CTEST_NO_TESTS_ACTION") && (!strings.Contains(s.text(call), "$") || !j.sets(s.step, "--no-tests") && !strings.Contains(s.node.Text, `="--no-tests`)) {
			j.Warnf(s.at(c.word), "ctest-no-tests", "ctest passes when it finds no test to run").Hint = "add --no-tests=error"
		}
	}
}

// sanitizerSigns show that a job runs under a sanitizer, also through a project's own switch.
var sanitizerSigns = []string{"sanitize", "SANITIZE", "SAN_OPTIONS", "-race", "valgrind", "cuda-memcheck", "asan", "ASAN", "tsan", "TSAN", "ubsan", "UBSAN", "msan", "MSAN", "miri"}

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
		if pipe.Op != syntax.Pipe && pipe.Op != syntax.PipeAll || s.shell != "" && s.shell != "sh" || s.command(pipe.Y.Cmd).name != "tee" {
			continue
		}
		c := s.command(pipe.X.Cmd)
		if (c.runsTests() || slices.Contains(checkers, c.name)) && !j.mentions("pipefail", "PIPESTATUS", "grep") && j.Node.Get("runs-on").Search("windows") == nil {
			j.Warnf(s.at(c.word), "ignored-failure", "the pipe ends with tee's status, so the step passes when %s fails", c.name).Hint = "give the step `shell: bash`, which sets pipefail"
		}
	}
}
