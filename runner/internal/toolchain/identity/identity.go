// Package identity knows which compiler is which: what its name means, what it
// says that it is, and whether that is what a toolchain promises.
package identity

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// The compilers of Rust and Go are each a family of one.
const (
	Rustc facts.Family = "rustc"
	Go    facts.Family = "go"
)

// Compiler is what a compiler says that it is. It is zero for an unknown one.
type Compiler struct {
	Family  facts.Family
	Version string
}

func (c Compiler) String() string {
	return strings.TrimSpace(cmp.Or(string(c.Family), "an unknown compiler") + " " + c.Version)
}

type banner struct {
	family  facts.Family
	pattern *regexp.Regexp
}

var banners = sync.OnceValue(func() []banner {
	const version = `(\d+(?:\.\d+)*)`
	return []banner{
		{facts.AppleClang, regexp.MustCompile(`Apple (?:clang|LLVM) version ` + version)},
		{facts.Clang, regexp.MustCompile(`clang version ` + version)},
		{facts.GCC, regexp.MustCompile(`(?:gcc version|GCC: \(.*\)) ` + version)},
		{facts.MSVC, regexp.MustCompile(`Microsoft \(R\) .*Optimizing Compiler(?: Version ` + version + `)?`)},
		{Rustc, regexp.MustCompile(`rustc (?:version )?(\d[\w.-]*)`)},
		{Go, regexp.MustCompile(`go version (?:devel )?go(\S+)`)},
	}
})

// Parse recognises a compiler by what it prints, or by what it writes into objects.
func Parse(text string) Compiler {
	for _, banner := range banners() {
		if match := banner.pattern.FindStringSubmatch(text); match != nil {
			return Compiler{banner.family, match[1]}
		}
	}
	return Compiler{}
}

// Ask has the compiler that a command starts say what it is. answer is all that it printed.
func Ask(ctx context.Context, language facts.Language, compiler proc.Command) (found Compiler, answer string, err error) {
	question := map[facts.Language]string{facts.C: "-v", facts.Rust: "-V", facts.Go: "version"}[language]
	output := proc.NewTail(16 << 10)
	compiler.Args, compiler.Env = slices.Concat(compiler.Args, []string{question}), compiler.Env.With("LC_ALL", "C")
	compiler.Stdout, compiler.Stderr = output, output
	err = compiler.Run(ctx)
	answer = strings.TrimSpace(output.String())
	// cl.exe refuses the question, but prints its banner first.
	if found = Parse(answer); found.Family != "" {
		err = nil
	}
	return found, answer, err
}

// Promised describes the compiler that a toolchain promises for a language,
// and reports whether a given one is it.
func Promised(toolchain plan.Toolchain, language facts.Language, got Compiler) (want string, ok bool) {
	switch language {
	case facts.Rust:
		return "Rust " + toolchain.Rust, IsRustChannel(got.Version, toolchain.Rust)
	case facts.Go:
		return "Go " + toolchain.Go, !Numbered(toolchain.Go) || HasVersion(got.Version, toolchain.Go)
	}
	named := Compiler{facts.Family(toolchain.Family), toolchain.Version}
	// On a Mac, clang is Apple's. clang-cl calls itself clang.
	family := named.Family == "" || named.Family == got.Family || named == Compiler{Family: facts.Clang} && got.Family.IsClang() ||
		named.Family == facts.ClangCL && got.Family == facts.Clang
	return named.String(), family && HasVersion(got.Version, named.Version)
}
