package coverage

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
)

// rawProfile is where a program writes. With %4m all runs of one program
// merge into four files, under a lock, however many tests there are.
func rawProfile(w workspace.Workspace) string { return counters(w).Path("%4m.profraw") }

func rawProfiles(w workspace.Workspace) []string {
	return filesIn(counters(w).Path(), withExtension(".profraw"))
}

// llvmTools are the readers of one version of LLVM. The raw format changes between versions.
type llvmTools struct{ cov, profdata string }

// beside finds llvm-profdata by the name of its llvm-cov.
func beside(cov string) llvmTools {
	dir, name := filepath.Split(cov)
	return llvmTools{cov, dir + strings.Replace(name, "llvm-cov", "llvm-profdata", 1)}
}

func (c *collection) clangTools(ctx context.Context, compiler string) (llvmTools, error) {
	clang := identify(ctx, c.env, compiler)
	own, _ := c.tool(compiler, "-print-prog-name=llvm-cov").Output(ctx) // the bare name, if it has none
	if clang.Family == facts.AppleClang {
		return beside(own), nil
	}
	return c.llvmOfVersion(ctx, identity.Major(clang.Version), own)
}

func (c *collection) llvmOfVersion(ctx context.Context, major, own string) (llvmTools, error) {
	if cov := c.ofVersion(ctx, major, own, "llvm-cov-"+major, "llvm-cov"); cov != "" {
		return beside(cov), nil
	}
	tools := beside("llvm-cov-" + major)
	return tools, host.Ensure(ctx, c.Workspace, tools.cov, tools.profdata)
}

// readLLVM reads the counts of all code that the objects map.
func (c *collection) readLLVM(ctx context.Context, tools llvmTools, objects []string) error {
	if err := c.mergeRaw(ctx, tools); err != nil {
		return err
	}
	arguments := c.exportArguments(objects)
	var profile lcov.Profile
	_, err := c.runLLVM(ctx, []string{tools.cov, "export", "-format=lcov"}, arguments, func(output io.Reader) (err error) {
		profile, err = lcov.Read(output)
		return err
	})
	if err == nil && profile.Summary().Branches.Total > 0 {
		_, err = c.runLLVM(ctx, []string{tools.cov, "export", "-skip-functions", "-skip-expansions"}, arguments, func(output io.Reader) error {
			return replaceBranches(profile, output)
		})
	}
	c.add(profile, c.Build.Path())
	return err
}

func (c *collection) merged() string { return c.Scratch.Path("coverage.profdata") }

func (c *collection) exportArguments(objects []string) []string {
	arguments := []string{"-instr-profile=" + c.merged(), objects[0]}
	for _, object := range objects[1:] {
		arguments = append(arguments, "-object="+object)
	}
	return arguments
}

// mergeRaw also takes an empty profile, so that with no other, all code counts as not run.
func (c *collection) mergeRaw(ctx context.Context, tools llvmTools) error {
	raw, empty := rawProfiles(c.Workspace), c.Scratch.Path("empty.proftext")
	c.ran = c.ran || len(raw) > 0
	if err := c.Scratch.WriteFile(empty, nil); err != nil {
		return err
	}
	// A test that was killed as it wrote must not cost the others their counts.
	command := []string{tools.profdata, "merge", "-sparse", "-failure-mode=all", "-o", c.merged(), empty}
	complaints, err := c.runLLVM(ctx, command, raw, func(io.Reader) error { return nil })
	if err == nil && complaints != "" {
		c.Note("coverage lacks a program's counts: %s", complaints[strings.LastIndex(complaints, "\n")+1:])
	}
	return err
}

// replaceBranches takes the branches from llvm-cov's JSON. Its LCOV lists a
// branch anew for each copy of a function, with no column to merge them by.
func replaceBranches(profile lcov.Profile, output io.Reader) error {
	var export struct {
		Data [1]struct {
			Files []struct {
				Filename string
				Branches llvmBranches
			}
		}
	}
	if err := json.NewDecoder(output).Decode(&export); err != nil {
		return say.Errorf("llvm-cov's output: %w", err)
	}
	for _, source := range export.Data[0].Files {
		file := profile.File(source.Filename)
		clear(file.Branches)
		source.Branches.addTo(file)
	}
	return nil
}

// llvmBranches each have a first line and column, a last line and column, and the counts for true and false.
type llvmBranches [][6]float64

func (all llvmBranches) addTo(file *lcov.File) {
	for _, branch := range all {
		for way, count := range branch[4:] {
			file.Branches[lcov.Branch{Line: int(branch[0]), Block: int(branch[1]), Index: way}] += hits(count)
		}
	}
}

// runLLVM passes many in a file, since they may be too long for a command line.
func (c *collection) runLLVM(ctx context.Context, command, many []string, parse func(io.Reader) error) (complaints string, err error) {
	var list strings.Builder
	for _, argument := range many {
		fmt.Fprintf(&list, "\"%s\"\n", strings.ReplaceAll(filepath.ToSlash(argument), `"`, `\"`))
	}
	path := c.Scratch.Path("coverage-arguments")
	if err := c.Scratch.WriteFile(path, []byte(list.String())); err != nil {
		return "", err
	}
	tool, stderr := c.tool(append(command, "@"+path)...), proc.NewTail(500)
	tool.Stderr = stderr
	if err := stream(ctx, tool, parse); err != nil {
		return "", say.Errorf("%w: %s", err, stderr)
	}
	return strings.TrimSpace(stderr.String()), nil
}

// Magic numbers of ELF, Mach-O and PE. Bitcode and COFF objects, which
// llvm-cov refuses, are read from the programs that they are linked into.
var readableFormats = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ"}

// mapped keeps the files that hold a coverage mapping, each once. llvm-cov fails on that of a debug file.
func mapped(paths []string) []string {
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		magic := string(disk.Head(path, 4))
		return !slices.ContainsFunc(readableFormats, func(format string) bool { return strings.HasPrefix(magic, format) }) || !namesMapping(path) || disk.IsDebugFile(path)
	})
}

// namesMapping looks for the section's name, which spares three parsers of object files.
func namesMapping(path string) bool {
	const chunk, overlap = 1 << 16, 16
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for reader := bufio.NewReaderSize(file, chunk); ; {
		window, err := reader.Peek(chunk)
		if bytes.Contains(window, []byte("__llvm_covmap")) || bytes.Contains(window, []byte(".lcovmap")) {
			return true
		}
		if err != nil {
			return false
		}
		_, _ = reader.Discard(chunk - overlap) // it was just peeked at
	}
}
