package sanitizer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/workspace"
)

const manifest = "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"

func TestRust(t *testing.T) {
	t.Parallel()
	c := newCell(t, "rust-nightly", "asan", files{
		"Cargo.toml":         manifest,
		".cargo/config.toml": "[build]\nrustflags = [\"--cfg\", \"configured\"]\n",
		"build.rs":           `fn main() { std::mem::forget(vec![0u8; 64]); }`,
		"src/lib.rs": `/// ` + "```" + `
			/// assert_eq!(sample::first(), 0);
			/// ` + "```" + `
			pub fn first() -> u8 { 0 } #[allow(unexpected_cfgs)] #[cfg(configured)] pub fn read(at: usize) -> u8 { let bytes = vec![0u8; 4]; unsafe { *bytes.as_ptr().add(at) } }`,
		"src/main.rs": `fn main() { std::hint::black_box(sample::read(4)); }`,
	})
	c.Cell.Project.System = "cargo"
	require.NoError(t, c.probe())
	c.build(`cargo build --offline`)
	c.test(`cargo test --offline --doc; env -i $B/$CARGO_BUILD_TARGET/debug/sample || true`)
	c.assertFindings("heap-buffer-overflow src/lib.rs:4 x1")
	assert.Contains(t, c.log.String(), "test result: ok. 1 passed")

	c.again()
	c.build(`cargo build --offline`)
	require.NoError(t, c.verify())
	assert.Regexp(t, `2 crates instrumented with asan by rustc \S+-nightly`, c.notes())

	c.again()
	c.On.Instrument = false
	c.build(`cargo build --offline`)
	assert.ErrorContains(t, c.verify(), "not instrumented with asan: src/lib.rs, src/main.rs")

	c.build(`cargo +stable build --offline`)
	assert.Regexp(t, `wrong compiler: rustc [\d.]+ built src/lib.rs`, c.verify())
}

func TestRustWithoutTheSourceOfItsLibrary(t *testing.T) {
	t.Parallel()
	withoutSource := func(sanitizer string) *cell {
		c := newCell(t, "rust-nightly", sanitizer, files{"t.rs": `static mut SHARED: u64 = 0;
			fn touch() {
				unsafe { SHARED = 1 }; DONE.store(true, Relaxed) }
			use std::sync::atomic::{AtomicBool, Ordering::Relaxed}; static DONE: AtomicBool = AtomicBool::new(false);
			#[test] fn races() { let other = std::thread::spawn(touch); while !DONE.load(Relaxed) {} touch(); other.join().unwrap() }
			#[test] fn clean() {}
			#[test] fn clean_too() {}`})
		c.fake("rustc", `test "$2" = sysroot && echo /nowhere || exec `+realPath(t, "rustc")+` "$@"`)
		return c
	}
	c := withoutSource("tsan")
	require.NoError(t, c.probe())
	assert.Contains(t, c.notes(), "the standard library is not instrumented")
	c.build(`rustc -g --test t.rs -o $B/t`)
	c.test(`$B/t --test-threads 2 clean; ! $B/t`)
	c.assertFindings("data-race t.rs:3 x1")
	assert.ErrorContains(t, withoutSource("msan").probe(), "rustup component add rust-src")

	c = newCell(t, "rust-nightly", "msan", files{"lib/rustlib/src/rust/library/Cargo.toml": ""})
	c.fake("rustc", `echo `+c.Root)
	assert.Equal(t, "std", c.open(workspace.Building).Env.Get("CARGO_UNSTABLE_BUILD_STD"))
}

var racyModule = files{
	"go.mod": "module example.com/sample\n\ngo 1.25\n",
	"main.go": `package main
		var total int
		func add(done chan bool) { total++; done <- true }
		func main() { done := make(chan bool, 2); go add(done); go add(done); <-done; <-done }`,
}

func TestGo(t *testing.T) {
	t.Parallel()
	c := newCell(t, "go", "tsan", racyModule)
	c.Cell.Project.System = "go"
	c.Env["GORACE"] = "atexit_sleep_ms=0"
	require.NoError(t, c.probe())
	require.NoError(t, c.try(workspace.Running, `GOFLAGS=-trimpath=false go -C . run . 2>/dev/null || true`))
	require.Len(t, c.Result.Findings, 1)
	found := c.Result.Findings[0]
	assert.Equal(t, []any{"data-race", "main.go", 3, "main.add"}, []any{found.Kind, found.File, found.Line, found.Function})
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), "1 go command instrumented with tsan by go 1.")

	file, _ := incident.NewSources(c.Workspace).Find("example.com/sample/main.go")
	assert.Equal(t, "main.go", file, "a path under -trimpath")

	c.again()
	c.On.Instrument = false
	c.test(`go build -race -o $B/ .; go test .`)
	assert.ErrorContains(t, c.verify(), "not instrumented with tsan: `go test .`")
}
