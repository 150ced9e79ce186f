// Package bundle is the runner's source as a module of its own: its files,
// their archive, and the programs that are built from them.
package bundle

import (
	"bytes"
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"example.com/specc/internal/base"
	"example.com/specc/internal/model/licence"
	"example.com/specc/runner"
	"example.com/specc/runner/stamp"
)

// GoVersion is the Go that builds the module.
const GoVersion = "1.26"

// The module's programs, by their folders in it.
const (
	Runner  = "cmd/specc-runner"
	Checker = "cmd/specc-check"
)

// The module's path is the runner's import path here, so its packages import each other unchanged.
// Those of internal/base are copied into it, under a name that keeps their place among sorted imports.
const (
	runnerPath     = "example.com/specc/runner"
	basePath       = "example.com/specc/internal/base"
	copiedBasePath = runnerPath + "/base"
)

// speccOnly starts the names of the files that serve commands such as `specc shell`, which no runner has.
const speccOnly = "byhand"

// Source is the module that holds the given programs and all that they import,
// by paths from its top. It has the licence, and builds without a network.
func Source(programs ...string) stamp.Files {
	m := moduleCopy{seen: map[string]bool{}, files: stamp.Files{
		"LICENSE": []byte(stamp.Text([]byte(licence.Text))),
		"go.mod":  []byte(licence.Tags("// ") + "\nmodule " + runnerPath + "\n\ngo " + GoVersion + "\n"),
	}}
	for _, program := range programs {
		m.addPackage(runnerPath + "/" + program)
	}
	return m.files
}

type moduleCopy struct {
	files stamp.Files
	seen  map[string]bool
}

// addPackage takes an import path of the copy. A package is its folder's files and its assets/.
func (m moduleCopy) addPackage(importPath string) {
	if m.seen[importPath] {
		return
	}
	m.seen[importPath] = true
	source, top, copiedTop := runner.Source, runnerPath, ""
	if strings.HasPrefix(importPath, copiedBasePath+"/") {
		source, top, copiedTop = base.Source, copiedBasePath, "base"
	}
	folder := path.Clean("." + strings.TrimPrefix(importPath, top))
	err := fs.WalkDir(source, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == folder, name == "source.go", strings.HasSuffix(name, "_test.go"), strings.HasPrefix(entry.Name(), speccOnly):
			return err
		case entry.IsDir() && !strings.HasPrefix(name+"/", path.Join(folder, "assets")+"/"):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := source.ReadFile(name)
		return cmp.Or(err, m.addFile(path.Join(copiedTop, name), content))
	})
	if err != nil {
		panic(err) // this source was compiled into specc
	}
}

func (m moduleCopy) addFile(name string, content []byte) error {
	// specc itself may have been built from a checkout with other line ends.
	if bytes.IndexByte(content, '\r') >= 0 {
		content = []byte(stamp.Text(content))
	}
	if m.files[name] = content; path.Ext(name) != ".go" {
		return nil
	}
	content = bytes.ReplaceAll(content, []byte(`"`+basePath+"/"), []byte(`"`+copiedBasePath+"/"))
	m.files[name] = append([]byte(licence.Tags("// ")+"\n"), content...)
	parsed, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for _, spec := range parsed.Imports {
		if imported := strings.Trim(spec.Path.Value, `"`); strings.HasPrefix(imported+"/", runnerPath+"/") {
			m.addPackage(imported)
		}
	}
	return nil
}
