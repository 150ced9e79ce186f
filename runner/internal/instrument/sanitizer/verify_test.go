package sanitizer

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// library has nothing for UBSan to check, so its object shows no trace of it.
const library = `int answer(void) { return 42; }`

func realPath(t *testing.T, compiler string) string {
	path, err := exec.LookPath(compiler)
	require.NoError(t, err)
	return path
}

func TestFlagsSurviveAMakefile(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "tsan", files{
			"t.c": race, "lib.c": library,
			"Makefile": "CC = cc\nCFLAGS = -Werror -fsanitize=address\nLDFLAGS = -pthread\nt: t.o lib.o\n",
		})
		c.build(`env -i PATH="$PATH" make -C $B -f $PWD/Makefile VPATH=$PWD`)
		c.test(`! $B/t`)
		c.assertFindings("data-race t.c:3 x1")
		require.NoError(t, c.verify())
		assert.Regexp(t, `(?m)^2 objects instrumented with tsan by `+toolchain+` \d+\.\d+`, c.notes())
	})
}

func TestFlagsSurviveCMakeAndItsProbesGoUnharmed(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"t.c": clean, "probe.c": overflow, "CMakeLists.txt": `
			cmake_minimum_required(VERSION 3.21)
			project(sample C)
			set(CMAKE_C_FLAGS -O1)
			set(CMAKE_C_COMPILER_LAUNCHER ccache)
			try_run(RAN BUILT ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/probe.c)
			if(NOT RAN EQUAL 0)
			  message(FATAL_ERROR "the probe failed")
			endif()
			add_executable(t t.c)`})
		c.Env["CCACHE_DIR"] = t.TempDir()
		const build = `cmake -G Ninja -B $B; cmake --build $B`
		require.NoError(t, c.try(workspace.Running, build))
		c.assertFindings()
		require.NoError(t, c.verify())
		assert.Contains(t, c.notes(), "1 object instrumented with asan")

		c.again()
		c.build(build)
		require.NoError(t, c.verify(), "an incremental build that compiles nothing")
		assert.Contains(t, c.log.String(), "no work to do")
		assert.Contains(t, c.notes(), "1 object instrumented with asan")
	})
}

func TestCompilerNamedByItsPath(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		for name, script := range map[string]string{
			"object":       `$CC -c t.c -o $B/t.o; $REAL -c src/lib.c -o $B/lib.o; $CC $B/t.o $B/lib.o -o $B/t`,
			"program":      `$CC t.c -o $B/t; $REAL other.c src/lib.c -o $B/other`,
			"in checkout":  `$REAL -c src/lib.c; $CC t.c lib.o -o t`,
			"overwritten":  `$CC -c src/lib.c -o $B/lib.o; sleep 0.02; $REAL -c src/lib.c -o $B/lib.o`,
			"runtime only": `$REAL -c src/lib.c -o $B/lib.o; $REAL -fsanitize=address -c t.c -o $B/t.o`,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c := newCell(t, toolchain, "asan", files{"t.c": clean, "other.c": clean, "src/lib.c": library})
				c.Env["REAL"] = realPath(t, toolchain)
				c.build(script)
				assert.Regexp(t, `not instrumented with asan: (src/lib|other)\.c \(in \w+.*names a compiler by its path`, c.verify())
			})
		}
	})
}

func TestUnloggedObjectsMayProveThemselves(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{"t.c": clean, "lib.c": library, "empty.s": ""})
		c.On.Instrument = false
		c.Env["REAL"] = realPath(t, toolchain) + " -fsanitize=address,undefined"
		c.build(`mkdir out; cd out; $REAL -c ../t.c ../lib.c; as ../empty.s -o empty.o; $REAL t.o lib.o -o t`)
		require.NoError(t, c.verify())
		assert.Contains(t, c.notes(), "2 objects instrumented with asan+ubsan by "+toolchain)
	})
}

func TestTestsThatRunSomethingElse(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": clean})
	c.build(`$CC t.c -o $B/t; $B/t; cp $B/t $B/copy`)
	c.test(`true`)
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), "the tests started no program that this cell linked")

	c.again()
	c.test(`$B/copy`)
	require.NoError(t, c.verify())
	assert.Regexp(t, `(?m)^1 object instrumented with asan by gcc [\d.]+$`, c.notes())
}

func TestNothingCompiled(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": clean})
	require.NoError(t, c.Command("gcc", "-fsanitize=address", "t.c", "-o", "t").Run(t.Context()))
	require.NoError(t, c.Command("touch", "-d", "1 hour ago", "t").Run(t.Context()))
	c.test(`./t`)
	assert.ErrorContains(t, c.verify(), "no evidence of a build instrumented with asan")
}

