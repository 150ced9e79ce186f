// What specc adds to GitHub's workflow syntax. A key that is declared in this
// file is specc's: its scalars are text as typed, and it never reaches GitHub.
//
// @go says how a value is typed in internal/model/typed, and how it reaches the plan.
// A mapping of specc's keys is a struct, and a key of GitHub's stays as it is.
//
// On a definition:
//
//	kind=K        it is read by the reader of that name, such as Count or Words
//	as=D          it is typed as #D is
//	root          it is a struct, also if nothing else names it
//	short=KEY     a scalar or list in its place is that key's value; KEY:D adds the key, typed as #D
//	plan=T        each key fills the field of its name in plan.T
//	named         the key that it stands under fills Name
//
// On a key:
//
//	as=D          it is typed as #D is
//	manual        the compiler puts it into the plan itself
//	step="Title"  it makes a built-in step; does="…" is the remark for one with no `run`
//	measures      that step times its `run`, which may read `sweep`
package schemas

// A spec is a workflow file with a few more keys.
#Spec: {
	#WorkflowKeys
	#Definitions

	// Settings for the report, which the workflow's last job makes from all results.
	report?: #Report
} @in("a spec") @go(root)

// Settings for all of a repository's specs.
#Config: {
	#Definitions

	// The workflow `specc-check.yml`, which fails when the generated files are out of date. `false` turns it off.
	check?: #Check

	// Where a workflow gets the runner, specc's program that carries out a cell. `packed` (default) commits its source as one archive, and `source` as a tree of files.
	runner?: #Runner

	// The machine for the jobs that specc adds, such as the report. It must run Linux or macOS.
	"runs-on"?: #RunsOn
} @in("specc.yaml") @go(root)

// The findings that a repository has accepted. They fail no cell.
#Known: {
	// The version of this file's format, which is 1.
	version!: #Positive

	// The reports of sanitizers and checkers that fail no cell. `specc accept` adds to them.
	findings?: null | [...#KnownFinding]
} @in("specc-known.yaml")

#KnownFinding: {
	// The checker that reports it, such as `asan`. For a leak in an `asan` cell, it is `lsan`.
	tool!: #Verbatim

	// The finding's kind, such as `heap-buffer-overflow`.
	kind!: #Verbatim

	// The source file, from the repository's root. It is left out for a finding that has none.
	file?: #Verbatim

	// The function, with its namespaces and classes. It is left out for a finding that has none.
	function?: #Verbatim
} @in("a known finding")

#Definitions: {
	// Named toolchains for the `toolchain` axis. A definition replaces a built-in one of the same name.
	toolchains?: {[string]: #Toolchain}

	// Named machines for the `target` axis. A definition replaces a built-in one of the same name.
	targets?: {[string]: #Target}

	// Named sets of job keys, which a job takes with `extends`.
	templates?: {[string]: #Template} @go(as=Anything)
}

#Check: bool | {
	// A command that installs specc. With it, the check runs `specc lint` and `specc drift`. Without it, the check only compares the files' digests.
	install?: #Script

	// The branches whose pushes are checked, besides every pull request; `main` and `master` by default.
	branches?: #Filter
} @go(short=enabled:Switch)

// `packed` commits the runner's source as one archive, and `source` as a tree of files.
#Runner: "packed" | "source" | {
	// A repository that `specc publish` has pushed the runner to. A workflow then need not build the runner.
	from!: #Repository
} | {
	// A folder of this repository that holds specc's own source, such as a submodule.
	path!: #Inside
} @go(short=form:Name)

#Repository: =~"^[A-Za-z0-9][\\w-]*/[\\w.-]*[\\w-]$" @expect("a repository, as OWNER/NAME") @go(kind=Text)
#Inside: =~"^[^/~\\\\\\x00-\\x1f][^\\\\\\x00-\\x1f]*$" & !~"(^|/)\\.\\.(/|$)|\\$\\{\\{" @expect("a folder inside the repository, with forward slashes") @go(kind=Text)

#Report: {
	// Posts the report as one comment on the pull request, and keeps it up to date.
	comment?: bool

	// Starts the workflow for every pull request and applies its path filters inside, so that a required check never waits for a run that did not start.
	required?: bool

	// Keeps the results of each push to the default branch on the git ref `refs/specc/history`.
	history?: bool
}

