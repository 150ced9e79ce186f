package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestWalkThrough types the commands of docs/fixing.md in a copy of its example.
func TestWalkThrough(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "legacy")
	require.NoError(t, os.CopyFS(root, os.DirFS("../../examples/legacy")))
	var transcript string
	for _, block := range codeBlock.FindAllStringSubmatch(manualPages(t)["../../docs/fixing.md"], -1) {
		transcript += block[2]
	}
	exchanges := strings.Split("\n"+transcript, "\n$ ")[1:]
	require.Greater(t, len(exchanges), 10)
	typed := regexp.MustCompile(`(?m)^\(gdb\) (.*\n)`)
	for _, exchange := range exchanges {
		line, want, _ := strings.Cut(exchange, "\n")
		var input string
		for _, match := range typed.FindAllStringSubmatch(want, -1) {
			input += match[1]
		}
		command := exec.Command("sh", "-c", line)
		command.Dir, command.Stdin = root, strings.NewReader(input)
		got, _ := command.CombinedOutput() // the output says how it ended
		// Without a terminal, what is typed is not echoed.
		want = strings.ReplaceAll(typed.ReplaceAllString(want, "(gdb) "), "...\n", "...")
		require.Regexp(t, shown(want), strings.TrimSpace(string(got)), line)
	}
}