func TestProjectsOwnSwitch(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		for name, switched := range map[string]struct{ script, fault string }{
			"wired":       {`$CC -fsanitize=address t.c lib.c -o $B/t`, ""},
			"both ways":   {`$CC t.c lib.c -o $B/plain; $CC -fsanitize=address t.c lib.c -o $B/t`, ""},
			"dependency":  {`cp lib.c $B/fetched.c; $CC -c $B/fetched.c -o $B/f.o; $CC -fsanitize=address t.c $B/f.o -o $B/t`, ""},
			"linker only": {`$CC -c t.c -o $B/t.o; $CC -fsanitize=address $B/t.o -o $B/t`, "not instrumented with asan: t.c;"},
			"tests only":  {`$CC -c lib.c -o $B/l.o; $CC -fsanitize=address t.c $B/l.o -o $B/t`, "not instrumented with asan: lib.c;"},
			"turned off":  {`$CC -fsanitize=address -fno-sanitize=all t.c -o $B/t`, "not instrumented with asan: t.c;"},
			"another one": {`$CC -fsanitize=undefined t.c -o $B/t`, "not instrumented with asan: t.c;"},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c := newCell(t, toolchain, "asan", files{"t.c": clean, "lib.c": library})
				c.On.Instrument = false
				c.build(switched.script)
				if switched.fault == "" {
					assert.NoError(t, c.verify())
				} else {
					assert.ErrorContains(t, c.verify(), switched.fault)
				}
			})
		}
	})
}

func TestWrongCompiler(t *testing.T) {
	t.Parallel()
	for _, wrong := range []struct{ toolchain, sanitizer, compiler, fault string }{
		{"clang", "asan", "gcc", `wrong compiler: gcc [\d.]+ built t.c, but the toolchain is clang`},
		{"gcc", "none", "clang", `wrong compiler: clang [\d.]+ built t.c,`},
		{"gcc", "none", "gcc-11", `wrong compiler: gcc 11[\d.]+ built t.c,`},
		{"clang", "none", realPath(t, "gcc"), `wrong compiler: gcc [\d.]+ built t.c \(in t\)`},
		{"gcc", "none", realPath(t, "clang"), `wrong compiler: clang [\d.]+ built t.c \(in t\)`},
	} {
		c := newCell(t, wrong.toolchain, wrong.sanitizer, files{"t.c": clean})
		c.build(wrong.compiler + ` t.c -o $B/t`)
		assert.Regexp(t, wrong.fault, c.verify())
	}
}

func TestFamilysNameMeansTheCellsVersion(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc-11", "none", files{"t.c": clean})
	c.build(`gcc t.c -o $B/t; clang --target=bpf -c t.c -o $B/bpf.o`)
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), "1 object built by gcc 11.")
	assert.Contains(t, c.notes(), "built for another machine")
}

func TestTestsOfWhatAnotherBuildLeft(t *testing.T) {
	t.Parallel()
	const note = "nothing was seen to be compiled, so the tests may say nothing of clang"
	c := newCell(t, "clang", "none", files{"t.c": clean, "Makefile": "check: t\n\t./t\n"})
	c.build(realPath(t, "gcc") + " t.c -o t")
	require.NoError(t, c.verify())
	assert.NotContains(t, c.notes(), note, "no test has run")
	c.test("make check")
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), note)

	c = newCell(t, "clang", "none", files{"t.c": clean, "Makefile": "check: t\n\t./t\n"})
	c.test("make check")
	require.NoError(t, c.verify())
	assert.NotContains(t, c.notes(), note)
}

func TestOtherFlagsEmptyTheBuild(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "ubsan", files{"t.c": clean})
	c.build(`$CC t.c -o $B/t`)
	c.again()
	c.build(`test -e $B/t`)
	c.again()
	c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"ubsan": {Flags: []plan.Text{"-O2"}}}
	c.build(`true`)
	assert.NoFileExists(t, c.Build.Path("t"))
	assert.ErrorContains(t, c.verify(), "no evidence")
}

func TestCcacheNeverServesAnotherCellsObject(t *testing.T) {
	t.Parallel()
	for _, ccache := range []string{"ccache", realPath(t, "ccache")} {
		c := newCell(t, "gcc", "none", files{"t.c": overflow})
		c.Env["CCACHE_DIR"] = t.TempDir()
		script := ccache + ` $CC -c t.c -o $B/t.o; $CC $B/t.o -o $B/t`
		c.build(script)
		c.again()
		c.Cell.Sanitize = newCell(t, "gcc", "asan", nil).Cell.Sanitize
		c.build(script)
		c.test(`! $B/t`)
		c.assertFindings("heap-buffer-overflow t.c:3 x1")
	}
}

func TestCrossCompilerUnderQemu(t *testing.T) {
	t.Parallel()
	cross := &plan.Cross{Triple: "aarch64-linux-gnu", Processor: "aarch64", Emulator: []plan.Text{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}}
	c := newCell(t, "gcc", "ubsan", files{"t.c": undefined, "generator.c": clean})
	c.Cell.Target.Cross, c.Cell.Toolchain.CC, c.Cell.Toolchain.CXX = cross, "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++"
	require.NoError(t, c.probe())
	c.build(`/usr/bin/gcc generator.c -o $B/generator`)
	assert.ErrorContains(t, c.verify(), "built generator.c, and nothing was built for aarch64-linux-gnu")
	c.build(`cc generator.c -o $B/generator; $B/generator`)
	assert.ErrorContains(t, c.verify(), "nothing was built for aarch64-linux-gnu")
	c.build(`$CC t.c -o $B/t`)
	c.test(`! qemu-aarch64 -L /usr/aarch64-linux-gnu $B/t`)
	c.assertFindings("signed-integer-overflow t.c:3 x1")
	assert.NoError(t, c.verify())

	c = newCell(t, "clang", "none", files{"t.c": "#ifndef __aarch64__\n#error\n#endif\n"})
	c.Cell.Target.Cross = cross
	c.build(`$CC -c t.c -o $B/t.o`)
	assert.NoError(t, c.verify())
}