// Any of these keys but `extends` makes a job managed.
#ManagedKeys: {
	#Extends
	#WholeJobKeys
	#CellKeys
}

#WholeJobKeys: {
	// The axes whose combinations the job runs. Each combination is a cell. It replaces `strategy.matrix`.
	matrix?: #Matrix

	// Which combinations run: `all` (default), or `pairwise` for a few in which every two values meet. A mapping chooses by event. Rows that `include` adds always stay.
	combine?: #Combine | {[#EventName]: #Combine}

	// Splits each cell's tests over this many machines.
	shards?: #Positive

	// `run` and `uses` steps that prepare the machine. `specc run` skips them unless you add `--setup`.
	setup?: #Setup
}

// The keys that are resolved for each cell, and so may read the matrix.
#CellKeys: {
	// The build system, and how it is configured.
	project?: #System | #Project | #MatrixExpr

	// Inputs of actions/checkout, or `false` for no checkout. A job whose steps check out its own repository gets no second one.
	checkout?: bool | {[string]: #Value} | #MatrixExpr @go(manual)

	// Packages to install: a list for apt, or a list for each manager. One scalar is split as shell words.
	packages?: #Words | #Packages

	// Folders to put on `PATH`.
	path?: #Texts

	// The compiler cache that CI keeps for each cell: ccache, or cargo's or Go's. On by default.
	cache?: #Switch | #Cache

	// Settings for the cell's sanitizers, such as suppressions and options.
	sanitize?: #Sanitize | #MatrixExpr @go(manual)

	// Measures which lines the tests run.
	coverage?: #Switch | #Coverage @go(manual)

	// Kernel settings for the length of the cell. If the kernel lacks one, the cell prints a note and goes on.
	sysctl?: {[string]: #Text} | #MatrixExpr

	// Filesystems to mount, each at `$SPECC_FS_<NAME>`.
	filesystems?: {[#Identifier]: #Filesystem | #MatrixExpr} | #MatrixExpr

	// Maps an artifact's name to globs of files, which are uploaded whether the cell passes or fails.
	artifacts?: {[string]: #Texts} | #MatrixExpr @go(manual)

	// Globs of files to print when the cell fails.
	logs?: #Texts
} @go(root, plan=Cell)

#Extends: {
	// Templates to start from, in order. Mappings are merged, lists are replaced, and the job's own values win. This key alone does not make a job managed.
	extends?: #Literal | [...#Literal]
}

// Any other key is a free axis.
#Matrix: {
	// Compilers: a built-in name such as `gcc`, `clang-18` or `rust-nightly`, or one from `toolchains`.
	toolchain?: #Axis

	// Checkers: `none`, a name such as `asan`, `tsan` or `valgrind`, or several joined with `+`, as in `asan+ubsan`.
	sanitizer?: #Axis

	// Machines: the label of one that GitHub hosts, a `qemu-` target, `wine-x64`, or one from `targets`.
	target?: #Axis

	// Rows that extend combinations or add new ones, as on GitHub. A new row may set its `id`.
	include?: #Row | [...#Row]

	// Rows that take combinations out, as on GitHub.
	exclude?: #Row | [...#Row]

	[!~"^(toolchain|sanitizer|target|include|exclude)$"]: #Literal | {[string]: #Data} | [#Data, ...#Data]
} @go(kind=Raw)

#Axis: #Literal | [#Literal, ...#Literal] @expect("a name or a list of names")
#Row: {[string]: #Data}
#Data: #Literal | null | [...#Data] | {[string]: #Data} @go(kind=Raw)
#Combine: "all" | "pairwise"
#System:  "cmake" | "meson" | "make" | "autotools" | "cargo" | "go"

#Project: {
	// The build system. Required, here or in a template.
	system?: #System | #MatrixExpr @go(manual)

	// The project's folder, from the repository root.
	dir?: #Text

	// A CMake configure preset.
	preset?: #Text

	// The build type, such as `debug`, `release` or a name of the build system's own. The default is the preset's type, else `release` in a job with `bench` or `profile`, else `debug`.
	type?: #Text

	// Settings for the build system, such as CMake's `-D` and make's variables.
	defines?: {[string]: #Value} | #MatrixExpr

	// More arguments for configuring. One scalar is split as shell words.
	args?: #Words
} @go(short=system, plan=Project)

#Packages: {
	// For Debian and Ubuntu.
	apt?: #Words

	// For Alpine.
	apk?: #Words

	// For Fedora, Red Hat and their relatives.
	dnf?: #Words

	// For Arch.
	pacman?: #Words

	// For macOS.
	brew?: #Words

	// For Windows.
	choco?: #Words

	// For MSYS2, when the toolchain is `mingw` or one of MSYS2's. The suffix `:p`, as in `zlib:p`, picks the package for the cell's MSYS2 environment.
	msys2?: #Words

	// Python packages, on any system.
	pip?: #Words
} @go(short=apt, plan=Packages)

#Cache: {
	// The size limit of ccache's cache.
	size?: #Size

	// More folders to keep between runs.
	paths?: #Texts
} @go(short=enabled:Switch, plan=Cache)

