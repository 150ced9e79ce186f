//go:build unix

package host

import (
	"encoding/binary"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func versioned(family, version string) plan.Cell {
	cxx := map[string]string{"gcc": "g++", "clang": "clang++"}[family]
	return plan.Cell{Toolchain: plan.Toolchain{Family: family, Version: version, CC: plan.Text(family + "-" + version), CXX: plan.Text(cxx + "-" + version)}}
}

func sanitized(names ...string) plan.Sanitize {
	var s plan.Sanitize
	for _, name := range names {
		s.Tools = append(s.Tools, plan.Sanitizer{Name: name})
	}
	return s
}

const offered = `printf '%s:\n  Candidate: 1\n' "$2"`

func TestAVersionInstallsItselfOnlyWhenMissing(t *testing.T) {
	f := debian(t, versioned("gcc", "13")).inCI()
	f.quiet("bin/apt-cache", offered)
	f.program("apt-get", `cp "$0" "$TOP/bin/gcc-13"; cp "$0" "$TOP/bin/g++-13"`)
	f.Env["CC"] = "inherited"
	require.NoError(t, f.prepare(t.Context()))
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, []string{"apt-get update", "apt-get install -y gcc-13 g++-13"}, f.calls())
	assert.Equal(t, "gcc-13", f.Env["CC"])
	assert.NoError(t, f.check(t.Context()))
}

func TestAClangThatTheDistributionLacks(t *testing.T) {
	f := debian(t, versioned("clang", "21")).inCI()
	f.file("etc/os-release", "ID=ubuntu\nVERSION_CODENAME=noble\n")
	f.file("etc/apt/sources.list.d/ubuntu.sources", "")
	f.program("curl", `echo KEY > "$5"`)
	f.quiet("bin/apt-cache", `[ -e "$TOP/etc/apt/sources.list.d/specc-llvm-21.list" ] && `+offered)
	require.NoError(t, f.prepare(t.Context()))
	assert.Contains(t, f.read("etc/apt/sources.list.d/specc-llvm-21.list"), "specc-llvm.asc] https://apt.llvm.org/noble/ llvm-toolchain-noble-21 main")
	assert.Equal(t, "KEY", f.read("etc/apt/keyrings/specc-llvm.asc"))
	assert.Contains(t, f.calls(), "apt-get install -y clang-21")
}

func TestAVersionThatNobodyHas(t *testing.T) {
	f := debian(t, versioned("clang", "99")).inCI()
	f.file("etc/os-release", "ID=debian\nVERSION_CODENAME=bookworm\nPRETTY_NAME=\"Debian 12\"\n")
	f.file("etc/apt/sources.list.d/debian.sources", "")
	f.program("curl", `echo KEY > "$5"`)
	f.program("apt-get", `[ ! -e "$TOP/etc/apt/sources.list.d/specc-llvm-99.list" ]`)
	assert.ErrorContains(t, f.prepare(t.Context()), "there is no package clang-99 for Debian 12")
	assert.NoFileExists(t, f.system("etc/apt/sources.list.d/specc-llvm-99.list"))
}

func TestUbuntuGetsGccFromItsToolchainArchive(t *testing.T) {
	f := debian(t, versioned("gcc", "15")).inCI()
	f.file("etc/os-release", "ID=ubuntu\n")
	f.program("add-apt-repository", `: > "$TOP/added"`)
	f.quiet("bin/apt-cache", `[ -e "$TOP/added" ] && `+offered)
	require.NoError(t, f.prepare(t.Context()))
	assert.Subset(t, f.calls(), []string{"add-apt-repository -y ppa:ubuntu-toolchain-r/test", "apt-get install -y gcc-15 g++-15"})
}

func TestAPlainNameServesForItsOwnVersion(t *testing.T) {
	for version, want := range map[string]string{"13": "gcc", "1": "gcc-1", "14": "gcc-14"} {
		f := newFake(t, "linux", versioned("gcc", version))
		f.program("gcc", "echo 13.2.0")
		require.NoError(t, f.environ(t.Context()))
		assert.Equal(t, want, f.Env["CC"])
	}
}

