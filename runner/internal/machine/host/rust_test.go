//go:build unix

package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// rustProxy stands for rustup's rustc: a toolchain is a folder that holds its version.
const rustProxy = `root="$TOP/rust/${RUSTUP_TOOLCHAIN:-stable}"; [ -e "$root/version" ] || exit 1
[ $1 = --version ] && echo "rustc $(cat "$root/version") (0 2026-01-01)" || echo "$root"`

func withRustup(t *testing.T, channel string) fake {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Rust: channel}})
	f.quiet("bin/rustc", rustProxy)
	f.program("rustup", "")
	f.file("rust/stable/version", "1.95.0")
	f.file("rust/nightly/version", "1.97.0-nightly")
	return f
}

func TestRustThatIsThereNeedsNoNetwork(t *testing.T) {
	for _, channel := range []string{plan.Installed, "stable", "nightly", "1.95", "1.95.0"} {
		f := withRustup(t, channel).inCI()
		require.NoError(t, f.prepare(t.Context()))
		assert.NoError(t, f.check(t.Context()), channel)
		assert.Empty(t, f.calls(), channel)
	}
}

func TestRustThatIsMissing(t *testing.T) {
	f := withRustup(t, "1.85.0")
	require.NoError(t, f.environ(t.Context()))
	assert.EqualError(t, f.check(t.Context()), "Rust 1.85.0 is not installed; to install: rustup toolchain install 1.85.0")

	f.program("rustup", `mkdir "$TOP/rust/1.85.0"; echo 1.85.0 > "$TOP/rust/1.85.0/version"`)
	require.NoError(t, f.inCI().prepare(t.Context()))
	assert.Equal(t, []string{"rustup toolchain install --profile minimal --no-self-update 1.85.0"}, f.calls())
	assert.NoError(t, f.check(t.Context()))
}

func TestADistributionsRustIsNotNightly(t *testing.T) {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Rust: "nightly"}})
	f.quiet("bin/rustc", "echo rustc 1.63.0")
	assert.ErrorContains(t, f.check(t.Context()), "Rust nightly (rustc is 1.63.0) is not installed")
}

func TestRustsParts(t *testing.T) {
	f := withRustup(t, "nightly")
	require.NoError(t, f.environ(t.Context()))
	f.Cell.Sanitize, f.On.Coverage = sanitized("tsan"), true
	assert.NoError(t, f.check(t.Context()))

	f.program("rustup", "exit 1")
	require.NoError(t, f.inCI().prepare(t.Context()))
	assert.Subset(t, f.calls(), []string{"rustup component add --toolchain nightly rust-src", "rustup component add --toolchain nightly llvm-tools"})
	assert.Len(t, f.Result.Notes, 2)

	f.Cell.Sanitize = sanitized("miri")
	assert.ErrorContains(t, f.prepare(t.Context()), "could not install Rust's miri")
	f.Cell.Target.Cross = &plan.Cross{RustTarget: "wasm32-wasip1"}
	assert.ErrorContains(t, f.check(t.Context()), "rustup target add --toolchain nightly wasm32-wasip1")
}

func TestRustupIsInstalledWhereThereIsNone(t *testing.T) {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Rust: plan.Installed}}).inCI()
	f.program("curl", `cp "$TOP/installer" "$5"`)
	f.quiet("installer", `install -D -t "$HOME/.cargo/bin" "$TOP/payload/rustup" "$TOP/payload/rustc"`)
	f.quiet("payload/rustc", rustProxy)
	f.quiet("payload/rustup", `mkdir -p "$TOP/rust/$6"; echo 1.95.0 > "$TOP/rust/$6/version"`)
	path := f.Env["PATH"]
	require.NoError(t, f.prepare(t.Context()))

	f.Env["PATH"] = path // as the next step starts
	require.NoError(t, f.environ(t.Context()))
	assert.NoError(t, f.check(t.Context()))
}