// Any other key is a sanitizer's name, with settings that add to its defaults.
#Sanitize: {
	// A folder of suppression files that are named after their tools, such as `asan.supp` and `tsan.supp`.
	suppressions?: #Text

	// With `false`, specc adds no sanitizer flags, and the project's own build must add them. specc still checks that the code is instrumented.
	instrument?: #Switch

	// Reports that a test causes on purpose.
	expect?: #Expected | [...#Expected] | #MatrixExpr

	// Globs of C and C++ source files to compile without the sanitizer. The cell's result lists them.
	skip?: #Texts

	[!~"^(suppressions|instrument|expect|skip)$"]: #Tuning | #MatrixExpr
} @go(plan=Sanitize)

#Expected: {
	// The kind of report, such as `heap-buffer-overflow`.
	kind?: #Text

	// The source file that the report points at, without a line.
	file?: #Text

	// The function that the report points at, or a glob of its name.
	function?: #Text

	// The program that causes it.
	program?: #Text
} @go(plan=Expected)

#Tuning: {
	// More compiler flags.
	flags?: #Words

	// More run-time options: a mapping, or one string as in `ASAN_OPTIONS`.
	options?: #Text | {[string]: #Value} @go(manual)

	// A suppressions file.
	suppressions?: #Text
} @go(plan=Tuning)

#Coverage: {
	// Globs of the files that count. By default, all but system and fetched code.
	include?: #Texts

	// Globs of files that do not count.
	exclude?: #Texts

	// The least share of all lines that the tests must run.
	min?: #Percent

	// The least share of a pull request's changed lines that the tests must run.
	"min-patch"?: #Percent

	// The least share of all branches that the tests must take.
	"min-branch"?: #Percent

	// The percentage points by which line coverage may fall, compared with the change's base commit.
	"max-drop"?: #Percent

	// `false` leaves Rust's test code out of the total. Test code never counts for `min-patch`.
	tests?: #Switch
} @go(short=enabled:Switch, plan=Coverage)

#Filesystem: {
	// The kind of filesystem. ext4 and xfs are made on a loop device.
	type!: "ext4" | "xfs" | "tmpfs" | #Expr

	// The filesystem's size.
	size?: #Size
} @go(plan=Filesystem, named)

#Toolchain: {
	// Toolchains to start from. Several are combined, as in `[clang-18, rust-nightly]`.
	like?: #Literal | [...#Literal]

	// The folder that the toolchain is installed in.
	root?: #Text

	// The C compiler.
	cc?: #Text

	// The C++ compiler.
	cxx?: #Text

	// The CUDA compiler.
	cuda?: #Text

	// The HIP compiler.
	hip?: #Text

	// Packages that provide the toolchain.
	packages?: #Words | #Packages

	#Surroundings
} @in("a toolchain")

#Target: {
	// A target to start from.
	like?: #Literal

	// The machine's labels, as on GitHub. A job's own `runs-on` wins.
	"runs-on"?: #RunsOn

	// The machine's system, if its labels do not say: `linux`, `macos` or `windows`.
	os?: #Literal

	// The architecture to build for: `x64`, `arm64` or `x86`. If the labels name no architecture, `x64` or `arm64` also says what the machine is.
	arch?: #Literal

	// The container to run in. A job's own `container` wins.
	container?: #Container

	// The GNU triple to cross-compile for, such as `aarch64-linux-gnu`.
	triple?: #Literal

	// The command that runs cross-compiled programs.
	emulator?: #Words

	// The devices that the machine must have.
	gpu?: #GPU

	// Processor features that the machine must have, such as `avx2`.
	cpu?: #Literal | [...#Literal]

	// Whether pull requests from forks run here. False by default on a self-hosted target. It is no security boundary: a fork can edit the workflow.
	forks?: bool

	#Surroundings
} @in("a target")

