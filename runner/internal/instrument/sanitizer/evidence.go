package sanitizer

import (
	"context"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// unit is one piece of evidence: a compiled file, a crate, a link or a go command.
type unit struct {
	name       string // as the user knows it
	language   facts.Language
	compilers  []identity.Compiler // one of them built it
	sanitizers []string
	// own is false for what the build fetched or generated.
	own bool
	// logged is false for what went past the wrapper.
	logged bool
	// link marks a program, which is all the evidence that LSan leaves.
	link  bool
	tests bool
	// spared is why it goes without the sanitizers, if that is no fault.
	spared wrapper.Spared
	// path is that of a logged unit's compiler.
	path string
	// arch is the GOARCH of an object for Windows.
	arch string
}

// evidence is what is known of a cell's build.
type evidence struct {
	units    []unit
	compiles []wrapper.Compile
	// aside lists the user's files that were built for another machine.
	aside []string
	// prebuilt lists objects that were linked in, but not built from the project's sources.
	prebuilt []string
}

func gather(ctx context.Context, w workspace.Workspace) (*evidence, error) {
	compiles, err := wrapper.Compiles(w)
	if err != nil {
		return nil, err
	}
	e := &evidence{compiles: compiles}
	known := map[[2]string]identity.Compiler{}
	for _, compile := range compiles {
		key := [2]string{compile.Compiler, compile.Toolchain}
		if _, seen := known[key]; !seen {
			// A compiler that has gone since is an unknown one.
			known[key], _ = identify(ctx, w, compile.Language, compile.Compiler, compile.Toolchain)
		}
		e.addCompile(w, compile, known[key])
	}
	if w.Uses(facts.C) && w.System().Language != facts.Rust {
		e.addUnlogged(w, compiles)
	}
	return e, ctx.Err()
}

func (e *evidence) addCompile(w workspace.Workspace, compile wrapper.Compile, compiler identity.Compiler) {
	base := unit{language: compile.Language, compilers: []identity.Compiler{compiler}, sanitizers: compile.Sanitizers, logged: true, spared: compile.Spared, path: compile.Compiler}
	if compile.Language == facts.Go {
		base.name, base.own, base.tests = "`"+compile.Command+"`", true, compile.Tests
		e.units = append(e.units, base)
	}
	for _, source := range compile.Sources {
		u := base
		if u.name, u.own = w.SourcePath(source); !u.own {
			u.name = shortPath(w, source)
		}
		if !compile.Aside {
			e.units = append(e.units, u)
		} else if u.own && compile.Language == facts.C {
			e.aside = append(e.aside, u.name)
		}
	}
	if compile.IsProgram() {
		base.name, base.link, base.own = shortPath(w, compile.Output), true, true
		e.units = append(e.units, base)
	}
}
