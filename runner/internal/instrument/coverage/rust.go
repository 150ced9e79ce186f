package coverage

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

func instrumentRust(ctx context.Context, d *workspace.Draft) error {
	w := d.Workspace
	if facts.AnySanitizer(w.Cell.Sanitize.Has, facts.Interpreter.Is) {
		return say.Error("miri interprets the tests and counts nothing; turn coverage off for its cells")
	}
	d.Env["LLVM_PROFILE_FILE"] = rawProfile(w)
	d.Added.RustFlags, d.Added.Doctests = []string{"-Cinstrument-coverage"}, counters(w).Path()
	if w.Text(w.Cell.Coverage.MinBranch) != "" {
		command := w.Command("rustc")
		command.Env["RUSTUP_AUTO_INSTALL"] = "0"
		// A later step may install it.
		if rustc, _, _ := identity.Ask(ctx, facts.Rust, command); strings.Contains(rustc.Version, "nightly") {
			d.Added.RustFlags = append(d.Added.RustFlags, "-Zcoverage-options=branch")
		}
	}
	return nil
}

func readRust(ctx context.Context, c *collection) error {
	var last wrapper.Compile
	var products []string
	for _, crate := range c.compiles {
		if crate.Language == facts.Rust && !crate.Aside {
			last, products = crate, append(products, productsOf(crate)...)
			for _, remap := range crate.Remaps {
				if at := strings.LastIndex(remap, "="); at >= 0 {
					c.sources.remaps[[2]string{disk.Abs(crate.Dir, remap[:at]), remap[at+1:]}] = true
				}
			}
		}
	}
	objects, doctests := mapped(products), mapped(filesIn(counters(c.Workspace).Path(), withExtension("")))
	if len(objects)+len(doctests) == 0 {
		return nil
	}
	tools, err := c.rustTools(ctx, last)
	if err != nil {
		return err
	}
	if len(objects) > 0 {
		err = c.readLLVM(ctx, tools, objects)
	} else {
		err = c.mergeRaw(ctx, tools)
	}
	if err != nil || len(doctests) == 0 {
		return err
	}
	return c.readDoctests(ctx, tools, doctests)
}

// productsOf lists the names that a crate's program or shared library can have.
func productsOf(crate wrapper.Compile) []string {
	plain := filepath.Join(crate.Dir, strings.TrimSuffix(filepath.Base(crate.Sources[0]), ".rs"))
	dir, name := filepath.Split(strings.TrimSuffix(cmp.Or(crate.Output, plain), ".d"))
	return []string{dir + name, dir + name + ".exe", dir + name + ".dll", dir + "lib" + name + ".so", dir + "lib" + name + ".dylib"}
}

// removeRustPrograms makes cargo link again those that this run needs. It
// would keep those of earlier settings, whose lines are no longer the files'.
func removeRustPrograms(w workspace.Workspace) error {
	crates, err := wrapper.Compiles(w)
	for _, crate := range crates {
		if crate.Language != facts.Rust || crate.Aside || !disk.Within(w.Build.Path(), crate.Output) {
			continue
		}
		for _, program := range mapped(productsOf(crate)) {
			err = errors.Join(err, w.Build.Remove(program))
		}
	}
	return err
}

// rustTools takes rustup's llvm-tools, or else the system's of the same LLVM.
func (c *collection) rustTools(ctx context.Context, crate wrapper.Compile) (llvmTools, error) {
	rustc := func(args ...string) (string, error) {
		command := c.tool(append([]string{crate.Compiler}, args...)...)
		command.Dir = crate.Dir
		if crate.Toolchain != "" {
			command.Env["RUSTUP_TOOLCHAIN"] = crate.Toolchain
		}
		return command.Output(ctx)
	}
	about, aboutErr := rustc("-vV")
	libraries, err := rustc("--print", "target-libdir")
	if err := cmp.Or(aboutErr, err); err != nil {
		return llvmTools{}, err
	}
	_, llvm, _ := strings.Cut(about, "LLVM version: ")
	major := identity.Major(llvm)
	tools, err := c.llvmOfVersion(ctx, major, filepath.Join(libraries, "..", "bin", "llvm-cov"))
	if err != nil {
		return tools, say.Errorf("this Rust needs LLVM %s's tools, which `rustup component add llvm-tools` provides: %w", major, err)
	}
	return tools, nil
}
