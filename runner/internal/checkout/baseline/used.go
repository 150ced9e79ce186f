package baseline

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[^\\s;|&<>(),`]+") })

// noFile matches a comment, and the name of a target, which may be that of an installed program.
var noFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|\s)(#( .*)?$|--(bin|bench|example|package|target)[ =][\w-]+(\s|$))`)
})

// manifests are the files that a tool reads without being told to.
var manifests = map[string]string{"make": "Makefile", "go": "go.mod", "cargo": "Cargo.toml"}

// Named lists the files and folders that a script's words may mean, and those of the scripts among them.
func Named(script, dir string, env proc.Env) []string {
	n := namer{env: env.With("PWD", dir), folders: []string{dir}}
	n.read(script)
	return n.found
}

type namer struct {
	env proc.Env
	// folders may be entered or searched, so any later word may lie in one.
	folders []string
	found   []string
}

func (n *namer) read(script string) {
	for _, text := range word().FindAllString(strings.NewReplacer(`"`, "", "'", "").Replace(noFile().ReplaceAllString(script, " ")), -1) {
		text = os.Expand(text, func(name string) string { return n.env[name] })
		if name, value, assigned := strings.Cut(text, "="); assigned {
			if n.env[name], text = value, value; name == "PYTHONPATH" {
				n.addModules(value)
			}
		}
		if rest, atHome := strings.CutPrefix(text, "~/"); atHome {
			text = filepath.Join(n.env["HOME"], rest)
		}
		for _, name := range slices.Compact(slices.Concat([]string{text}, filepath.SplitList(text), strings.Fields(text), strings.Fields(manifests[text]))) {
			n.resolve(name)
		}
	}
}

// addModules stands in for Python's imports, which no loader writes down.
func (n *namer) addModules(path string) {
	for _, folder := range filepath.SplitList(path) {
		for _, pattern := range []string{"*.py", "*/*.py"} {
			modules, _ := filepath.Glob(filepath.Join(disk.Abs(n.folders[0], folder), pattern)) // a folder's odd name matches nothing
			n.found = append(n.found, modules[:min(len(modules), 100)]...)
		}
	}
}

func (n *namer) resolve(name string) {
	if name == "" {
		return
	}
	if filepath.IsAbs(name) {
		n.add(filepath.Clean(name))
	} else if filepath.Base(name) == name {
		program, _ := n.env.LookPath(name) // most words are no programs
		n.add(program)
	}
	// What looks absolute may follow a $(dirname "$0").
	for _, folder := range n.folders {
		n.add(filepath.Join(folder, name))
	}
}

func (n *namer) add(path string) {
	const mostFiles, mostFolders, longestScript = 500, 20, 32 << 10
	info, err := os.Stat(path)
	if err != nil || len(n.found) >= mostFiles || slices.Contains(n.found, path) {
		return
	}
	n.found = append(n.found, path)
	folder := path
	isScript := info.Mode().IsRegular() && (string(disk.Head(path, 2)) == "#!" || slices.Contains([]string{".sh", ".py", "Makefile"}, cmp.Or(filepath.Ext(path), info.Name())))
	if isScript {
		folder = filepath.Dir(path)
	}
	// Each `cd ..` would lead one folder further up, and at last from the baseline to the head.
	if (isScript || info.IsDir()) && len(n.folders) < mostFolders && !disk.Within(folder, n.folders[0]) && !slices.Contains(n.folders, folder) {
		n.folders = append(n.folders, folder)
	}
	if isScript {
		n.read(string(disk.Head(path, longestScript)))
	}
}

// linked lists the libraries that some programs would load, where ldd can tell.
func linked(ctx context.Context, w workspace.Workspace, files []string) (libraries []string) {
	programs := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 || string(disk.Head(file, 4)) != "\x7fELF"
	})
	if len(programs) == 0 {
		return nil
	}
	var listed strings.Builder
	ldd := w.Command(append([]string{"ldd"}, slices.Compact(slices.Sorted(slices.Values(programs)))...)...)
	ldd.Stdout, ldd.Stderr = &listed, io.Discard
	_ = ldd.Run(ctx) // it fails on a static program, and still lists the others
	for line := range strings.Lines(listed.String()) {
		if _, library, found := strings.Cut(line, " => "); found {
			library, _, _ = strings.Cut(library, " (0x")
			libraries = append(libraries, library)
		}
	}
	return libraries
}

// Traced has glibc's loader write down, in a folder, what each process loads. Other systems ignore it.
func Traced(env proc.Env, folder string) proc.Env {
	if env["LD_DEBUG"] != "" {
		return env
	}
	return env.With("LD_DEBUG", "files", "LD_DEBUG_OUTPUT", filepath.Join(folder, "process"))
}

// Loaded lists the programs and libraries of a run that was Traced.
func Loaded(folder string, run proc.Command) (files []string) {
	logs, _ := os.ReadDir(folder) // a static program leaves none
	for _, log := range logs {
		for line := range strings.Lines(string(disk.Head(filepath.Join(folder, log.Name()), 1<<20))) {
			for _, label := range []string{"calling init: ", "initialize program: "} {
				_, file, found := strings.Cut(strings.TrimSpace(line), label)
				if filepath.Base(file) == file {
					file, _ = run.Env.LookPath(file) // it may have been on another PATH
				} else if found && !filepath.IsAbs(file) {
					file = filepath.Join(run.Dir, file)
				}
				if found && !slices.Contains(files, file) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}
