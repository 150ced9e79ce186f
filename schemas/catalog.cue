package schemas

import "strings"

// The catalog holds what specc knows about toolchains, sanitizers, targets and build systems.
// After a change, run `go generate ./schemas`.

_packages: {apt?: [...string], brew?: [...string], choco?: [...string], msys2?: [...string]}

_toolchain: {
	// The family of the C and C++ compiler.
	family?: "gcc" | "clang" | "apple-clang" | "msvc" | "clang-cl"
	cc?:     string
	cxx?:    string
	cuda?:   string
	hip?:    string
	root?:   string
	rust?:   string
	go?:     string
	// The systems that have it; all when left out.
	os?: [...string]
	// The one system, and the one architecture, that it makes programs for.
	makes?: {os: string, arch: string}
	// The environment of MSYS2 that it is part of, as MSYSTEM names it.
	msys2?:  string
	install?: _packages
	// What NAME-VERSION means, with {version} and its {major} part filled in. `match` is the form of a version.
	versioned?: {match: string, ...}
}

// How one compiler (a family, rust or go) provides a sanitizer.
_support: {
	flags: [...string] | *[]
	// GOOS or GOOS/GOARCH; everywhere when left out.
	platforms?: [...string]
	nightly?: true
	// The C compiler's family that it depends on.
	family?: string
	// For go: it checks through the C runtime, which reads DWARF, and its planted bug is in cgo.
	cgo?: true
	// For go: the variable with its options, where Go has a runtime of its own.
	variable?: string
	// For rust: it mistakes what an uninstrumented standard library does for a bug.
	rebuildsStd?: true
	// For rust: the options with which it still runs on such a library, and what it then loses.
	plainStd?: {options: string, loss: string}
}

_sanitizer: {
	name: string
	// runtime: the compiler builds it in, and it writes reports.
	// hardening: the compiler builds it in, and it makes a bug harmless without a word.
	// checker: a program in front of the project's, which writes reports.
	// gpu: such a program, for the code that runs on a GPU.
	// interpreter: it runs the tests in place of a build.
	kind: "runtime" | "hardening" | "checker" | "gpu" | "interpreter"
	aliases?: [...string]
	// The sanitizers that can share its build. One entry of a pair says so; all other pairs exclude each other.
	joins?: [...string]
	// The sanitizers that it contains, whose options and suppressions then apply too.
	implies?: [...string]
	compilers: [string]: _support
	options?: [string]:  string
	// Options that replace those above: by GOOS, for "emulated", or for a toolchain with "cuda".
	optionsOn?: [string]: [string]: string
	// The processors whose emulator it works under; "*" is all.
	emulated?: [...string]
	if kind != "interpreter" && kind != "hardening" {
		// Its file in the folder that `sanitize.suppressions` names.
		suppressions: string | *"\(name).supp"
	}

	// For one that the compiler builds in: its name after -fsanitize=, and those of its single checks.
	check?: string
	parts?: [...string]
	// What a compile without optimisation is raised to.
	optimize?: string
	// What its planted bug in C needs to build.
	probeFlags?: [...string]
	// Its further planted bugs in C, each of which some flag or option hides, with what to call them.
	plants?: [string]: string
	// A project's flags that would hide bugs from it, and are left out. A * at the end stands for any text.
	blindedBy?: [...string]
	// It watches calls of the C library, which _FORTIFY_SOURCE sends elsewhere.
	unfortified?: true
	// Its shared runtime, which an interpreter must load first, as gcc and clang name it.
	preload?: {gcc: string, clang: string}
	// How it shows in what was built past the wrapper.
	evidence?: {
		// Parts of the names in an object or a program that has it.
		symbols: [...string]
		// Text that only instrumented code has, since clang links a runtime's symbols into any program.
		code?: [...string]
		// The start of the names that instrumented code needs from the linker.
		prefix?: string
		// It leaves no trace in code that has nothing for it to do.
		sparse?: true
		// It changes no code, and so shows in programs alone.
		linkOnly?: true
	}
	// For a runtime.
	reports?: {
		// The variable with its options.
		variable: string
		// What it calls itself in a report, and in a complaint.
		banner:       string
		shortBanner?: string
		// The SUMMARY line names a report's kind better than its first line does.
		kindInSummary?: true
		// Options that specc needs to read its log.
		logOptions?: string
		// The runtime's own defaults on Linux, which are repeated so that a program cannot replace them.
		defaults?: string
		// Options that keep a build going when one of its generators has a fault.
		buildOptions?: string
	}
	// How its programs go on after a report and exit as they would without, in a cell with known findings.
	recovery?: {
		// The compiler needs -fsanitize-recover.
		compiled?: true
		// With exitcode=0, abort_on_error keeps a crash from passing.
		options?: string
		// The status with which a report otherwise ends a program.
		status?: int
		// A GPU tool's options, each with its value.
		arguments?: [...string]
	}

	// For a checker or a GPU tool: its command, before the spec's options.
	program?: string
	arguments?: [...string]
	// The vendor whose GPUs it checks.
	gpu?: string
}

