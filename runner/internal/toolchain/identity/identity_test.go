package identity

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

func TestPromisedCompilers(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		toolchain plan.Toolchain
		language  facts.Language
		banner    string
		ok        bool
	}{
		{plan.Toolchain{Family: "apple-clang"}, facts.C, "Apple clang version 15.0.0 (clang-1500.3.9.4)", true},
		{plan.Toolchain{Family: "clang"}, facts.C, "Apple clang version 15.0.0 (clang-1500.3.9.4)", true},
		{plan.Toolchain{Family: "clang", Version: "15"}, facts.C, "Apple clang version 15.0.0", false},
		{plan.Toolchain{Family: "gcc"}, facts.C, "Apple clang version 15.0.0", false},
		{plan.Toolchain{Family: "clang"}, facts.C, "AMD clang version 18.0.0git (roc-6.2.0)", true},
		{plan.Toolchain{Family: "msvc"}, facts.C, "Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for x64", true},
		{plan.Toolchain{Rust: "1.85.0"}, facts.Rust, "rustc 1.85.0 (4d91de4e4 2025-02-17)", true},
		{plan.Toolchain{Rust: "1.8"}, facts.Rust, "rustc 1.85.0 (4d91de4e4 2025-02-17)", false},
		{plan.Toolchain{Rust: "stable"}, facts.Rust, "rustc 1.97.0-nightly (0a1b2c3d4 2026-05-01)", false},
		{plan.Toolchain{Rust: "nightly-2026-05-02"}, facts.Rust, "rustc 1.97.0-nightly (0a1b2c3d4 2026-05-01)", true},
		{plan.Toolchain{Rust: plan.Installed}, facts.Rust, "rustc 1.85.0", true},
		{plan.Toolchain{Go: "1.26"}, facts.Go, "go version go1.26.3 linux/amd64", true},
		{plan.Toolchain{Go: "1.2"}, facts.Go, "go version go1.26.3 linux/amd64", false},
		{plan.Toolchain{Go: plan.Installed}, facts.Go, "go version go1.26.3 linux/amd64", true},
	} {
		_, ok := Promised(tt.toolchain, tt.language, Parse(tt.banner))
		assert.Equal(t, tt.ok, ok, "%+v and %s", tt.toolchain, tt.banner)
	}
}

func TestRealCompilersSayWhatTheyAre(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]facts.Family{"gcc": facts.GCC, "clang": facts.Clang} {
		found, _, err := Ask(t.Context(), facts.C, proc.Command{Args: []string{program}, Env: proc.Environ(os.Environ())})
		require.NoError(t, err)
		assert.Equal(t, want, found.Family)
		assert.True(t, Numbered(Major(found.Version)), found.Version)
	}
}

func TestNamesOfDrivers(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"cc": "", "clang++-18": "", "amdclang": "", "aarch64-linux-gnu-gcc-12": "aarch64-linux-gnu"} {
		triple, ok := IsDriver(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, triple)
	}
	for _, name := range []string{"clang-format", "gcc-ar-12", "ccache", ""} {
		_, ok := IsDriver(name)
		assert.False(t, ok, name)
	}
}