func TestACProjectNeedsNoCxx(t *testing.T) {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Family: "gcc", CC: "gcc -m32", CXX: "g++"}})
	f.program("gcc", "")
	require.NoError(t, f.environ(t.Context()))
	require.NoError(t, f.check(t.Context()))
	assert.Equal(t, "gcc -m32", f.Env["CC"])
	assert.Equal(t, []string{"C++ cannot be built: g++ is not installed; to install: apt-get install -y g++"}, say.Strings(f.Result.Notes))
}

func TestAnImageWithNoCompilerAtAll(t *testing.T) {
	f := debian(t, plan.Cell{Project: plan.Project{System: "meson"}})
	assert.EqualError(t, f.check(t.Context()), "cc, c++ are not installed; to install: apt-get install -y gcc libc6-dev g++")
	f.program("clang", "")
	assert.NoError(t, f.check(t.Context()))
}

func TestAMissingRootIsNotTheMachinesCompiler(t *testing.T) {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Name: "vendor", Family: "gcc", CC: "gcc", Root: "$TOP/opt/vendor"}})
	f.program("gcc", "")
	assert.ErrorContains(t, f.check(t.Context()), "/opt/vendor does not exist")

	f.quiet("opt/vendor/bin/gcc", "")
	require.NoError(t, f.environ(t.Context()))
	assert.NoError(t, f.check(t.Context()))
	assert.Equal(t, f.system("opt/vendor/bin/gcc"), f.Env["CC"])
}

func TestHomebrewsCompilersWinOverApples(t *testing.T) {
	mac := func(cell plan.Cell, installed ...string) fake {
		f := newFake(t, "darwin", cell)
		f.arch = "arm64"
		for _, path := range append(installed, "usr/bin/gcc", "usr/bin/clang") {
			f.quiet(path, "echo 17.0.0")
		}
		f.Env.Prepend("PATH", f.system("usr/bin"))
		require.NoError(t, f.environ(t.Context()))
		return f
	}
	llvm := mac(versioned("clang", "18"), "opt/homebrew/opt/llvm@18/bin/clang-18", "opt/homebrew/opt/llvm@18/bin/clang++")
	assert.Equal(t, llvm.system("opt/homebrew/opt/llvm@18/bin/clang++"), llvm.Env["CXX"])

	gcc := plan.Cell{Toolchain: plan.Toolchain{Family: "gcc", CC: "gcc"}}
	newest := mac(gcc, "opt/homebrew/opt/gcc/bin/gcc-9", "opt/homebrew/opt/gcc/bin/gcc-15", "opt/homebrew/opt/gcc/bin/gcc-ar-15")
	assert.Equal(t, "gcc-15", filepath.Base(newest.Env["CC"]))

	assert.EqualError(t, mac(gcc).check(t.Context()), "gcc is not installed; to install: brew install gcc")
	assert.ErrorContains(t, mac(versioned("clang", "17")).check(t.Context()), "brew install llvm@17")
	assert.NoError(t, mac(plan.Cell{Toolchain: plan.Toolchain{Family: "apple-clang", CC: "clang"}}).check(t.Context()))
}