_system: {
	// As in #System.
	name:     string
	language: "c" | "rust" | "go"
	// The files that it starts from.
	markers: [string, ...string]
	// Matches a marker that can be built by itself, and not only as a subfolder.
	top?: string
	// Projects in every language keep chores in its marker, so that alone proves nothing.
	chores?: true
	// It writes among its sources, so a cell gets a copy of the checkout.
	inTree?: true
	// On Windows it builds with MSVC, unless the cell names a compiler.
	usesMSVC?: true
	// Its test filters are Go's regular expressions.
	goPatterns?: true
	// Its build types, where it has none of its own beside specc's.
	types?: [...string]
	// The keys that it has a meaning for, of those that some system has none for.
	keys: [...string]
}

_flagTypes: ["debug", "release", "relwithdebinfo", "minsizerel", "dev", "debugoptimized", "minsize"]
_byName: ["test.filter", "test.exclude"]
_byLabel: [for key in _byName {key}, "test.labels", "test.exclude-labels"]

// The compiler adds the right runtimes by itself.
_otherRuntimes: ["-fsanitize-minimal-runtime", "-lasan", "-llsan", "-ltsan", "-lubsan"]
_stack: ["-fno-omit-frame-pointer", "-g"]
_unix64: ["linux/amd64", "linux/arm64", "darwin"]
// On macOS a report aborts its program, and ctest's WILL_FAIL does not take a signal for a failure.
_exitsAsOnLinux: abort_on_error: "0"
_clangASan: ["linux", "darwin", "windows/amd64"]