#Surroundings: {
	// Variables for every step of a cell.
	env?: {[string]: #Value}

	// Folders to put on `PATH`.
	path?: #Texts

	// `run` and `uses` steps that prepare the machine, before the job's own.
	setup?: #Setup
} @go(root)

#GPU: {
	// Who makes the devices.
	vendor!: "amd" | "nvidia"

	// The devices' architecture, such as `gfx942` or `sm_90`.
	arch?: #Literal

	// How many devices are needed; 1 by default.
	count?: #Positive
}

#Setup: #SetupStep | [...#SetupStep] @expect("a list of steps")
#SetupStep: #RunStep | #UsesStep @in("a setup step") @go(as=Step)

// A bare word takes the defaults.
#BuiltinStep: "build" | "test" | {
	#StepKeys
	#ScriptKeys

	// Configures and builds the project, into `$SPECC_BUILD`.
	build!: null | #Build @go(step="Build", does="configures and builds")
} | {
	#StepKeys
	#ScriptKeys

	// Runs the tests. A step that ran none fails.
	test!: null | #Test @go(step="Test", does="runs the tests")
} | {
	#StepKeys
	#ScriptKeys

	// Benchmarks a command, and can compare it with another commit.
	bench!: #Bench @go(step="Benchmark", measures)
} | {
	#StepKeys
	#ScriptKeys

	// Shows where a command spends its time. Its timings do not count as benchmark results.
	profile!: #Profile @go(step="Profile", measures)
}

#RetryKey: {
	// How often to try the step, counting the first attempt. Any step of a managed job but `uses` takes it. A `test` step reruns only the failed tests, and marks those that then pass as flaky.
	retry?: #Positive | #Retry | #Expr
}

#Retry: {
	// The number of attempts, counting the first.
	attempts!: #Positive | #Expr

	// The pause between attempts.
	wait?: #Duration
} @go(short=attempts, plan=Retry)

#Build: {
	// What to build; by default, everything.
	targets?: #Texts

	// More arguments for the build command. One scalar is split as shell words.
	args?: #Words

	// A script that builds, in place of the build system's commands.
	run?: #Script @go(manual)
} @go(plan=Build)

#Test: {
	// Runs only the tests whose names match.
	filter?: #Text

	// Leaves out the tests whose names match.
	exclude?: #Text

	// Runs only the tests with these labels.
	labels?: #Texts

	// Leaves out the tests with these labels.
	"exclude-labels"?: #Texts

	// A CMake test preset, whose filter, variables and settings apply to the cell's own build.
	preset?: #Text

	// More arguments for the test command. One scalar is split as shell words.
	args?: #Words

	// A name for these tests. Each suite gets coverage of its own.
	suite?: #Text

	// A script that runs the tests, in place of the build system's command.
	run?: #Script @go(manual)

	// How `run` reports its tests. Without it their count is shown as unknown.
	format?: "junit" | "tap" | #Expr
} @go(plan=Test)

#Measured: {
	// The command to measure. It reads the values of `sweep` as `${{ sweep.NAME }}`.
	run!: #Script @go(manual)

	// Named lists or ranges of values. The command is measured for every combination, which is called a point.
	sweep?: {[#Identifier]: #Texts | #Range} | #MatrixExpr

	// What to compare with: `base` (the pull request's base, or the commit before the push), any ref, or `{tag: GLOB}`. An empty value turns the comparison off.
	baseline?: #Value | #Baseline @go(manual)
} @go(root)

#Baseline: {
	// The nearest tag before this commit that matches this pattern, as in `v*`.
	tag!: #Text
} @go(short=ref:Text)

#Range: {
	// The first value.
	from!: #Amount

	// The value to stop at, which is included.
	to!: #Amount

	// Multiplies each value to give the next.
	factor?: #Amount

	// Is added to each value to give the next; 1 by default.
	step?: #Amount
} @go(short=values:Texts, plan=Axis, named)

