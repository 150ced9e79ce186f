package coverage

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// instrumentC gives each compiler its own kind of coverage. gcc's flags are
// clang's too, so they also suit a project that picks its compiler itself.
func instrumentC(ctx context.Context, w *workspace.Workspace) error {
	family := w.Cell.Toolchain.Family
	if family == "msvc" {
		return say.Error("MSVC has no instrumentation that specc can read; measure with clang, gcc, Rust or Go")
	}
	flags := []string{"--coverage", "-fprofile-update=prefer-atomic"}
	if strings.HasSuffix(family, "clang") || family == "" && identify(ctx, w.Env, defaultCompiler(w.Env)).clang {
		// The path is compiled in for tests that clear their environment. Beside
		// these flags clang would call a project's own --coverage unused, at the link.
		flags = []string{"-fprofile-instr-generate=" + rawProfile(w), "-fcoverage-mapping", "-fprofile-update=atomic", "-Qunused-arguments"}
	}
	w.Env["LLVM_PROFILE_FILE"] = rawProfile(w)
	w.Extras.CompilerFlags = append(w.Extras.CompilerFlags, flags...)
	return nil
}

// readC reads both kinds, since a project may instrument itself with either.
func readC(ctx context.Context, c *collection) error {
	if err := c.readGcov(ctx); err != nil {
		return err
	}
	compiler := defaultCompiler(c.env)
	var outputs []string
	for _, compile := range c.compiles {
		if compile.Language == wrapper.C && !compile.Aside {
			compiler, outputs = compile.Compiler, append(outputs, compile.Output)
		}
	}
	if len(rawProfiles(c.Workspace)) == 0 && !slices.Contains(c.Extras.CompilerFlags, "-fcoverage-mapping") {
		return nil
	}
	objects := mapped(append(outputs, filesIn(c.Build.Path(), mayBeProgram)...))
	if len(objects) == 0 {
		return nil
	}
	tools, err := c.clangTools(ctx, compiler)
	if err != nil {
		return err
	}
	return c.readLLVM(ctx, tools, objects)
}

func mayBeProgram(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode()&0o100 != 0 || slices.Contains([]string{".exe", ".dll"}, filepath.Ext(entry.Name()))
}

// defaultCompiler is the compiler of objects that the wrapper did not see.
func defaultCompiler(env proc.Env) string {
	if command := wrapper.Compiler(env, "CC"); command != nil {
		return command[0]
	}
	return "cc"
}

// identity is what a compiler or a reader says it is. It is empty for a missing program.
type identity struct {
	clang, apple bool
	major        string
}

var version = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:version:?|\)) (\d+)\.\d+`) })

func identify(ctx context.Context, env proc.Env, program string) identity {
	banner, _ := proc.Command{Args: []string{program, "--version"}, Env: env.With("LC_ALL", "C")}.Output(ctx)
	found := identity{clang: strings.Contains(banner, "clang version"), apple: strings.HasPrefix(banner, "Apple")}
	if match := version().FindStringSubmatch(banner); match != nil {
		found.major = match[1]
	}
	return found
}

// ofVersion returns the first program that has the major version, or "".
func (c *collection) ofVersion(ctx context.Context, major string, programs ...string) string {
	for _, program := range programs {
		if identify(ctx, c.env, program).major == major {
			return program
		}
	}
	return ""
}
