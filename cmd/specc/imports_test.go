package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The stages, in the direction that data flows. No package may reach a later one than its own.
var stages = []string{"schemas", "spec", "compiler", "emit", "internal/pipeline", "internal/cli", "cmd/specc"}

func isBase(name string) bool { return strings.HasPrefix(name, "internal/base/") }

func TestImportsPointOneWay(t *testing.T) {
	const module = "example.com/specc/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	require.NoError(t, err)
	var seen []string
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "./")) {
		words := strings.Fields(line)
		name := strings.TrimPrefix(words[0], "./")
		seen = append(seen, name)
		for _, dependency := range words[1:] {
			own, ours := strings.CutPrefix(dependency, "./")
			first, _, _ := strings.Cut(own, "/")
			switch {
			case isBase(name) && ours:
				assert.True(t, isBase(own), "%s is shared, and reaches %s", name, own)
			case strings.HasPrefix(name, "runner") && ours:
				assert.True(t, first == "runner" || isBase(own), "%s is copied to users without %s", name, own)
			case strings.HasPrefix(name, "runner"), isBase(name):
				assert.NotContains(t, first, ".", "%s may import the standard library alone, not %s", name, own)
			case ours && slices.Contains(stages, name):
				assert.Less(t, slices.Index(stages, own), slices.Index(stages, name), "%s reaches %s", name, own)
			}
		}
	}
	assert.Subset(t, seen, stages)
}
