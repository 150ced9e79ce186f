package wrapper

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
)

// This program takes about as long to start as a small file takes to compile. But most
// compiles differ from an earlier one only in their files. So on Linux the shims of C
// compilers lead to a small C program, which repeats what this one has done before.
//
//go:embed assets/shim.c.in
var fastShimSource string

const (
	// shortcutFolder lies among the shims, and has a file for each kind of compile.
	shortcutFolder = "shortcuts"
	// shortcutWanted is set by the fast shim to a compile's kind and its source.
	shortcutWanted = "SPECC_SHORTCUT"
	selfTest       = "--specc-self-test"
)

// The sorts of word in a shortcut. Its command is the program, the words before,
// the project's arguments, and the words after. It holds while the given variables are as they were.
const (
	wordProgram   = 'p'
	wordBefore    = 'b'
	wordAfter     = 'a'
	wordGiven     = 'g'
	wordUnwrapped = 'u'
	wordEntry     = 'e'
)

// fastShim returns the program for the shims of C compilers. That is self, where the machine cannot build a faster one.
func (in installer) fastShim(ctx context.Context, self string) string {
	cc := slices.IndexFunc([]string{"gcc", "clang"}, in.w.Env.Has)
	if runtime.GOOS != "linux" || cc < 0 || !in.w.Uses(facts.C) {
		return self
	}
	source := Define("SPECC", self) + Define("SHORTCUTS", in.folder.Path(shortcutFolder)) + Define("JOURNAL", in.Journal) +
		Define("WANTED", shortcutWanted) + Define("SELF_TEST", selfTest) +
		fmt.Sprintf("enum { PROGRAM = %d, BEFORE = %d, AFTER = %d, GIVEN = %d, UNWRAPPED = %d, ENTRY = %d };\n",
			wordProgram, wordBefore, wordAfter, wordGiven, wordUnwrapped, wordEntry) + fastShimSource
	folder := in.w.Keep.Sub("shim")
	program := folder.Path(fmt.Sprintf("%.8x", sha256.Sum256([]byte(source))))
	runs := func(args ...string) bool {
		return proc.Command{Args: args, Dir: in.w.Root, Env: in.w.Env}.Run(ctx) == nil
	}
	// One from an earlier run may have been built in another image.
	if runs(program, selfTest) || folder.Empty() == nil && folder.WriteFile("shim.c", []byte(source)) == nil &&
		runs([]string{"gcc", "clang"}[cc], "-w", folder.Path("shim.c"), "-o", program) && runs(program, selfTest) {
		return program
	}
	return self
}

// leaveShortcut writes down what became of a compile, if all that it took was more arguments.
func (r request) leaveShortcut(ours instrumentation) {
	kind, source, _ := strings.Cut(r.wrappedEnv[shortcutWanted], " ")
	if !ours.appended || r.Skip != nil || !slices.Equal(r.line.sources, []string{source}) {
		return
	}
	entry, err := json.Marshal(Compile{
		Run: r.Run, Language: facts.C, Compiler: r.self.Command[0], Dir: r.dir, Dropped: ours.dropped, Sanitizers: Sanitizers(ours.args),
	})
	if err != nil {
		return
	}
	var shortcut []byte
	add := func(sort rune, words ...string) {
		for _, word := range words {
			shortcut = fmt.Appendf(shortcut, "%c%s\x00", sort, word)
		}
	}
	command := r.cached()
	add(wordProgram, command[:len(command)-len(r.self.Command)+1]...)
	add(wordBefore, slices.Concat(r.self.Command[1:], ours.args[:ours.before])...)
	add(wordAfter, ours.args[ours.before+len(r.given):]...)
	add(wordEntry, string(entry))
	for _, name := range append(slices.Collect(maps.Keys(r.Replaced)), "PATH") {
		add(wordGiven, variable(r.wrappedEnv, name))
		add(wordUnwrapped, variable(r.env, name))
	}
	_ = owned.At(r.shims).Sub(shortcutFolder).WriteFile(kind, shortcut) // without it, the next compile comes here too
}

// variable is NAME=VALUE, or the name alone of one that is not set.
func variable(env proc.Env, name string) string {
	if value, set := env[name]; set {
		return name + "=" + value
	}
	return name
}
