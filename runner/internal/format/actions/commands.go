// Package actions speaks to GitHub's runner: workflow commands, and the files
// behind GITHUB_ENV and its like.
package actions

import (
	"crypto/rand"
	"fmt"
	"io"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/runner/internal/result"
)

// Annotate shows a problem at its line in the pull request.
func Annotate(log io.Writer, title string, problem result.Problem) {
	properties := []annotation.Property{annotation.Title(title)}
	if problem.File != "" {
		properties = append(properties, annotation.File(problem.File), annotation.Line(problem.Line))
		if problem.EndLine > problem.Line {
			properties = append(properties, annotation.EndLine(problem.EndLine))
		}
	}
	fmt.Fprint(log, annotation.Command(problem.Level, problem.Message, properties...))
}

// Remark shows a message of specc's own, which belongs to no line.
func Remark(log io.Writer, level annotation.Level, message string) {
	Annotate(log, "specc", result.Problem{Level: level, Message: message})
}

// Fence keeps GitHub from reading commands in the log until end is called.
func Fence(log io.Writer) (end func()) {
	token := rand.Text()
	fmt.Fprintf(log, "::stop-commands::%s\n", token)
	// The output may have stopped in the middle of a line.
	return func() { fmt.Fprintf(log, "\n::%s::\n", token) }
}