func TestMSVCsDeveloperEnvironment(t *testing.T) {
	f := newFake(t, "windows", plan.Cell{Toolchain: plan.Toolchain{Family: "msvc", CC: "cl", CXX: "cl"}})
	f.Env["PROGRAMFILES(X86)"], f.Env["Lib"] = f.system("x86"), "old"
	require.NoError(t, f.environ(t.Context()))
	assert.ErrorContains(t, f.check(t.Context()), "visualstudio2022-workload-vctools")

	f.quiet("x86/Microsoft Visual Studio/Installer/vswhere.exe", "echo /VS")
	f.quiet("vc/cl", "")
	listing := "INCLUDE=C:\\Jürgen\\include\r\nLIB=new;old\r\nPROMPT=$P$G\r\nPath=" + f.system("vc") + ";" + f.Env["PATH"] + "\r\n"
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(listing)))
	require.NoError(t, err)
	f.file("set", string(wide))
	f.program("cmd", `echo "$SPECC_VCVARS" > "$TOP/vcvars"; cat vcvars.cmd >> "$TOP/vcvars"; cat "$TOP/set"`)

	before := f.Env.With()
	for range 2 {
		clear(f.Env)
		maps.Copy(f.Env, before)
		require.NoError(t, f.environ(t.Context()))
		assert.Equal(t, `C:\Jürgen\include`, f.Env["INCLUDE"])
		assert.Equal(t, "new;old", f.Env["Lib"])
		assert.NotContains(t, f.Env, "PROMPT")
		assert.Equal(t, f.system("vc")+":"+before["PATH"], f.Env["PATH"])
	}
	assert.Len(t, f.calls(), 1, "later steps reuse the first one's answer")
	assert.Contains(t, f.read("vcvars"), "/VS/VC/Auxiliary/Build/vcvarsall.bat\n@call \"%SPECC_VCVARS%\" x64")
	assert.NoError(t, f.check(t.Context()))
}

var rocm = plan.Toolchain{Family: "clang", CC: "amdclang", CXX: "amdclang++", HIP: "amdclang++"}

func TestROCm(t *testing.T) {
	f := newFake(t, "linux", plan.Cell{Toolchain: rocm, Sanitize: sanitized("asan"), Target: plan.Target{GPU: &plan.GPU{Vendor: "amd", Arch: "gfx942"}}})
	f.quiet("opt/rocm/llvm/bin/amdclang", `echo "$TOP/opt/rocm/llvm/lib/clang/20"`)
	f.quiet("opt/rocm/llvm/bin/amdclang++", "")
	f.file("opt/rocm/llvm/lib/clang/20/lib/linux/libclang_rt.asan-x86_64.so", "")
	f.file("opt/rocm/lib/rocm_sysdeps/lib/libz.so", "")
	for range 2 {
		require.NoError(t, f.environ(t.Context()))
	}
	for name, want := range map[string]string{
		"HIPCXX": "@/llvm/bin/amdclang++", "ROCM_PATH": "@", "CMAKE_PREFIX_PATH": "@", "HIP_PLATFORM": "amd",
		"LD_LIBRARY_PATH": "@/llvm/lib/clang/20/lib/linux:@/lib:@/llvm/lib:@/lib/rocm_sysdeps/lib",
		"GPU_TARGETS":     "gfx942:xnack+", "HSA_XNACK": "1",
	} {
		assert.Equal(t, want, strings.ReplaceAll(f.Env[name], f.system("opt/rocm"), "@"), name)
	}
	assert.ErrorContains(t, f.check(t.Context()), "needs an AMD gfx942 GPU")

	f.On.Instrument = false
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, "gfx942", f.Env["GPU_TARGETS"])

	f.Cell.Target.GPU.Arch = "gfx1100"
	require.NoError(t, f.environ(t.Context()))
	assert.Contains(t, f.Result.Notes[0].String(), "host code only")
}

func TestADistributionsROCm(t *testing.T) {
	f := newFake(t, "linux", plan.Cell{Toolchain: rocm})
	f.program("hipcc", `echo "Debian clang version 15.0.6"; echo "InstalledDir: $TOP/bin"`)
	for _, name := range []string{"clang", "clang-15", "clang++-15"} {
		f.program(name, "")
	}
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, []string{f.system("bin/clang-15"), "hipcc", f.system("bin/clang++-15")}, []string{f.Env["CC"], f.Env["CXX"], f.Env["HIPCXX"]})
	assert.NoError(t, f.check(t.Context()), "with no GPU declared, a cell can build")
}

