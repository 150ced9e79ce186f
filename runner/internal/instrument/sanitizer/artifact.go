package sanitizer

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// artifact is what the strings in an object, a library or a program say of
// how it was built. They read alike in ELF, Mach-O, COFF and LLVM bitcode.
type artifact struct {
	path   string
	linked bool
	arch   string
	// native holds for Linux's code for this machine's processor.
	native    bool
	compilers []identity.Compiler
	sources   []string // base names
	signs     map[string]bool
}

// sharedRuntime is in a program that has one of clang's reporting runtimes. clang
// links those in, so that their symbols are there with or without checks.
const sharedRuntime = "__sanitizer_set_death_callback"

// signs holds the texts that tell of a sanitizer, under a piece that they
// share. Most of a program's strings are then searched once, not once for each.
var signs = sync.OnceValue(func() []signGroup {
	groups := []signGroup{{piece: []byte("san"), texts: []string{sharedRuntime}}}
	for _, sanitizer := range facts.Sanitizers() {
		for _, text := range slices.Concat(sanitizer.Evidence.Symbols, sanitizer.Evidence.Code) {
			at := slices.IndexFunc(groups, func(group signGroup) bool { return strings.Contains(text, string(group.piece)) })
			if at < 0 {
				at, groups = len(groups), append(groups, signGroup{piece: []byte(text)})
			}
			groups[at].texts = append(groups[at].texts, text)
		}
	}
	return groups
})

type signGroup struct {
	piece []byte
	texts []string
}

var binaryMagics = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "BC\xc0\xde", "MZ", "\x64\x86", "\x64\xaa", "\x4c\x01", "\x00\x00\xff\xff"}

// coffArch reads the machine of an object for Windows, which stands further on in one made with /bigobj.
func coffArch(head []byte) string {
	if rest, big := bytes.CutPrefix(head, []byte("\x00\x00\xff\xff")); big && len(rest) > 2 {
		head = rest[2:]
	}
	return map[string]string{"\x64\x86": "amd64", "\x64\xaa": "arm64", "\x4c\x01": "386"}[string(head[:min(len(head), 2)])]
}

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
	head, _ := reader.Peek(20)
	if !slices.ContainsFunc(binaryMagics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
		return nil
	}
	found := &artifact{path: path, linked: !isObject(path), arch: coffArch(head), signs: map[string]bool{}}
	machine := map[string]string{"amd64": "\x3e\x00", "arm64": "\xb7\x00"}[runtime.GOARCH]
	found.native = len(head) == 20 && head[0] == 0x7f && string(head[18:]) == machine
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
	for _, group := range signs() {
		if bytes.Contains(text, group.piece) {
			for _, sign := range group.texts {
				a.signs[sign] = a.signs[sign] || bytes.Contains(text, []byte(sign))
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

func (a *artifact) shows(evidence facts.Evidence) bool {
	has := func(sign string) bool { return a.signs[sign] }
	// One that may leave no trace of its own in a program is taken at its runtime's word.
	symbolsCount := !a.linked || !has(sharedRuntime) || evidence.LinkOnly || evidence.Sparse
	return slices.ContainsFunc(evidence.Code, has) || symbolsCount && slices.ContainsFunc(evidence.Symbols, has)
}
