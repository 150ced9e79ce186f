package buildsys

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

const cgoRecord = "cgo-includes"

// configure digests the files that cgo's code includes and Go's cache does not
// look at: those in other folders, and those with endings that it does not know.
func (g golang) configure(context.Context) error {
	files := slices.Sorted(maps.Keys(g.listed))
	cgo := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !g.usesCgo(file) })
	if len(cgo) == 0 {
		return nil
	}
	in := g.findIncludes(func(file string) bool { return isNative(file) || slices.Contains(cgo, file) })
	sum, unseen := sha256.New(), false
	for _, file := range files {
		from := lookUp(in.included, file)
		seen := hasExtension(file, ".h", ".hh", ".hpp", ".hxx", ".c", ".go") && slices.Equal(from, words(path.Dir(file)))
		if from != nil && !seen && g.listed[file].Mode.IsRegular() {
			content, _ := os.ReadFile(g.w.Abs(file)) // the compiler says why it cannot
			fmt.Fprintf(sum, "%s %x\n", file, sha256.Sum256(content))
			unseen = true
		}
	}
	if !unseen {
		return nil
	}
	return g.w.Save(cgoRecord, fmt.Sprintf("-DSPECC_INCLUDED=0x%.8x", sum.Sum(nil)))
}

func (g golang) usesCgo(file string) bool {
	if !hasExtension(file, ".go") || !g.listed[file].Mode.IsRegular() {
		return false
	}
	code, _ := os.ReadFile(g.w.Abs(file)) // go says why it cannot
	return bytes.Contains(code, []byte("import \"C\"")) || bytes.Contains(code, []byte("\n\t\"C\""))
}

// markCgo puts that digest among cgo's flags, which are part of the cache's key.
func markCgo(w workspace.Workspace, env proc.Env) {
	var flag string
	if found, _ := w.Load(cgoRecord, &flag); found && !strings.Contains(env["CGO_CPPFLAGS"], flag) {
		env["CGO_CPPFLAGS"] = strings.TrimSpace(env["CGO_CPPFLAGS"] + " " + flag)
	}
}

// command has the mark also in the step that finds it.
func (g golang) command(words ...[]string) proc.Command {
	command := g.project.command(words...)
	markCgo(g.w, command.Env)
	return command
}
