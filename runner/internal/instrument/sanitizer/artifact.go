package sanitizer

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// artifact is what the strings in an object, a library or a program say of
// how it was built. They read alike in ELF, Mach-O, COFF and LLVM bitcode.
type artifact struct {
	path      string
	linked    bool
	compilers []identity.Compiler
	sources   []string // base names
	signs     map[string]bool
}

// signs are parts of symbols' names, by what they show.
var signs = map[string][]string{
	"asan":  {"__asan_init", "__asan_version_mismatch", "__asan_report_"},
	"tsan":  {"__tsan_init", "__tsan_func_entry"},
	"msan":  {"__msan_init", "__msan_warning"},
	"ubsan": {"__ubsan_handle_"},
	"lsan":  {"__lsan_init", "__asan_init", "liblsan.so"},
	// clang links its runtime in, so that its symbols are there with or without checks.
	"runtime":    {"__sanitizer_set_death_callback"},
	"asan-code":  {"asan.module_ctor"},
	"tsan-code":  {"tsan.module_ctor"},
	"msan-code":  {"msan.module_ctor"},
	"ubsan-code": {"-fsanitize=undefined"},
}

var binaryMagics = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "BC\xc0\xde", "MZ", "\x64\x86", "\x64\xaa", "\x4c\x01", "\x00\x00\xff\xff"}

func isObject(path string) bool {
	return filepath.Ext(path) == ".o" || filepath.Ext(path) == ".obj"
}

func isLibrary(path string) bool {
	return slices.Contains([]string{".so", ".dylib", ".dll"}, filepath.Ext(path)) || strings.Contains(filepath.Base(path), ".so.")
}

// examine reads a file. It returns nil for one that holds no machine code.
func examine(path string) *artifact {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	head, _ := reader.Peek(4)
	if !slices.ContainsFunc(binaryMagics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
		return nil
	}
	found := &artifact{path: path, linked: !isObject(path), signs: map[string]bool{}}
	found.read(reader)
	return found
}

func (a *artifact) read(reader *bufio.Reader) {
	for {
		text, err := reader.ReadSlice(0)
		if text = bytes.TrimSuffix(text, []byte{0}); len(text) > 2 {
			a.consider(text)
		}
		if err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // bufio returns it bare
			return
		}
	}
}

func (a *artifact) consider(text []byte) {
	const mostNames = 10_000
	if bytes.Contains(text, []byte("san")) {
		for meaning, parts := range signs {
			for _, part := range parts {
				a.signs[meaning] = a.signs[meaning] || bytes.Contains(text, []byte(part))
			}
		}
	}
	if bytes.Contains(text, []byte("GCC: (")) || bytes.Contains(text, []byte(" version ")) || bytes.Contains(text, []byte("Optimizing Compiler")) {
		if compiler := identity.Parse(string(text)); compiler.Family != "" && !slices.Contains(a.compilers, compiler) {
			a.compilers = append(a.compilers, compiler)
		}
	}
	if dot := bytes.LastIndexByte(text, '.'); dot > 0 && len(text)-dot <= 5 && len(a.sources) < mostNames && wrapper.IsSource(string(text[dot:])) {
		a.sources = append(a.sources, string(text[bytes.LastIndexAny(text, `/\`)+1:]))
	}
}

// builtBy lists the compilers that may have built the project's part. Every
// program on Linux also has start files from gcc.
func (a *artifact) builtBy() []identity.Compiler {
	others := slices.DeleteFunc(slices.Clone(a.compilers), func(compiler identity.Compiler) bool { return compiler.Family == facts.GCC })
	if len(others) > 0 {
		return others
	}
	return a.compilers
}

// isC is false for assembly, embedded data, Rust and Go.
func (a *artifact) isC() bool {
	foreign := slices.ContainsFunc(a.compilers, func(compiler identity.Compiler) bool {
		return compiler.Family == identity.Rustc || compiler.Family == identity.Go
	})
	return !foreign && (len(a.compilers) > 0 || len(a.sources) > 0 && !a.linked)
}

func (a *artifact) shows(tool string) bool {
	if a.linked && a.signs["runtime"] && tool != "lsan" {
		// UBSan leaves no trace of its own there, so its runtime has to do.
		return a.signs[tool+"-code"] || tool == "ubsan" && a.signs[tool]
	}
	return a.signs[tool] || a.signs[tool+"-code"]
}