#Bench: {
	#Measured

	// The format in which the command reports its figures. With `time` (default), specc times the whole process instead.
	format?: "time" | "google" | "go" | "criterion" | "catch2" | "libtest" | "json" | "size" | #Expr

	// An untimed script that runs once before measuring, for your commit and for the baseline.
	prepare?: #Script @go(manual)

	// The number of first runs of each point that do not count.
	warmup?: #Count | #Expr

	// The least number of runs of each point, for your commit and for the baseline. Sampling goes on until the verdict is clear or `budget` is spent.
	samples?: #Positive | #Expr

	// How many times to measure the whole sweep, each time with its own warm-up.
	trials?: #Positive | #Expr

	// A value of `sweep`, as in `{impl: scalar}`. The other values are reported as speed-ups over it.
	reference?: {[string]: #Text} | #MatrixExpr

	// The slowdown against the baseline that fails the step.
	gate?: #Share | #Gate @go(manual)

	// What is compared: `time` (default), `cpu`, `memory`, `instructions`, or a unit that the harness reports. With a list, each metric is reported separately.
	metric?: #Texts @go(manual)

	// Whether `lower` or `higher` is better, if the harness does not say. Give one word for all metrics, a mapping by name, or a list in the order of `metric`.
	better?: #Better | [...#Better] | {[string]: #Better} @go(as=Data, manual)

	// The most time to spend on sampling.
	budget?: #Duration
} @go(plan=Bench)

#Gate: {
	// The slowdown of any one benchmark that fails the step.
	each?: #Share

	// The slowdown of the geometric mean of all benchmarks that fails the step.
	geomean?: #Share

	// Limits that replace `each` for the benchmarks whose names match a pattern, as in `{"Parse*": 10%}`.
	"by-name"?: {[string]: #Share} | #MatrixExpr

	// Also fails the step when something could not be checked: a verdict is inconclusive, a benchmark is gone, the baseline cannot run a point, or nothing was compared.
	strict?: #Switch
} @go(short=each)

#Better: "lower" | "higher" | #Expr

#Profile: {
	#Measured

	// What to collect; `counters` by default.
	tools?: #Tool | [...#Tool]

	// The perf events that `counters` counts.
	events?: #Texts

	// The number of runs that `timeline` traces.
	samples?: #Positive | #Expr
} @go(plan=Profile)

#Tool: "counters" | "stacks" | "syscalls" | "timeline" | #Expr

// Scalars.

#Text:       string | number | bool                               @expect("text") @go(kind=Text)
#Literal:    !~"\\$\\{\\{" | number | bool                        @expect("text") @go(kind=Text)
#Verbatim:   =~"\\S" | number | bool                              @expect("text") @go(kind=Text)
#Script:     =~"\\S" | number | bool                              @expect("a script") @go(kind=Text)
#Identifier: =~"^[A-Za-z_][\\w-]*$"                               @expect("a name of letters, digits, _ and - that starts with a letter or _")
#Count:      int & >=0 | =~"^[0-9]+$"                             @expect("a whole number") @go(kind=Count)
#Positive:   int & >=1 | =~"^0*[1-9][0-9]*$"                      @expect("a whole number above 0") @go(kind=Count)
#Amount:     number | =~"^-?[0-9]+(\\.[0-9]+)?$" | #Expr          @expect("a number") @go(kind=Number)
#Size:       int & >=1 | =~"^[0-9]+(\\.[0-9]+)? ?([kKmMgGtT]i?)?[bB]?$" | #Expr @expect("a size such as 500M or 2G") @go(kind=Size)
#Percent:    >=0 & <=100 | =~"^(100(\\.0+)?|[0-9]?[0-9](\\.[0-9]+)?) ?%?$" | #Expr @expect("a percentage from 0 to 100") @go(kind=Percent)
#Share:      >=0 | =~"^[0-9]+(\\.[0-9]+)? ?%?$" | #Expr           @expect("a percentage such as 3%") @go(kind=Percent)
#Duration:   >=0 | =~"^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$" | =~"^[0-9]+$" | #Expr @expect("a duration such as 30s or 5m") @go(kind=Duration)
#Texts: #Text | [...#Text]

// One scalar is split as shell words.
#Words: #Text | [...#Text] @go(kind=Words)

// An expression of `matrix` alone, which is resolved when compiling.
#MatrixExpr: =~"\\$\\{\\{[\\s\\S]*\\bmatrix\\b"
