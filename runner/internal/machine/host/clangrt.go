package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/identity"
)

// needsClangRuntime reports whether the cell links with compiler-rt, which
// Linux distributions package apart from clang.
func (m *machine) needsClangRuntime() bool {
	cell := m.Cell
	instrumented := facts.AnySanitizer(cell.Sanitize.Has, facts.Sanitizer.Compiled)
	return m.os == "linux" && m.Family() == facts.Clang && m.System().Language != facts.Rust && instrumented
}

// clangRuntime returns the folders of clang's sanitizer libraries: lib/linux,
// or since LLVM 15 often lib/TRIPLE, under its resource folder.
func (m *machine) clangRuntime(ctx context.Context) ([]string, error) {
	return remembered(m, "clang-runtime", func() ([]string, error) {
		resources, err := m.output(ctx, m.programOf(m.compilers(ctx)["CC"]), "-print-resource-dir")
		if err != nil {
			return nil, err
		}
		processor := processors[m.arch]
		libraries, _ := filepath.Glob(filepath.Join(resources, "lib", "*", "libclang_rt.*san*")) // a bad pattern matches nothing
		var folders []string
		for _, library := range libraries {
			if name := filepath.Base(filepath.Dir(library)); name == "linux" || strings.HasPrefix(name, processor) {
				folders = append(folders, filepath.Dir(library))
			}
		}
		if len(folders) == 0 {
			return nil, &MissingError{Tools: []string{"clang's sanitizer runtime (in " + resources + ")"}}
		}
		return slices.Compact(folders), nil
	})
}

func (m *machine) checkClangRuntime(ctx context.Context) error {
	if !m.needsClangRuntime() {
		return nil
	}
	_, err := m.clangRuntime(ctx)
	missing, ok := errors.AsType[*MissingError](err)
	pm, installed := m.manager()
	if !ok || !installed || m.Cell.Toolchain.Root != "" {
		return err
	}
	packages := []string{"compiler-rt"}
	if pm.name == "apt" {
		version, _ := m.output(ctx, m.programOf(m.compilers(ctx)["CC"]), "-dumpversion") // it has just answered
		packages = []string{"libclang-rt-" + identity.Major(version) + "-dev"}
	}
	if !m.MayChangeMachine {
		missing.Remedy = m.installCommand(pm, packages)
		return missing
	}
	if err := m.install(ctx, pm, packages); err != nil {
		return errors.Join(missing, err)
	}
	return m.environ(ctx)
}

// searchSanitizers lets programs and linkers find the runtimes of LLVM for Windows, which are off every path.
// They go in front of Visual Studio's, which have the same names and do not fit.
func (m *machine) searchSanitizers(ctx context.Context) {
	if family := m.Family(); m.os != "windows" || family != facts.Clang && family != facts.ClangCL || len(m.Cell.Sanitize.Tools) == 0 {
		return
	}
	resources, _ := remembered(m, "clang-resources", func() (string, error) {
		return m.output(ctx, m.programOf(m.Env["CC"]), "-print-resource-dir") // the probe reports a compiler that does not run
	})
	if folder := filepath.Join(resources, "lib", "windows"); resources != "" && disk.Exists(folder) {
		m.Env.Prepend("PATH", folder)
		if m.variable("LIB") != "" {
			m.Env.Prepend(m.spelling("LIB"), folder)
		}
	}
}