catalog: {
	defaultTarget: "ubuntu-24.04"
	// The C toolchain of a machine whose spec names none.
	defaultToolchains: {linux: "gcc", darwin: "apple-clang", windows: "msvc"}

	toolchains: [string]: _toolchain
	toolchains: {
		gcc: {
			family: "gcc", cc: "gcc", cxx: "g++"
			install: {apt: ["gcc", "g++"], brew: ["gcc"], choco: ["mingw"]}
			versioned: {
				match: "[0-9]+(\\.[0-9]+){0,2}"
				cc:    "gcc-{major}", cxx: "g++-{major}", version: "{version}"
				os: ["linux", "darwin"]
				install: {apt: ["gcc-{major}", "g++-{major}"], brew: ["gcc@{major}"]}
			}
		}
		clang: {
			family: "clang", cc: "clang", cxx: "clang++"
			install: {apt: ["clang", "llvm"], brew: ["llvm"], choco: ["llvm"]}
			versioned: {
				match: "[0-9]+(\\.[0-9]+){0,2}"
				cc:    "clang-{major}", cxx: "clang++-{major}", version: "{version}"
				os: ["linux", "darwin"]
				install: {apt: ["clang-{major}", "llvm-{major}"], brew: ["llvm@{major}"]}
			}
		}
		"apple-clang": {family: "apple-clang", cc: "clang", cxx: "clang++", os: ["darwin"]}
		msvc: {family: "msvc", cc: "cl", cxx: "cl", os: ["windows"]}
		"clang-cl": {family: "clang-cl", cc: "clang-cl", cxx: "clang-cl", os: ["windows"], install: choco: ["llvm"]}
		mingw: {family: "gcc", cc: "gcc", cxx: "g++", os: ["linux", "windows"], makes: {os: "windows", arch: "amd64"}, install: choco: ["mingw"]}
		for name, arch in {UCRT64: "amd64", MINGW64: "amd64", MINGW32: "386"} {
			"msys2-\(strings.ToLower(name))": {family: "gcc", cc: "gcc", cxx: "g++", msys2: name, os: ["windows"], makes: {os: "windows", "arch": arch}}
		}
		for name, arch in {CLANG64: "amd64", CLANGARM64: "arm64"} {
			"msys2-\(strings.ToLower(name))": {family: "clang", cc: "clang", cxx: "clang++", msys2: name, os: ["windows"], makes: {os: "windows", "arch": arch}}
		}
		cuda: {cuda: "nvcc", os: ["linux", "windows"]}
		rocm: {family: "clang", cc: "amdclang", cxx: "amdclang++", hip: "amdclang++", os: ["linux"]}
		rust: {
			rust: "installed"
			versioned: {match: "(stable|beta|nightly)(-[0-9]{4}-[0-9]{2}-[0-9]{2})?|1\\.[0-9]+(\\.[0-9]+)?", rust: "{version}"}
		}
		go: {
			go: "installed"
			versioned: {match: "stable|oldstable|1\\.[0-9]+(\\.[0-9]+)?", go: "{version}"}
		}
	}

	// Where several runtimes share a program, the first one's options name the log.
	sanitizers: [..._sanitizer]
	sanitizers: [{
		name: "asan", kind: "runtime", check: "address"
		aliases: ["address"]
		joins: ["lsan"]
		implies: ["lsan"]
		_flags: ["-fsanitize=address", for flag in _stack {flag}]
		compilers: {
			gcc: {flags: _flags, platforms: ["linux"]}
			clang: {flags: _flags, platforms: _clangASan}
			"apple-clang": flags: _flags
			msvc: {flags: ["/fsanitize=address", "/Z7"], platforms: ["windows/amd64", "windows/386"]}
			"clang-cl": {flags: ["-fsanitize=address", "/Z7"], platforms: ["windows/amd64"]}
			rust: {flags: ["-Zsanitizer=address"], platforms: _unix64, nightly: true}
			go: {flags: ["-asan"], platforms: ["linux/amd64", "linux/arm64"], cgo: true}
		}
		options: detect_stack_use_after_return: "1"
		optionsOn: darwin: _exitsAsOnLinux
		optionsOn: windows: detect_stack_use_after_return: "0"
		// LeakSanitizer stops the world with ptrace, which qemu-user lacks.
		optionsOn: emulated: detect_leaks: "0"
		// CUDA's driver maps its memory there.
		optionsOn: cuda: protect_shadow_gap: "0"
		emulated: ["aarch64", "arm", "i686"]
		plants: {stack: "overflow on the stack", global: "overflow of a global", libc: "use after free in strcpy"}
		blindedBy: ["-fcommon", for flag in _otherRuntimes {flag}, "-fsanitize=hwaddress", "-fsanitize=kernel-*", for check in ["stack", "globals", "instrument-reads", "instrument-writes"] for how in ["--param=", "-mllvm=-"] {"\(how)asan-\(check)=*"}]
		unfortified: true
		preload: {gcc: "asan", clang: "asan"}
		evidence: {symbols: ["__asan_init", "__asan_version_mismatch", "__asan_report_"], code: ["asan.module_ctor", "__you_must_link_with_VCAsan_lib"], prefix: "__asan_"}
		reports: {variable: "ASAN_OPTIONS", banner: "AddressSanitizer", shortBanner: "ASan", kindInSummary: true, buildOptions: "detect_leaks=0"}
		reports: defaults: "detect_leaks=1:leak_check_at_exit=1:poison_heap=1:poison_partial=1:replace_str=1:replace_intrin=1:report_globals=1"
		recovery: {compiled: true, options: "halt_on_error=0:suppress_equal_pcs=0:print_legend=0", status: 1}
	}, {
		name: "lsan", kind: "runtime", check: "leak"
		aliases: ["leak"]
		_flags: ["-fsanitize=leak", for flag in _stack {flag}]
		compilers: {
			gcc: {flags: _flags, platforms: ["linux"]}
			clang: {flags: _flags, platforms: ["linux", "darwin"]}
			rust: {flags: ["-Zsanitizer=leak"], platforms: _unix64, nightly: true}
		}
		blindedBy: [for flag in _otherRuntimes {flag}]
		evidence: {symbols: ["__lsan_init", "__asan_init", "liblsan.so"], linkOnly: true}
		reports: {variable: "LSAN_OPTIONS", banner: "LeakSanitizer", buildOptions: "detect_leaks=0", defaults: "detect_leaks=1:leak_check_at_exit=1"}
		recovery: {options: "exitcode=0:abort_on_error=1", status: 23}
	}, {
		name: "tsan", kind: "runtime", check: "thread"
		aliases: ["thread", "race"]
		_flags: ["-fsanitize=thread", for flag in _stack {flag}]
		compilers: {
			gcc: {flags: _flags, platforms: ["linux"]}
			clang: {flags: _flags, platforms: ["linux", "darwin"]}
			"apple-clang": flags: _flags
			rust: {
				flags: ["-Zsanitizer=thread"], platforms: _unix64, nightly: true, rebuildsStd: true
				// Without the option the test harness itself is reported, for the memcpy in its channel.
				plainStd: {options: "ignore_interceptors_accesses=1", loss: "misses races in it and may report some that its locks prevent"}
			}
			go: {flags: ["-race"], platforms: ["linux/amd64", "linux/arm64", "darwin", "windows/amd64"], variable: "GORACE"}
		}
		options: second_deadlock_stack: "1"
		optionsOn: darwin: _exitsAsOnLinux
		optimize: "-O1"
		probeFlags: ["-pthread"]
		blindedBy: [for flag in _otherRuntimes {flag}, "-fno-sanitize-thread-memory-access"]
		unfortified: true
		preload: {gcc: "tsan", clang: "tsan"}
		evidence: {symbols: ["__tsan_init", "__tsan_func_entry"], code: ["tsan.module_ctor"], prefix: "__tsan_"}
		reports: {variable: "TSAN_OPTIONS", banner: "ThreadSanitizer", buildOptions: "halt_on_error=0:exitcode=0", defaults: "report_bugs=1"}
		// By default, a race hides all later ones on its variable.
		recovery: {options: "halt_on_error=0:exitcode=0:abort_on_error=1:suppress_equal_addresses=0", status: 66}
	}, {
		name: "msan", kind: "runtime", check: "memory"
		aliases: ["memory"]
		compilers: {
			clang: {flags: ["-fsanitize=memory", "-fsanitize-memory-track-origins", for flag in _stack {flag}], platforms: ["linux"]}
			rust: {flags: ["-Zsanitizer=memory", "-Zsanitizer-memory-track-origins"], platforms: ["linux"], nightly: true, rebuildsStd: true}
			go: {flags: ["-msan"], platforms: ["linux/amd64", "linux/arm64"], family: "clang", cgo: true}
		}
		plants: stack: "read of an uninitialised local"
		blindedBy: [for flag in _otherRuntimes {flag}, "-ftrivial-auto-var-init=*", "-enable-trivial-auto-var-init-zero*"]
		unfortified: true
		evidence: {symbols: ["__msan_init", "__msan_warning"], code: ["msan.module_ctor"], prefix: "__msan_"}
		reports: {variable: "MSAN_OPTIONS", banner: "MemorySanitizer", defaults: "poison_in_malloc=1:report_umrs=1"}
		recovery: {compiled: true, options: "halt_on_error=0:exitcode=0:abort_on_error=1", status: 1}
	}, {
		name: "ubsan", kind: "runtime", check: "undefined"
		aliases: ["undefined"]
		joins: ["asan", "lsan", "tsan", "msan"]
		parts: [
			"alignment", "bool", "bounds", "builtin", "enum", "float-cast-overflow", "function", "integer",
			"integer-divide-by-zero", "nonnull-attribute", "null", "object-size", "pointer-overflow", "return",
			"returns-nonnull-attribute", "shift", "signed-integer-overflow", "unreachable", "vla-bound", "vptr",
		]
		_flags: ["-fsanitize=undefined", for flag in _stack {flag}]
		compilers: {
			gcc: {flags: _flags, platforms: ["linux"]}
			// Neither LLVM nor MSYS2 builds the runtime for Windows on arm64.
			clang: {flags: _flags, platforms: ["linux", "darwin", "freebsd", "windows/amd64", "windows/386"]}
			"apple-clang": flags: _flags
			"clang-cl": {flags: ["-fsanitize=undefined", "/Z7"], platforms: ["windows/amd64"]}
		}
		options: {halt_on_error: "1", print_stacktrace: "1"}
		optionsOn: darwin: _exitsAsOnLinux
		emulated: ["*"]
		blindedBy: [for flag in _otherRuntimes {flag}, "-fsanitize-trap*", "-fsanitize-undefined-trap-on-error"]
		// gcc's libraries bring theirs along.
		preload: {gcc: "", clang: "ubsan_standalone"}
		evidence: {symbols: ["__ubsan_handle_"], code: ["-fsanitize=undefined"], prefix: "__ubsan_", sparse: true}
		reports: {
			variable:   "UBSAN_OPTIONS", banner:             "UndefinedBehaviorSanitizer", kindInSummary: true
			logOptions: "report_error_type=1", buildOptions: "halt_on_error=0"
		}
		recovery: {compiled: true, options: "halt_on_error=0", status: 1}
	}, {
		name: "safestack", kind: "hardening", check: "safe-stack"
		aliases: ["safe-stack"]
		joins: ["ubsan"]
		compilers: clang: {flags: ["-fsanitize=safe-stack", "-g"], platforms: ["linux/amd64", "linux/arm64"]}
		evidence: {symbols: ["__safestack_unsafe_stack_ptr"], prefix: "__safestack_", sparse: true}
	}, {
		name: "valgrind", kind: "checker", program: "valgrind"
		arguments: ["--leak-check=full", "--show-leak-kinds=definite", "--errors-for-leak-kinds=definite", "--num-callers=30"]
		compilers: {
			gcc: {flags: ["-g"], platforms: ["linux"]}
			// Valgrind before 3.20 cannot read clang's DWARF 5.
			clang: {flags: ["-gdwarf-4"], platforms: ["linux"]}
			rust: platforms: ["linux"]
		}
	}, {
		name: "miri", kind: "interpreter"
		compilers: rust: nightly: true
	}, for tool in ["memcheck", "racecheck", "initcheck", "synccheck"] {
		name: "cuda-\(tool)", kind: "gpu", gpu: "nvidia", program: "compute-sanitizer"
		// --require-cuda-init stays on: without it, a failed test that never used CUDA exits 0.
		arguments: ["--tool", tool, "--error-exitcode", "86"]
		recovery: arguments: ["--error-exitcode", "0", "--print-limit", "0", if tool == "memcheck" for word in ["--destroy-on-device-error", "kernel"] {word}]
		compilers: {for compiler in ["gcc", "clang", "msvc", "rust", "go"] {(compiler): platforms: ["linux", "windows"]}}
	}]

	// Where a folder has the markers of several, the first wins: a Makefile beside any other only calls it.
	systems: [..._system]
	systems: [{
		name: "cargo", language: "rust", markers: ["Cargo.toml"], goPatterns: true
		keys: _byName
	}, {
		name: "go", language: "go", markers: ["go.mod"], goPatterns: true
		keys: _byName
	}, {
		name: "cmake", language: "c", markers: ["CMakeLists.txt"], usesMSVC: true
		top:  #"(?im)^\s*(project|cmake_minimum_required)\s*\("#
		keys: ["project.preset", "test.preset", "project.defines", for key in _byLabel {key}]
	}, {
		name: "meson", language: "c", markers: ["meson.build"], usesMSVC: true, goPatterns: true
		top:  #"(?m)^\s*project\s*\("#
		keys: ["project.defines", for key in _byLabel {key}]
	}, {
		name: "autotools", language: "c", markers: ["configure.ac", "configure.in", "configure"], inTree: true, goPatterns: true
		types: _flagTypes
		keys: ["project.defines", for key in _byName {key}]
	}, {
		name: "make", language: "c", markers: ["GNUmakefile", "Makefile", "makefile"], inTree: true, chores: true
		types: _flagTypes
		keys: ["project.defines"]
	}]

	// GitHub's hosted labels, by their form, so that later ones are known too. The first match counts.
	hosted: [
		{match: "ubuntu-(latest|[0-9]+\\.[0-9]+)-arm", os: "linux", arch: "arm64"},
		{match: "ubuntu-(latest|slim|[0-9]+\\.[0-9]+)", os: "linux", arch: "amd64"},
		{match: "macos-(1[0-3]|(latest|[0-9]+)-(intel|large))", os: "darwin", arch: "amd64"},
		{match: "macos-(latest|[0-9]+)(-xlarge)?", os: "darwin", arch: "arm64"},
		{match: "xcode-[0-9]+(-xlarge)?", os: "darwin", arch: "arm64"},
		{match: "windows-(latest|[0-9]+)(-vs[0-9]+)?-arm(64)?", os: "windows", arch: "arm64"},
		{match: "windows-(latest|[0-9]+)(-vs[0-9]+)?", os: "windows", arch: "amd64"},
	]
	// What people call toolchains and targets that have another name here.
	otherNames: {
		toolchain: {
			for name in ["cl", "vs", "vc", "visual-studio"] {(name): "msvc"}
			for name in ["ucrt64", "mingw64", "mingw32", "clang64", "clangarm64"] {(name): "msys2-\(name)"}
			msys2: "msys2-ucrt64", msys: "msys2-ucrt64", "mingw-w64": "mingw", "llvm-mingw": "msys2-clang64"
		}
		target: {wine: "wine-x64", wine64: "wine-x64", "qemu-arm64": "qemu-aarch64", "windows-arm64": "windows-11-arm", "windows-arm": "windows-11-arm"}
	}
	// Offered for a misspelt target.
	hostedExamples: ["ubuntu-latest", "ubuntu-24.04", "ubuntu-24.04-arm", "ubuntu-22.04", "macos-latest", "macos-15", "macos-15-intel", "windows-latest", "windows-2025", "windows-2022", "windows-11-arm"]

	// The words of a runner's label, or of a target's `os` and `arch`, as GOOS and GOARCH.
	osWords: {linux: "linux", ubuntu: "linux", debian: "linux", macos: "darwin", mac: "darwin", darwin: "darwin", osx: "darwin", xcode: "darwin", windows: "windows", win: "windows"}
	archWords: {x64: "amd64", amd64: "amd64", x86_64: "amd64", arm64: "arm64", aarch64: "arm64"}
	// What `arch` takes besides. No machine is asked for by these: a label's x86 is mostly part of x86-64.
	x86Words: ["x86", "i386", "i686"]

	targets: {
		for name, gnu in {aarch64: "aarch64-linux-gnu", arm: "arm-linux-gnueabihf", riscv64: "riscv64-linux-gnu", ppc64le: "powerpc64le-linux-gnu", s390x: "s390x-linux-gnu", i386: "i686-linux-gnu"} {
			"qemu-\(name)": {triple: gnu, emulator: "qemu-\(name)"}
		}
		"wine-x64": {triple: "x86_64-w64-mingw32", emulator: "wine"}
	}

	// By the first part of a triple. `gnu` is that part in the cross gcc's name, where it differs.
	processors: [string]: {name: string, gnu?: string, goArch: string, rust: string, bigEndian: bool | *false}
	processors: {
		aarch64: {name: "aarch64", goArch: "arm64", rust: "aarch64"}
		arm: {name: "arm", goArch: "arm", rust: "armv7"}
		armv7: {name: "arm", gnu: "arm", goArch: "arm", rust: "armv7"}
		i386: {name: "i686", gnu: "i686", goArch: "386", rust: "i686"}
		i686: {name: "i686", goArch: "386", rust: "i686"}
		loongarch64: {name: "loongarch64", goArch: "loong64", rust: "loongarch64"}
		mips: {name: "mips", goArch: "mips", rust: "mips", bigEndian: true}
		mipsel: {name: "mips", goArch: "mipsle", rust: "mipsel"}
		mips64: {name: "mips64", goArch: "mips64", rust: "mips64", bigEndian: true}
		mips64el: {name: "mips64", goArch: "mips64le", rust: "mips64el"}
		powerpc: {name: "ppc", goArch: "", rust: "powerpc", bigEndian: true}
		powerpc64: {name: "ppc64", goArch: "ppc64", rust: "powerpc64", bigEndian: true}
		powerpc64le: {name: "ppc64le", goArch: "ppc64le", rust: "powerpc64le"}
		riscv64: {name: "riscv64", goArch: "riscv64", rust: "riscv64gc"}
		riscv64gc: {name: "riscv64", gnu: "riscv64", goArch: "riscv64", rust: "riscv64gc"}
		s390x: {name: "s390x", goArch: "s390x", rust: "s390x", bigEndian: true}
		sparc64: {name: "sparc64", goArch: "", rust: "sparc64", bigEndian: true}
		x86_64: {name: "x86_64", goArch: "amd64", rust: "x86_64"}
	}

	// What a benchmark's format can give. `units` count in any scale, `others` names what
	// a harness may add, and `notOn` lists by GOOS the metrics that cannot be measured there.
	benchFormats: [string]: {metrics: [...string], units?: [...string], others?: string, notOn?: [string]: [...string]}
	benchFormats: {
		time: {metrics: ["time", "cpu", "memory", "instructions"], notOn: windows: ["memory", "instructions"]}
		google: {metrics: ["time", "cpu"], others: "a counter"}
		go: {metrics: ["time"], others: "a unit"}
		criterion: {metrics: ["time", "B/s", "elements/s"], units: ["ns", "B/s", "elements/s"]}
		catch2: {metrics: ["time"], units: ["ns"]}
		libtest: {metrics: ["time", "B/s"], units: ["ns", "B/s"]}
		json: {metrics: ["time"], others: "a unit"}
		size: {metrics: ["size"], units: ["B"]}
	}

	// What the last part of a container image's name tells, with its tag. Every match counts.
	// `oldLibc` is a glibc before 2.28, in which the Node of GitHub's actions does not start.
	images: [...{match: string, manager?: string, musl?: true, oldLibc?: true}]
	images: [
		{match: #"alpine(:.*)?|.*:(.*-)?alpine[0-9.]*(-.*)?|musllinux_.*"#, manager: "apk", musl: true},
		{match: #"(fedora|centos|rockylinux|almalinux|amazonlinux|oraclelinux|ubi[0-9]+(-[a-z]+)?)(:.*)?|manylinux(1|2010|2014|_2_(28|34))_.*|.*:.*-(centos|rockylinux|ubi)[0-9]+"#, manager: "dnf"},
		{match: #"archlinux(:.*)?"#, manager: "pacman"},
		{match: #"(leap|tumbleweed)(:.*)?"#, manager: "zypper"},
		{match: #".*ubuntu[:-]?1[2468]\.(04|10)\b.*|.*:(.*-)?(precise|trusty|xenial|bionic|wheezy|jessie|stretch)(-.*)?"#, oldLibc: true},
		{match: #"debian:[789]\b.*|(centos|oraclelinux):(centos)?[567]\b.*|.*:.*-(centos|ubi)[67]|ubi7\b.*"#, oldLibc: true},
		{match: #"amazonlinux:([12]|201[0-9])\b.*|fedora:2[0-8]|manylinux(1|2010|2014|_2_24)_.*|gcc:[456]\b.*"#, oldLibc: true},
		{match: #"(debian|ubuntu|buildpack-deps)(:.*)?"#, manager: "apt"},
	]

	// What a container needs to see a vendor's GPUs.
	gpuOptions: {
		amd: ["--device /dev/kfd", "--device /dev/dri", "--group-add video"]
		nvidia: ["--gpus all"]
	}
}