func TestCUDA(t *testing.T) {
	f := newFake(t, "linux", plan.Cell{Toolchain: plan.Toolchain{CUDA: "nvcc"}, Target: plan.Target{GPU: &plan.GPU{Vendor: "nvidia", Arch: "sm_90"}}})
	f.quiet("usr/local/cuda/bin/nvcc", "")
	f.program("nvidia-smi", "echo 9.0")
	f.program("gcc", "")
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, f.system("usr/local/cuda/bin/nvcc"), f.Env["CUDACXX"])
	assert.Equal(t, "90", f.Env["CUDAARCHS"])
	assert.True(t, f.Env.Has("nvcc"))
	assert.NoError(t, f.check(t.Context()))
}

func TestClangWithoutItsRuntime(t *testing.T) {
	cell := versioned("clang", "18")
	cell.Sanitize = sanitized("tsan")
	f := debian(t, cell)
	f.quiet("bin/clang-18", `[ $1 = -dumpversion ] && echo 18.1.3 || echo "$TOP/resources"`)
	assert.ErrorContains(t, f.check(t.Context()), "apt-get install -y libclang-rt-18-dev")

	f.program("apt-get", `install -D "$0" "$TOP/resources/lib/x86_64-pc-linux-gnu/libclang_rt.tsan.so"`)
	require.NoError(t, f.inCI().check(t.Context()))
	assert.Equal(t, f.system("resources/lib/x86_64-pc-linux-gnu"), f.Env["LD_LIBRARY_PATH"])
}

func TestTheRealClangsRuntimeIsFound(t *testing.T) {
	w := worktest.New(t, plan.Cell{Toolchain: plan.Toolchain{Family: "clang", CC: "clang"}, Sanitize: sanitized("asan")},
		map[string]string{"main.c": "int main(void) { return 0; }\n"})
	w = worktest.Add(t, w, Environ)
	require.NoError(t, Check(t.Context(), w))
	require.NoError(t, w.Command("clang", "-fsanitize=undefined", "-shared-libsan", "main.c").Run(t.Context()))
	assert.NoError(t, w.Command("./a.out").Run(t.Context()))
}

func TestAnEmulatedTarget(t *testing.T) {
	f := debian(t, plan.Cell{
		Toolchain: plan.Toolchain{Family: "clang", CC: "clang"},
		Target:    plan.Target{Cross: &plan.Cross{Triple: "s390x-linux-gnu", Emulator: texts("qemu-s390x")}},
	})
	f.program("clang", "")
	f.file("usr/s390x-linux-gnu/lib/ld64.so.1", "")
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, f.system("usr/s390x-linux-gnu"), f.Env["QEMU_LD_PREFIX"])
	assert.ErrorContains(t, f.check(t.Context()), "apt-get install -y qemu-user g++-s390x-linux-gnu")
}

func TestMismatch(t *testing.T) {
	for want, target := range map[string]plan.Target{
		"":                                     {OS: "linux", Arch: "amd64", CPU: []string{"avx2"}},
		"needs macOS; this machine runs Linux": {OS: "darwin", Arch: "arm64"},
		"needs an arm64 machine; this one is amd64":            {OS: "linux", Arch: "arm64"},
		"needs a CPU with avx512f, which this machine's lacks": {CPU: []string{"avx2", "avx512f"}},
	} {
		f := newFake(t, "linux", plan.Cell{Target: target})
		f.file("proc/cpuinfo", "flags\t: fpu avx2\n")
		assert.Equal(t, want, f.mismatch(t.Context()))
	}
}

func TestGosVersion(t *testing.T) {
	for version, want := range map[string]string{
		"1.26": "", "1.26.8": "", plan.Installed: "",
		"1.2":    "Go 1.2 (go is 1.26.8) is not installed; to install: export GOTOOLCHAIN=go1.2.0",
		"1.26.1": "Go 1.26.1 (go is 1.26.8) is not installed; to install: export GOTOOLCHAIN=go1.26.1",
	} {
		f := newFake(t, "linux", plan.Cell{Toolchain: plan.Toolchain{Go: version}})
		f.program("go", "echo go1.26.8")
		if err := f.check(t.Context()); want == "" {
			assert.NoError(t, err)
		} else {
			assert.EqualError(t, err, want)
		}
	}
}
