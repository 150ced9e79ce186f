package wrapper

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/shortcut"
)

// leaveShortcut writes down what became of a compile, if all that it took was more arguments.
func (r request) leaveShortcut(ours instrumentation) {
	call, ordinary := shortcut.Parse(filepath.Base(r.program), r.dir, r.given)
	if !ordinary || !ours.appended || r.Skip != nil || r.shims == "" || runtime.GOOS == "windows" || !slices.Equal(r.line.sources, []string{call.Source}) {
		return
	}
	program := r.cached()
	entry, err := json.Marshal(Compile{
		Run: r.Run, Language: facts.C, Compiler: r.self.Command[0], Dir: r.dir, Dropped: ours.dropped,
		Sanitizers: Sanitizers(ours.args),
	})
	if err != nil {
		return
	}
	s := shortcut.Shortcut{
		Program: program[:len(program)-len(r.self.Command)+1], Before: slices.Concat(r.self.Command[1:], ours.args[:ours.before]),
		After: ours.args[ours.before+len(r.given):], Journal: r.Journal, Entry: string(entry),
	}
	for _, name := range append(slices.Collect(maps.Keys(r.Replaced)), "PATH") {
		s.Given, s.Unwrapped = append(s.Given, variable(r.wrappedEnv, name)), append(s.Unwrapped, variable(r.env, name))
	}
	_ = owned.At(r.shims).Sub(shortcut.Folder).WriteFile(call.Kind, s.Bytes()) // without it, the next compile goes the long way too
}

func variable(env proc.Env, name string) string {
	return shortcut.Variable(name, func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	})
}
