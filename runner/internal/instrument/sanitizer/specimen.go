package sanitizer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// specimen is a throw-away program with planted bugs, which is made as one of the project's is.
type specimen struct {
	name string
	// recipes compile the bugs, once each.
	recipes []recipe
	// link is that of the program. Without one, the first recipe's flags make the link.
	link wrapper.Compile
	// whole says that the program's own code is linked in. It is left out where
	// that would mean compiling it again, unless it replaces a runtime's functions.
	whole    bool
	replaced []string
	// without is an option that the link goes without, to see whether it hides a bug.
	without []string
	// python makes it a library, which the starts' programs load.
	python bool
	starts []start

	program string // once it is built
}

func (s *specimen) machine() string {
	if s.link.Links {
		return machineOf(s.link)
	}
	return s.recipes[0].machine
}

func (s *specimen) addStart(started start) {
	at := slices.IndexFunc(s.starts, func(other start) bool { return other.kind() == started.kind() })
	if at < 0 {
		s.starts = append(s.starts, started)
	} else if started.program == s.link.Output {
		s.starts[at] = started // it leads to this program's libraries
	}
}

func (s *specimen) build(ctx context.Context, w workspace.Workspace, parent owned.Folder) error {
	folder, err := parent.Unique("specimen-")
	if err != nil {
		return err
	}
	source, err := probeSources.ReadFile("assets/probe.c.in")
	if err = errors.Join(err, folder.WriteFile("planted.c", source)); err != nil {
		return err
	}
	objects, errs := make([]string, len(s.recipes)), make([]error, len(s.recipes))
	var group sync.WaitGroup
	for i, r := range s.recipes {
		objects[i] = folder.Path(fmt.Sprint("planted-", i, ".o"))
		command := slices.Concat([]string{r.compiler}, wrapper.Words(r.flags), s.defines(w),
			[]string{fmt.Sprint("-DRECIPE=", i), "-w", "-fPIC", "-c", "-x", "c", folder.Path("planted.c"), "-o", objects[i]})
		group.Go(func() { errs[i] = runTool(ctx, w, r.dir, command) })
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.program = folder.Path("planted")
	dir, command := s.linkCommand(objects)
	for _, tool := range activeRuntimes(w.Cell) {
		command = append(command, tool.ProbeFlags...)
	}
	return runTool(ctx, w, dir, append(command, "-w", "-o", s.program))
}

func (s *specimen) defines(w workspace.Workspace) (flags []string) {
	for _, tool := range activeRuntimes(w.Cell) {
		flags = append(flags, "-DPROBE_"+tool.Name)
	}
	// A mock expects to be called by its test alone.
	for _, name := range s.link.Wrapped() {
		if name != "main" {
			flags = append(flags, "-D"+name+"=__real_"+name)
		}
	}
	return flags
}

func (s *specimen) linkCommand(objects []string) (dir string, command []string) {
	if !s.link.Links {
		r := s.recipes[0]
		command = slices.Concat([]string{r.compiler}, objects, wrapper.Words(r.flags))
		if s.python {
			command = append(command, "-shared")
		}
		return r.dir, command
	}
	arguments := slices.DeleteFunc(s.link.Arguments(), func(a wrapper.Argument) bool {
		file := a.File
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.link.Dir, file)
		}
		isCode := a.Source || a.File != "" && slices.Contains(s.link.Inputs, filepath.Clean(file)) && !isLibrary(file)
		return isCode && !s.whole || slices.Equal(a.Words, s.without)
	})
	command = slices.Concat([]string{s.link.Compiler}, objects, wrapper.Words(arguments))
	// The copy lies in another folder than the program, and must find the same libraries.
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(s.link.Output), "${ORIGIN}", filepath.Dir(s.link.Output))
	for i, word := range command {
		command[i] = origin.Replace(word)
	}
	if !s.whole {
		command = append(command, "-Wl,--unresolved-symbols=ignore-all")
	}
	return s.link.Dir, command
}

func runTool(ctx context.Context, w workspace.Workspace, dir string, args []string) error {
	command := inProject(w, args...)
	if disk.Exists(dir) {
		command.Dir = dir
	}
	if output, err := combinedOutput(ctx, command); err != nil {
		return withOutput(err, output)
	}
	return nil
}

// bug is one of those in assets/probe.c.in.
type bug struct {
	tool facts.Sanitizer
	// plant is empty for the one that the machine's probe has too.
	plant string
}

func (b bug) String() string { return strings.TrimSuffix(b.tool.Name+"/"+b.plant, "/") }

func (b bug) description() string {
	switch {
	case b.plant != "":
		return b.tool.Plants[b.plant]
	case b.isLeak():
		return "leak"
	}
	return "bug"
}

func (b bug) isLeak() bool { return b.tool.Evidence.LinkOnly }
