// Package gowork finds the modules of a Go workspace. It reads go.work itself,
// since `specc plan` shows a cell's commands on machines that have no Go.
package gowork

import (
	"cmp"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
)

// Workspace is a go.work file. The zero value stands for none.
type Workspace struct {
	Dir     string
	Modules []Module
}

// Module is one that go.work uses.
type Module struct{ Path, Dir string }

// Find returns the workspace that go uses in a folder, given the value of $GOWORK.
func Find(dir, setting string) Workspace {
	file := workFile(dir, setting)
	if file == "" {
		return Workspace{}
	}
	found := Workspace{Dir: filepath.Dir(file)}
	for _, folder := range directives(file, "use") {
		folder = disk.Abs(found.Dir, folder)
		// go itself complains of a folder that holds no module.
		for _, path := range directives(filepath.Join(folder, "go.mod"), "module") {
			found.Modules = append(found.Modules, Module{path, folder})
		}
	}
	return found
}

func workFile(dir, setting string) string {
	switch {
	case setting == "" || setting == "auto":
		return disk.Nearest(dir, "go.work")
	case filepath.IsAbs(setting):
		return setting
	}
	return "" // such as "off"
}

// Versions reads the `go` and `toolchain` lines that hold in a folder, as versions such as go1.22.
// Either is empty where there is no such line, or go would refuse it.
func Versions(dir, setting string) (file, least, preferred string) {
	file = cmp.Or(workFile(dir, setting), disk.Nearest(dir, "go.mod"))
	read := func(verb, prefix string) string {
		for _, operand := range directives(file, verb) {
			if release, _, _ := strings.Cut(prefix+operand, "-"); version.IsValid(release) {
				return release
			}
		}
		return ""
	}
	return file, read("go", "go"), read("toolchain", "")
}

var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("//.*|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[()]|(?:/?[^\\s()/])+")
})

// directives lists the operands of a verb, each on its own line or in a block.
func directives(file, verb string) (operands []string) {
	text, _ := os.ReadFile(file) // go says why it cannot be read
	current, inBlock := "", false
	for line := range strings.Lines(string(text)) {
		if !inBlock {
			current = ""
		}
		for _, word := range token().FindAllString(line, -1) {
			switch {
			case strings.HasPrefix(word, "//"):
			case word == "(" || word == ")":
				inBlock = word == "("
			case current == "":
				current = word
			case current == verb:
				if plain, err := strconv.Unquote(word); err == nil {
					word = plain
				}
				operands = append(operands, word)
			}
		}
	}
	return operands
}
