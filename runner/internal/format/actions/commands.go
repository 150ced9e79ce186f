// Package actions speaks to GitHub's runner: workflow commands, and the files
// behind GITHUB_ENV and its like.
package actions

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"example.com/specc/runner/internal/result"
)

// Annotate shows a problem at its line in the pull request.
func Annotate(log io.Writer, title string, problem result.Problem) {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	properties := "title=" + property.Replace(title)
	if problem.File != "" {
		properties += ",file=" + property.Replace(problem.File)
		if problem.Line > 0 {
			properties += fmt.Sprintf(",line=%d", problem.Line)
		}
		if problem.EndLine > problem.Line {
			properties += fmt.Sprintf(",endLine=%d", problem.EndLine)
		}
	}
	fmt.Fprintf(log, "::%s %s::%s\n", problem.Level, properties, message.Replace(problem.Message))
}

// Fence keeps GitHub from reading commands in the log until end is called.
func Fence(log io.Writer) (end func()) {
	token := rand.Text()
	fmt.Fprintf(log, "::stop-commands::%s\n", token)
	// The output may have stopped in the middle of a line.
	return func() { fmt.Fprintf(log, "\n::%s::\n", token) }
}
