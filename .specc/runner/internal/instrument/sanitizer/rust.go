package sanitizer

import (
	"context"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// needsInstrumentedStd finds the cell's sanitizer that mistakes what an
// uninstrumented standard library does for a bug.
func needsInstrumentedStd(cell *plan.Cell) (facts.Sanitizer, bool) {
	for _, name := range toolNames(cell) {
		if tool := facts.SanitizerNamed(name); tool.RebuildsStd() {
			return tool, true
		}
	}
	return facts.Sanitizer{}, false
}

// allowPlainStd lets an instrumented crate link the standard library as it is shipped.
const allowPlainStd = "-Cunsafe-allow-abi-mismatch=sanitizer"

func configureRustStd(d *workspace.Draft, st *state, tool facts.Sanitizer) {
	if !st.Probed { // until then, a step may still install it
		command := inProject(d.Workspace, "rustc", "--print", "sysroot")
		sysroot, err := command.Output(context.Background())
		st.BuildStd = err == nil && disk.Exists(sysroot, "lib", "rustlib", "src", "rust", "library")
	}
	if st.BuildStd {
		// Unlike -Zbuild-std, the variable reaches the cargo of a `run` step too.
		d.SetDefault("CARGO_UNSTABLE_BUILD_STD", "std")
	} else {
		d.Added.RustFlags = append(d.Added.RustFlags, allowPlainStd)
		if plain := tool.For(facts.Rust).PlainStd; plain != nil {
			d.AddWords(tool.Reports.Variable, plain.Options)
		}
	}
}

// checkRustStd says what is lost without the source of the standard library.
func checkRustStd(w workspace.Workspace, st *state) error {
	const remedy = "rustup component add rust-src --toolchain nightly"
	tool, needs := needsInstrumentedStd(w.Cell)
	switch plain := tool.For(facts.Rust).PlainStd; {
	case st.BuildStd || !needs || !w.On.Instrument:
	case plain == nil:
		return say.Errorf("%s needs an instrumented standard library, which is built from its source: %s", say.Own(tool.Name), say.Own(remedy))
	default:
		w.Note("the standard library is not instrumented, so %s %s: %s", say.Own(tool.Name), say.Own(plain.Loss), say.Own(remedy))
	}
	return nil
}
