package sanitizer

import (
	"context"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// needsInstrumentedStd holds for the sanitizers that mistake what an
// uninstrumented standard library does for a bug.
func needsInstrumentedStd(cell *plan.Cell) bool {
	return cell.Sanitize.Has("tsan") || cell.Sanitize.Has("msan")
}

// allowPlainStd lets an instrumented crate link the standard library as it is shipped.
const allowPlainStd = "-Cunsafe-allow-abi-mismatch=sanitizer"

func configureRustStd(d *workspace.Draft, st *state) {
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
		// Or the test harness itself is reported, for the memcpy in its channel.
		d.AddWords("TSAN_OPTIONS", "ignore_interceptors_accesses=1")
	}
}

// checkRustStd says what is lost without the source of the standard library.
func checkRustStd(w workspace.Workspace, st *state) error {
	const remedy = "rustup component add rust-src --toolchain nightly"
	switch {
	case st.BuildStd || !needsInstrumentedStd(w.Cell) || !w.On.Instrument:
	case w.Cell.Sanitize.Has("msan"):
		return say.Error("msan needs an instrumented standard library, which is built from its source: " + remedy)
	default:
		w.Note("the standard library is not instrumented, so tsan misses races in it and may report some that its locks prevent: %s", remedy)
	}
	return nil
}
