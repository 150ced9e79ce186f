package coverage

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
)

// instrumentC gives each compiler its own kind of coverage. gcc's flags are
// clang's too, so they also suit a project that picks its compiler itself.
func instrumentC(ctx context.Context, d *workspace.Draft) error {
	w := d.Workspace
	family := w.Family()
	if family.LikeCL() {
		return say.Error("MSVC and clang-cl have no instrumentation that specc can read; measure with clang, gcc, Rust or Go")
	}
	flags := []string{"--coverage", "-fprofile-update=prefer-atomic"}
	if family.IsClang() || family == "" && identify(ctx, d.Env, defaultCompiler(d.Env)).Family.IsClang() {
		// The path is compiled in for tests that clear their environment. Beside
		// these flags clang would call a project's own --coverage unused, at the link.
		flags = []string{"-fprofile-instr-generate=" + rawProfile(w), "-fcoverage-mapping", "-fprofile-update=atomic", "-Qunused-arguments"}
	}
	d.Env["LLVM_PROFILE_FILE"] = rawProfile(w)
	d.Added.CompilerFlags = flags
	return countOnLeaving(d)
}

// readC reads both kinds, since a project may instrument itself with either.
func readC(ctx context.Context, c *collection) error {
	if err := c.readGcov(ctx); err != nil {
		return err
	}
	compiler := defaultCompiler(c.env)
	var outputs []string
	for _, compile := range c.compiles {
		if compile.Language == facts.C && !compile.Aside {
			compiler, outputs = compile.Compiler, append(outputs, compile.Output)
		}
	}
	c.noteSpared()
	if len(rawProfiles(c.Workspace)) == 0 && !slices.Contains(c.Extras().CompilerFlags, "-fcoverage-mapping") {
		return nil
	}
	objects := mapped(append(outputs, filesIn(c.Build.Path(), mayBeProgram)...))
	if len(objects) == 0 && len(c.unmapped()) == 0 {
		return nil
	}
	tools, err := c.clangTools(ctx, compiler)
	if err != nil {
		return err
	}
	fromGcov := c.profile
	c.profile = lcov.Profile{}
	if err := c.readMapped(ctx, tools, objects); err != nil {
		return err
	}
	c.profile.Add(fromGcov)
	return c.noteSystemHeaders(ctx)
}

func mayBeProgram(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode()&0o100 != 0 || slices.Contains([]string{".exe", ".dll"}, filepath.Ext(entry.Name()))
}

// defaultCompiler is the compiler of objects that the wrapper did not see.
func defaultCompiler(env proc.Env) string {
	if command := identity.Command(env, "CC"); command != nil {
		return command[0]
	}
	return "cc"
}

// identify takes a compiler that is missing for an unknown one.
func identify(ctx context.Context, env proc.Env, compiler string) identity.Compiler {
	found, _, _ := identity.Ask(ctx, facts.C, proc.Command{Args: []string{compiler}, Env: env})
	return found
}

// readerVersion finds the major version in what gcov or llvm-cov says of itself.
var readerVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:version:?|\)) (\d+)[.-]`) })

// ofVersion returns the first reader that has the major version, or "".
func (c *collection) ofVersion(ctx context.Context, major string, readers ...string) string {
	for _, reader := range readers {
		banner, _ := c.tool(reader, "--version").Output(ctx) // one that is missing has no version
		if match := readerVersion().FindStringSubmatch(banner); match != nil && match[1] == major {
			return reader
		}
	}
	return ""
}
