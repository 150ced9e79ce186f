// Code generated from schemas/*.cue by "go generate ./schemas". DO NOT EDIT.

package typed

import "example.com/specc/runner/plan"

// Baseline is #Baseline.
type Baseline struct {
	Place
	// The nearest tag before this commit that matches this pattern, as in `v*`.
	Tag Text
	// What stands in place of the mapping.
	Ref Text
}

// Baseline reads #Baseline.
func (r Reader) Baseline(at Place) (v Baseline) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Tag = r.Text(at.At("tag"))
	v.Ref = r.Text(short(at, "ref"))
	return v
}

// Bench is #Bench.
type Bench struct {
	Place
	// The command to measure. It reads the values of `sweep` as `${{ sweep.NAME }}`.
	Run Text
	// Named lists or ranges of values. The command is measured for every combination, which is called a point.
	Sweep Map[Range]
	// What to compare with: `base` (the pull request's base, or the commit before the push), any ref, or `{tag: GLOB}`. An empty value turns the comparison off.
	Baseline Baseline
	// The format in which the command reports its figures. With `time` (default), specc times the whole process instead.
	Format Text
	// An untimed script that runs once before measuring, for your commit and for the baseline.
	Prepare Text
	// The number of first runs of each point that do not count.
	Warmup Count
	// The least number of runs of each point, for your commit and for the baseline. Sampling goes on until the verdict is clear or `budget` is spent.
	Samples Count
	// How many times to measure the whole sweep, each time with its own warm-up.
	Trials Count
	// A value of `sweep`, as in `{impl: scalar}`. The other values are reported as speed-ups over it.
	Reference Map[Text]
	// The slowdown against the baseline that fails the step.
	Gate Gate
	// What is compared: `time` (default), `cpu`, `memory`, `instructions`, or a unit that the harness reports. With a list, each metric is reported separately.
	Metric List[Text]
	Better Raw
	// The most time to spend on sampling.
	Budget Duration
}

// Bench reads #Bench.
func (r Reader) Bench(at Place) (v Bench) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Run = r.Text(at.At("run"))
	v.Sweep = mapping(r.settled(at.At("sweep")), r.Range)
	v.Baseline = r.Baseline(at.At("baseline"))
	v.Format = r.Text(at.At("format"))
	v.Prepare = r.Text(at.At("prepare"))
	v.Warmup = r.Count(at.At("warmup"))
	v.Samples = r.Count(at.At("samples"))
	v.Trials = r.Count(at.At("trials"))
	v.Reference = mapping(r.settled(at.At("reference")), r.Text)
	v.Gate = r.Gate(at.At("gate"))
	v.Metric = list(at.At("metric"), r.Text)
	v.Better = r.Raw(at.At("better"))
	v.Budget = r.Duration(at.At("budget"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Bench) Plan() (p plan.Bench) {
	p.Sweep = planned(v.Sweep.Items, Range.Plan)
	p.Format = v.Format.Plan()
	p.Warmup = v.Warmup.Plan()
	p.Samples = v.Samples.Plan()
	p.Trials = v.Trials.Plan()
	p.Reference = Variables(v.Reference)
	p.Budget = v.Budget.Plan()
	return p
}

// Build is #Build.
type Build struct {
	Place
	// What to build; by default, everything.
	Targets List[Text]
	// More arguments for the build command. One scalar is split as shell words.
	Args Words
	// A script that builds, in place of the build system's commands.
	Run Text
}

// Build reads #Build.
func (r Reader) Build(at Place) (v Build) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Targets = list(at.At("targets"), r.Text)
	v.Args = r.Words(at.At("args"))
	v.Run = r.Text(at.At("run"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Build) Plan() (p plan.Build) {
	p.Targets = Texts(v.Targets)
	p.Args = Texts(v.Args)
	return p
}

// Cache is #Cache.
type Cache struct {
	Place
	// The size limit of ccache's cache.
	Size Size
	// More folders to keep between runs.
	Paths List[Text]
	// What stands in place of the mapping.
	Enabled Switch
}

// Cache reads #Cache.
func (r Reader) Cache(at Place) (v Cache) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Size = r.Size(at.At("size"))
	v.Paths = list(at.At("paths"), r.Text)
	v.Enabled = r.Switch(short(at, "enabled"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Cache) Plan() (p plan.Cache) {
	p.Size = v.Size.Plan()
	p.Paths = Texts(v.Paths)
	p.Enabled = v.Enabled.Plan()
	return p
}

// CellKeys is #CellKeys.
type CellKeys struct {
	Place
	// The build system, and how it is configured.
	Project Project
	// Inputs of actions/checkout, or `false` for no checkout. A job whose steps check out its own repository gets no second one.
	Checkout Map[Text]
	// Packages to install: a list for apt, or a list for each manager. One scalar is split as shell words.
	Packages Packages
	// Folders to put on `PATH`.
	Path List[Text]
	// The compiler cache that CI keeps for each cell: ccache, or cargo's or Go's. On by default.
	Cache Cache
	// Settings for the cell's sanitizers, such as suppressions and options.
	Sanitize Sanitize
	// Measures which lines the tests run.
	Coverage Coverage
	// Kernel settings for the length of the cell. If the kernel lacks one, the cell prints a note and goes on.
	Sysctl Map[Text]
	// Filesystems to mount, each at `$SPECC_FS_<NAME>`.
	Filesystems Map[Filesystem]
	// Maps an artifact's name to globs of files, which are uploaded whether the cell passes or fails.
	Artifacts Map[List[Text]]
	// Globs of files to print when the cell fails.
	Logs List[Text]
}

// CellKeys reads #CellKeys.
func (r Reader) CellKeys(at Place) (v CellKeys) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Project = r.Project(at.At("project"))
	v.Checkout = mapping(at.At("checkout"), r.Text)
	v.Packages = r.Packages(at.At("packages"))
	v.Path = list(at.At("path"), r.Text)
	v.Cache = r.Cache(at.At("cache"))
	v.Sanitize = r.Sanitize(at.At("sanitize"))
	v.Coverage = r.Coverage(at.At("coverage"))
	v.Sysctl = mapping(r.settled(at.At("sysctl")), r.Text)
	v.Filesystems = mapping(r.settled(at.At("filesystems")), r.Filesystem)
	v.Artifacts = mapping(r.settled(at.At("artifacts")), func(at Place) List[Text] { return list(at, r.Text) })
	v.Logs = list(at.At("logs"), r.Text)
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v CellKeys) Plan() (p plan.Cell) {
	p.Project = v.Project.Plan()
	p.Packages = v.Packages.Plan()
	p.Path = Texts(v.Path)
	p.Cache = v.Cache.Plan()
	p.Sysctl = Variables(v.Sysctl)
	p.Filesystems = planned(v.Filesystems.Items, Filesystem.Plan)
	p.Logs = Texts(v.Logs)
	return p
}

// Check is #Check.
type Check struct {
	Place
	// A command that installs specc. With it, the check runs `specc lint` and `specc drift`. Without it, the check only compares the files' digests.
	Install Text
	// The branches whose pushes are checked, besides every pull request; `main` and `master` by default.
	Branches List[Text]
	// What stands in place of the mapping.
	Enabled Switch
}

// Check reads #Check.
func (r Reader) Check(at Place) (v Check) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Install = r.Text(at.At("install"))
	v.Branches = list(at.At("branches"), r.Text)
	v.Enabled = r.Switch(short(at, "enabled"))
	return v
}

// Config is #Config.
type Config struct {
	Place
	// Named toolchains for the `toolchain` axis. A definition replaces a built-in one of the same name.
	Toolchains Map[Toolchain]
	// Named machines for the `target` axis. A definition replaces a built-in one of the same name.
	Targets   Map[Target]
	Templates Raw
	// The workflow `specc-check.yml`, which fails when the generated files are out of date. `false` turns it off.
	Check Check
	// Where a workflow gets the runner, specc's program that carries out a cell. `packed` (default) commits its source as one archive, and `source` as a tree of files.
	Runner Runner
	// The machine for the jobs that specc adds, such as the report. It must run Linux or macOS.
	RunsOn Raw
}

// Config reads #Config.
func (r Reader) Config(at Place) (v Config) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Toolchains = mapping(r.settled(at.At("toolchains")), r.Toolchain)
	v.Targets = mapping(r.settled(at.At("targets")), r.Target)
	v.Templates = r.Raw(at.At("templates"))
	v.Check = r.Check(at.At("check"))
	v.Runner = r.Runner(at.At("runner"))
	v.RunsOn = r.Raw(at.At("runs-on"))
	return v
}

// Container is #Container.
type Container struct {
	Place
	Image       Text
	Options     Words
	Env         Map[Text]
	Ports       Raw
	Volumes     List[Text]
	Credentials Raw
}

// Container reads #Container.
func (r Reader) Container(at Place) (v Container) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Image = r.Text(short(at, "image"))
	v.Options = r.Words(at.At("options"))
	v.Env = mapping(r.settled(at.At("env")), r.Text)
	v.Ports = r.Raw(at.At("ports"))
	v.Volumes = list(at.At("volumes"), r.Text)
	v.Credentials = r.Raw(at.At("credentials"))
	return v
}

// Coverage is #Coverage.
type Coverage struct {
	Place
	// Globs of the files that count. By default, all but system and fetched code.
	Include List[Text]
	// Globs of files that do not count.
	Exclude List[Text]
	// The least share of all lines that the tests must run.
	Min Percent
	// The least share of a pull request's changed lines that the tests must run.
	MinPatch Percent
	// The least share of all branches that the tests must take.
	MinBranch Percent
	// The percentage points by which line coverage may fall, compared with the change's base commit.
	MaxDrop Percent
	// `false` leaves Rust's test code out of the total. Test code never counts for `min-patch`.
	Tests Switch
	// What stands in place of the mapping.
	Enabled Switch
}

// Coverage reads #Coverage.
func (r Reader) Coverage(at Place) (v Coverage) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Include = list(at.At("include"), r.Text)
	v.Exclude = list(at.At("exclude"), r.Text)
	v.Min = r.Percent(at.At("min"))
	v.MinPatch = r.Percent(at.At("min-patch"))
	v.MinBranch = r.Percent(at.At("min-branch"))
	v.MaxDrop = r.Percent(at.At("max-drop"))
	v.Tests = r.Switch(at.At("tests"))
	v.Enabled = r.Switch(short(at, "enabled"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Coverage) Plan() (p plan.Coverage) {
	p.Include = Texts(v.Include)
	p.Exclude = Texts(v.Exclude)
	p.Min = v.Min.Plan()
	p.MinPatch = v.MinPatch.Plan()
	p.MinBranch = v.MinBranch.Plan()
	p.MaxDrop = v.MaxDrop.Plan()
	p.Tests = v.Tests.Plan()
	p.Enabled = v.Enabled.Plan()
	return p
}

// Expected is #Expected.
type Expected struct {
	Place
	// The kind of report, such as `heap-buffer-overflow`.
	Kind Text
	// The source file that the report points at, without a line.
	File Text
	// The function that the report points at, or a glob of its name.
	Function Text
	// The program that causes it.
	Program Text
}

// Expected reads #Expected.
func (r Reader) Expected(at Place) (v Expected) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Kind = r.Text(at.At("kind"))
	v.File = r.Text(at.At("file"))
	v.Function = r.Text(at.At("function"))
	v.Program = r.Text(at.At("program"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Expected) Plan() (p plan.Expected) {
	p.Kind = v.Kind.Plan()
	p.File = v.File.Plan()
	p.Function = v.Function.Plan()
	p.Program = v.Program.Plan()
	return p
}

// Filesystem is #Filesystem.
type Filesystem struct {
	Place
	// The kind of filesystem. ext4 and xfs are made on a loop device.
	Type Text
	// The filesystem's size.
	Size Size
}

// Filesystem reads #Filesystem.
func (r Reader) Filesystem(at Place) (v Filesystem) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Type = r.Text(at.At("type"))
	v.Size = r.Size(at.At("size"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Filesystem) Plan() (p plan.Filesystem) {
	p.Name = v.Key.Text
	p.Type = v.Type.Plan()
	p.Size = v.Size.Plan()
	return p
}

// GPU is #GPU.
type GPU struct {
	Place
	// Who makes the devices.
	Vendor Text
	// The devices' architecture, such as `gfx942` or `sm_90`.
	Arch Text
	// How many devices are needed; 1 by default.
	Count Count
}

// GPU reads #GPU.
func (r Reader) GPU(at Place) (v GPU) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Vendor = r.Text(at.At("vendor"))
	v.Arch = r.Text(at.At("arch"))
	v.Count = r.Count(at.At("count"))
	return v
}

// Gate is #Gate.
type Gate struct {
	Place
	// The slowdown of any one benchmark that fails the step.
	Each Percent
	// The slowdown of the geometric mean of all benchmarks that fails the step.
	Geomean Percent
	// Limits that replace `each` for the benchmarks whose names match a pattern, as in `{"Parse*": 10%}`.
	ByName Map[Percent]
	// Also fails the step when something could not be checked: a verdict is inconclusive, a benchmark is gone, the baseline cannot run a point, or nothing was compared.
	Strict Switch
}

// Gate reads #Gate.
func (r Reader) Gate(at Place) (v Gate) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Each = r.Percent(short(at, "each"))
	v.Geomean = r.Percent(at.At("geomean"))
	v.ByName = mapping(r.settled(at.At("by-name")), r.Percent)
	v.Strict = r.Switch(at.At("strict"))
	return v
}

// Job is #Job.
type Job struct {
	Place
	Name        Raw
	Needs       Raw
	If          Raw
	Permissions Raw
	Concurrency Raw
	Strategy    Raw
	With        Raw
	Secrets     Raw
	// Templates to start from, in order. Mappings are merged, lists are replaced, and the job's own values win. This key alone does not make a job managed.
	Extends              List[Text]
	Uses                 Raw
	RunsOn               Raw
	TimeoutMinutes       Raw
	CancelTimeoutMinutes Raw
	ContinueOnError      Raw
	Container            Raw
	Services             Raw
	Env                  Raw
	Environment          Raw
	Outputs              Raw
	Defaults             Raw
	Snapshot             Raw
	Steps                Raw
	// The axes whose combinations the job runs. Each combination is a cell. It replaces `strategy.matrix`.
	Matrix Raw
	// Which combinations run: `all` (default), or `pairwise` for a few in which every two values meet. A mapping chooses by event. Rows that `include` adds always stay.
	Combine Map[Text]
	// Splits each cell's tests over this many machines.
	Shards Count
	// `run` and `uses` steps that prepare the machine. `specc run` skips them unless you add `--setup`.
	Setup List[Step]
	// The build system, and how it is configured.
	Project Project
	// Inputs of actions/checkout, or `false` for no checkout. A job whose steps check out its own repository gets no second one.
	Checkout Map[Text]
	// Packages to install: a list for apt, or a list for each manager. One scalar is split as shell words.
	Packages Packages
	// Folders to put on `PATH`.
	Path List[Text]
	// The compiler cache that CI keeps for each cell: ccache, or cargo's or Go's. On by default.
	Cache Cache
	// Settings for the cell's sanitizers, such as suppressions and options.
	Sanitize Sanitize
	// Measures which lines the tests run.
	Coverage Coverage
	// Kernel settings for the length of the cell. If the kernel lacks one, the cell prints a note and goes on.
	Sysctl Map[Text]
	// Filesystems to mount, each at `$SPECC_FS_<NAME>`.
	Filesystems Map[Filesystem]
	// Maps an artifact's name to globs of files, which are uploaded whether the cell passes or fails.
	Artifacts Map[List[Text]]
	// Globs of files to print when the cell fails.
	Logs List[Text]
}

// Job reads #Job.
func (r Reader) Job(at Place) (v Job) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Name = r.Raw(at.At("name"))
	v.Needs = r.Raw(at.At("needs"))
	v.If = r.Raw(at.At("if"))
	v.Permissions = r.Raw(at.At("permissions"))
	v.Concurrency = r.Raw(at.At("concurrency"))
	v.Strategy = r.Raw(at.At("strategy"))
	v.With = r.Raw(at.At("with"))
	v.Secrets = r.Raw(at.At("secrets"))
	v.Extends = list(at.At("extends"), r.Text)
	v.Uses = r.Raw(at.At("uses"))
	v.RunsOn = r.Raw(at.At("runs-on"))
	v.TimeoutMinutes = r.Raw(at.At("timeout-minutes"))
	v.CancelTimeoutMinutes = r.Raw(at.At("cancel-timeout-minutes"))
	v.ContinueOnError = r.Raw(at.At("continue-on-error"))
	v.Container = r.Raw(at.At("container"))
	v.Services = r.Raw(at.At("services"))
	v.Env = r.Raw(at.At("env"))
	v.Environment = r.Raw(at.At("environment"))
	v.Outputs = r.Raw(at.At("outputs"))
	v.Defaults = r.Raw(at.At("defaults"))
	v.Snapshot = r.Raw(at.At("snapshot"))
	v.Steps = r.Raw(at.At("steps"))
	v.Matrix = r.Raw(at.At("matrix"))
	v.Combine = mapping(at.At("combine"), r.Text)
	v.Shards = r.Count(at.At("shards"))
	v.Setup = list(at.At("setup"), r.Step)
	v.Project = r.Project(at.At("project"))
	v.Checkout = mapping(at.At("checkout"), r.Text)
	v.Packages = r.Packages(at.At("packages"))
	v.Path = list(at.At("path"), r.Text)
	v.Cache = r.Cache(at.At("cache"))
	v.Sanitize = r.Sanitize(at.At("sanitize"))
	v.Coverage = r.Coverage(at.At("coverage"))
	v.Sysctl = mapping(r.settled(at.At("sysctl")), r.Text)
	v.Filesystems = mapping(r.settled(at.At("filesystems")), r.Filesystem)
	v.Artifacts = mapping(r.settled(at.At("artifacts")), func(at Place) List[Text] { return list(at, r.Text) })
	v.Logs = list(at.At("logs"), r.Text)
	return v
}

// Measured is #Measured.
type Measured struct {
	Place
	// The command to measure. It reads the values of `sweep` as `${{ sweep.NAME }}`.
	Run Text
	// Named lists or ranges of values. The command is measured for every combination, which is called a point.
	Sweep Map[Range]
	// What to compare with: `base` (the pull request's base, or the commit before the push), any ref, or `{tag: GLOB}`. An empty value turns the comparison off.
	Baseline Baseline
}

// Measured reads #Measured.
func (r Reader) Measured(at Place) (v Measured) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Run = r.Text(at.At("run"))
	v.Sweep = mapping(r.settled(at.At("sweep")), r.Range)
	v.Baseline = r.Baseline(at.At("baseline"))
	return v
}

// Packages is #Packages.
type Packages struct {
	Place
	// For Debian and Ubuntu.
	Apt Words
	// For Alpine.
	Apk Words
	// For Fedora, Red Hat and their relatives.
	Dnf Words
	// For Arch.
	Pacman Words
	// For macOS.
	Brew Words
	// For Windows.
	Choco Words
	// For MSYS2, when the toolchain is `mingw` or one of MSYS2's. The suffix `:p`, as in `zlib:p`, picks the package for the cell's MSYS2 environment.
	Msys2 Words
	// Python packages, on any system.
	Pip Words
}

// Packages reads #Packages.
func (r Reader) Packages(at Place) (v Packages) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Apt = r.Words(short(at, "apt"))
	v.Apk = r.Words(at.At("apk"))
	v.Dnf = r.Words(at.At("dnf"))
	v.Pacman = r.Words(at.At("pacman"))
	v.Brew = r.Words(at.At("brew"))
	v.Choco = r.Words(at.At("choco"))
	v.Msys2 = r.Words(at.At("msys2"))
	v.Pip = r.Words(at.At("pip"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Packages) Plan() (p plan.Packages) {
	p.Apt = Texts(v.Apt)
	p.Apk = Texts(v.Apk)
	p.Dnf = Texts(v.Dnf)
	p.Pacman = Texts(v.Pacman)
	p.Brew = Texts(v.Brew)
	p.Choco = Texts(v.Choco)
	p.Msys2 = Texts(v.Msys2)
	p.Pip = Texts(v.Pip)
	return p
}

// Profile is #Profile.
type Profile struct {
	Place
	// The command to measure. It reads the values of `sweep` as `${{ sweep.NAME }}`.
	Run Text
	// Named lists or ranges of values. The command is measured for every combination, which is called a point.
	Sweep Map[Range]
	// What to compare with: `base` (the pull request's base, or the commit before the push), any ref, or `{tag: GLOB}`. An empty value turns the comparison off.
	Baseline Baseline
	// What to collect; `counters` by default.
	Tools List[Text]
	// The perf events that `counters` counts.
	Events List[Text]
	// The number of runs that `timeline` traces.
	Samples Count
}

// Profile reads #Profile.
func (r Reader) Profile(at Place) (v Profile) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Run = r.Text(at.At("run"))
	v.Sweep = mapping(r.settled(at.At("sweep")), r.Range)
	v.Baseline = r.Baseline(at.At("baseline"))
	v.Tools = list(at.At("tools"), r.Text)
	v.Events = list(at.At("events"), r.Text)
	v.Samples = r.Count(at.At("samples"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Profile) Plan() (p plan.Profile) {
	p.Sweep = planned(v.Sweep.Items, Range.Plan)
	p.Tools = Texts(v.Tools)
	p.Events = Texts(v.Events)
	p.Samples = v.Samples.Plan()
	return p
}

// Project is #Project.
type Project struct {
	Place
	// The build system. Required, here or in a template.
	System Text
	// The project's folder, from the repository root.
	Dir Text
	// A CMake configure preset.
	Preset Text
	// The build type, such as `debug`, `release` or a name of the build system's own. The default is the preset's type, else `release` in a job with `bench` or `profile`, else `debug`.
	Type Text
	// Settings for the build system, such as CMake's `-D` and make's variables.
	Defines Map[Text]
	// More arguments for configuring. One scalar is split as shell words.
	Args Words
}

// Project reads #Project.
func (r Reader) Project(at Place) (v Project) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.System = r.Text(short(at, "system"))
	v.Dir = r.Text(at.At("dir"))
	v.Preset = r.Text(at.At("preset"))
	v.Type = r.Text(at.At("type"))
	v.Defines = mapping(r.settled(at.At("defines")), r.Text)
	v.Args = r.Words(at.At("args"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Project) Plan() (p plan.Project) {
	p.Dir = v.Dir.Plan()
	p.Preset = v.Preset.Plan()
	p.Type = v.Type.Plan()
	p.Defines = Variables(v.Defines)
	p.Args = Texts(v.Args)
	return p
}

// Range is #Range.
type Range struct {
	Place
	// The first value.
	From Number
	// The value to stop at, which is included.
	To Number
	// Multiplies each value to give the next.
	Factor Number
	// Is added to each value to give the next; 1 by default.
	Step Number
	// What stands in place of the mapping.
	Values List[Text]
}

// Range reads #Range.
func (r Reader) Range(at Place) (v Range) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.From = r.Number(at.At("from"))
	v.To = r.Number(at.At("to"))
	v.Factor = r.Number(at.At("factor"))
	v.Step = r.Number(at.At("step"))
	v.Values = list(short(at, "values"), r.Text)
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Range) Plan() (p plan.Axis) {
	p.Name = v.Key.Text
	p.From = v.From.Plan()
	p.To = v.To.Plan()
	p.Factor = v.Factor.Plan()
	p.Step = v.Step.Plan()
	p.Values = Texts(v.Values)
	return p
}

// Report is #Report.
type Report struct {
	Place
	// Posts the report as one comment on the pull request, and keeps it up to date.
	Comment Switch
	// Starts the workflow for every pull request and applies its path filters inside, so that a required check never waits for a run that did not start.
	Required Switch
	// Keeps the results of each push to the default branch on the git ref `refs/specc/history`.
	History Switch
}

// Report reads #Report.
func (r Reader) Report(at Place) (v Report) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Comment = r.Switch(at.At("comment"))
	v.Required = r.Switch(at.At("required"))
	v.History = r.Switch(at.At("history"))
	return v
}

// Retry is #Retry.
type Retry struct {
	Place
	// The number of attempts, counting the first.
	Attempts Count
	// The pause between attempts.
	Wait Duration
}

// Retry reads #Retry.
func (r Reader) Retry(at Place) (v Retry) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Attempts = r.Count(short(at, "attempts"))
	v.Wait = r.Duration(at.At("wait"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Retry) Plan() (p plan.Retry) {
	p.Attempts = v.Attempts.Plan()
	p.Wait = v.Wait.Plan()
	return p
}

// Runner is #Runner.
type Runner struct {
	Place
	// A repository that `specc publish` has pushed the runner to. A workflow then need not build the runner.
	From Text
	// A folder of this repository that holds specc's own source, such as a submodule.
	Path Text
	// What stands in place of the mapping.
	Form Text
}

// Runner reads #Runner.
func (r Reader) Runner(at Place) (v Runner) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.From = r.Text(at.At("from"))
	v.Path = r.Text(at.At("path"))
	v.Form = r.Text(short(at, "form"))
	return v
}

// Sanitize is #Sanitize.
type Sanitize struct {
	Place
	// A folder of suppression files that are named after their tools, such as `asan.supp` and `tsan.supp`.
	Suppressions Text
	// With `false`, specc adds no sanitizer flags, and the project's own build must add them. specc still checks that the code is instrumented.
	Instrument Switch
	// Reports that a test causes on purpose.
	Expect List[Expected]
	// Globs of C and C++ source files to compile without the sanitizer. The cell's result lists them.
	Skip List[Text]
	// All other keys.
	Rest Map[Tuning]
}

// Sanitize reads #Sanitize.
func (r Reader) Sanitize(at Place) (v Sanitize) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Suppressions = r.Text(at.At("suppressions"))
	v.Instrument = r.Switch(at.At("instrument"))
	v.Expect = list(at.At("expect"), r.Expected)
	v.Skip = list(at.At("skip"), r.Text)
	v.Rest = mapping(r.settled(at), r.Tuning, "suppressions", "instrument", "expect", "skip")
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Sanitize) Plan() (p plan.Sanitize) {
	p.Suppressions = v.Suppressions.Plan()
	p.Instrument = v.Instrument.Plan()
	p.Expect = planned(v.Expect.Items, Expected.Plan)
	p.Skip = Texts(v.Skip)
	return p
}

// Spec is #Spec.
type Spec struct {
	Place
	Name        Raw
	RunName     Raw
	On          Raw
	Permissions Raw
	Env         Raw
	Defaults    Raw
	Concurrency Raw
	Jobs        Raw
	// Named toolchains for the `toolchain` axis. A definition replaces a built-in one of the same name.
	Toolchains Map[Toolchain]
	// Named machines for the `target` axis. A definition replaces a built-in one of the same name.
	Targets   Map[Target]
	Templates Raw
	// Settings for the report, which the workflow's last job makes from all results.
	Report Report
}

// Spec reads #Spec.
func (r Reader) Spec(at Place) (v Spec) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Name = r.Raw(at.At("name"))
	v.RunName = r.Raw(at.At("run-name"))
	v.On = r.Raw(at.At("on"))
	v.Permissions = r.Raw(at.At("permissions"))
	v.Env = r.Raw(at.At("env"))
	v.Defaults = r.Raw(at.At("defaults"))
	v.Concurrency = r.Raw(at.At("concurrency"))
	v.Jobs = r.Raw(at.At("jobs"))
	v.Toolchains = mapping(r.settled(at.At("toolchains")), r.Toolchain)
	v.Targets = mapping(r.settled(at.At("targets")), r.Target)
	v.Templates = r.Raw(at.At("templates"))
	v.Report = r.Report(at.At("report"))
	return v
}

// Step is #Step.
type Step struct {
	Place
	Name             Raw
	ID               Raw
	If               Raw
	Env              Raw
	ContinueOnError  Raw
	TimeoutMinutes   Raw
	Shell            Raw
	WorkingDirectory Raw
	// How often to try the step, counting the first attempt. Any step of a managed job but `uses` takes it. A `test` step reruns only the failed tests, and marks those that then pass as flaky.
	Retry      Retry
	Run        Raw
	Background Switch
	Uses       Raw
	With       Raw
	// Configures and builds the project, into `$SPECC_BUILD`.
	Build Build
	// Runs the tests. A step that ran none fails.
	Test Test
	// Benchmarks a command, and can compare it with another commit.
	Bench Bench
	// Shows where a command spends its time. Its timings do not count as benchmark results.
	Profile  Profile
	Wait     Raw
	WaitAll  Raw
	Cancel   Raw
	Parallel Raw
}

// Step reads #Step.
func (r Reader) Step(at Place) (v Step) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Name = r.Raw(at.At("name"))
	v.ID = r.Raw(at.At("id"))
	v.If = r.Raw(at.At("if"))
	v.Env = r.Raw(at.At("env"))
	v.ContinueOnError = r.Raw(at.At("continue-on-error"))
	v.TimeoutMinutes = r.Raw(at.At("timeout-minutes"))
	v.Shell = r.Raw(at.At("shell"))
	v.WorkingDirectory = r.Raw(at.At("working-directory"))
	v.Retry = r.Retry(at.At("retry"))
	v.Run = r.Raw(at.At("run"))
	v.Background = r.Switch(at.At("background"))
	v.Uses = r.Raw(at.At("uses"))
	v.With = r.Raw(at.At("with"))
	v.Build = r.Build(at.At("build"))
	v.Test = r.Test(at.At("test"))
	v.Bench = r.Bench(at.At("bench"))
	v.Profile = r.Profile(at.At("profile"))
	v.Wait = r.Raw(at.At("wait"))
	v.WaitAll = r.Raw(at.At("wait-all"))
	v.Cancel = r.Raw(at.At("cancel"))
	v.Parallel = r.Raw(at.At("parallel"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Step) Plan() (p plan.Action) {
	p.Retry = v.Retry.Plan()
	if v.Build.Given() {
		p.Build = new(v.Build.Plan())
	}
	if v.Test.Given() {
		p.Test = new(v.Test.Plan())
	}
	if v.Bench.Given() {
		p.Bench = new(v.Bench.Plan())
	}
	if v.Profile.Given() {
		p.Profile = new(v.Profile.Plan())
	}
	return p
}

// StepKinds lists the built-in steps.
var StepKinds = []StepKind{
	{Kind: "build", Title: "Build", Does: "configures and builds", Measures: false},
	{Kind: "test", Title: "Test", Does: "runs the tests", Measures: false},
	{Kind: "bench", Title: "Benchmark", Does: "", Measures: true},
	{Kind: "profile", Title: "Profile", Does: "", Measures: true},
}

// Surroundings is #Surroundings.
type Surroundings struct {
	Place
	// Variables for every step of a cell.
	Env Map[Text]
	// Folders to put on `PATH`.
	Path List[Text]
	// `run` and `uses` steps that prepare the machine, before the job's own.
	Setup List[Step]
}

// Surroundings reads #Surroundings.
func (r Reader) Surroundings(at Place) (v Surroundings) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Env = mapping(r.settled(at.At("env")), r.Text)
	v.Path = list(at.At("path"), r.Text)
	v.Setup = list(at.At("setup"), r.Step)
	return v
}

// Target is #Target.
type Target struct {
	Place
	// Variables for every step of a cell.
	Env Map[Text]
	// Folders to put on `PATH`.
	Path List[Text]
	// `run` and `uses` steps that prepare the machine, before the job's own.
	Setup List[Step]
	// A target to start from.
	Like Text
	// The machine's labels, as on GitHub. A job's own `runs-on` wins.
	RunsOn Raw
	// The machine's system, if its labels do not say: `linux`, `macos` or `windows`.
	OS Text
	// The architecture to build for: `x64`, `arm64` or `x86`. If the labels name no architecture, `x64` or `arm64` also says what the machine is.
	Arch Text
	// The container to run in. A job's own `container` wins.
	Container Container
	// The GNU triple to cross-compile for, such as `aarch64-linux-gnu`.
	Triple Text
	// The command that runs cross-compiled programs.
	Emulator Words
	// The devices that the machine must have.
	GPU GPU
	// Processor features that the machine must have, such as `avx2`.
	CPU List[Text]
	// Whether pull requests from forks run here. False by default on a self-hosted target. It is no security boundary: a fork can edit the workflow.
	Forks Switch
}

// Target reads #Target.
func (r Reader) Target(at Place) (v Target) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Env = mapping(r.settled(at.At("env")), r.Text)
	v.Path = list(at.At("path"), r.Text)
	v.Setup = list(at.At("setup"), r.Step)
	v.Like = r.Text(at.At("like"))
	v.RunsOn = r.Raw(at.At("runs-on"))
	v.OS = r.Text(at.At("os"))
	v.Arch = r.Text(at.At("arch"))
	v.Container = r.Container(at.At("container"))
	v.Triple = r.Text(at.At("triple"))
	v.Emulator = r.Words(at.At("emulator"))
	v.GPU = r.GPU(at.At("gpu"))
	v.CPU = list(at.At("cpu"), r.Text)
	v.Forks = r.Switch(at.At("forks"))
	return v
}

// Test is #Test.
type Test struct {
	Place
	// Runs only the tests whose names match.
	Filter Text
	// Leaves out the tests whose names match.
	Exclude Text
	// Runs only the tests with these labels.
	Labels List[Text]
	// Leaves out the tests with these labels.
	ExcludeLabels List[Text]
	// A CMake test preset, whose filter, variables and settings apply to the cell's own build.
	Preset Text
	// More arguments for the test command. One scalar is split as shell words.
	Args Words
	// A name for these tests. Each suite gets coverage of its own.
	Suite Text
	// A script that runs the tests, in place of the build system's command.
	Run Text
	// How `run` reports its tests. Without it their count is shown as unknown.
	Format Text
}

// Test reads #Test.
func (r Reader) Test(at Place) (v Test) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Filter = r.Text(at.At("filter"))
	v.Exclude = r.Text(at.At("exclude"))
	v.Labels = list(at.At("labels"), r.Text)
	v.ExcludeLabels = list(at.At("exclude-labels"), r.Text)
	v.Preset = r.Text(at.At("preset"))
	v.Args = r.Words(at.At("args"))
	v.Suite = r.Text(at.At("suite"))
	v.Run = r.Text(at.At("run"))
	v.Format = r.Text(at.At("format"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Test) Plan() (p plan.Test) {
	p.Filter = v.Filter.Plan()
	p.Exclude = v.Exclude.Plan()
	p.Labels = Texts(v.Labels)
	p.ExcludeLabels = Texts(v.ExcludeLabels)
	p.Preset = v.Preset.Plan()
	p.Args = Texts(v.Args)
	p.Suite = v.Suite.Plan()
	p.Format = v.Format.Plan()
	return p
}

// Toolchain is #Toolchain.
type Toolchain struct {
	Place
	// Variables for every step of a cell.
	Env Map[Text]
	// Folders to put on `PATH`.
	Path List[Text]
	// `run` and `uses` steps that prepare the machine, before the job's own.
	Setup List[Step]
	// Toolchains to start from. Several are combined, as in `[clang-18, rust-nightly]`.
	Like List[Text]
	// The folder that the toolchain is installed in.
	Root Text
	// The C compiler.
	CC Text
	// The C++ compiler.
	CXX Text
	// The CUDA compiler.
	CUDA Text
	// The HIP compiler.
	HIP Text
	// Packages that provide the toolchain.
	Packages Packages
}

// Toolchain reads #Toolchain.
func (r Reader) Toolchain(at Place) (v Toolchain) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Env = mapping(r.settled(at.At("env")), r.Text)
	v.Path = list(at.At("path"), r.Text)
	v.Setup = list(at.At("setup"), r.Step)
	v.Like = list(at.At("like"), r.Text)
	v.Root = r.Text(at.At("root"))
	v.CC = r.Text(at.At("cc"))
	v.CXX = r.Text(at.At("cxx"))
	v.CUDA = r.Text(at.At("cuda"))
	v.HIP = r.Text(at.At("hip"))
	v.Packages = r.Packages(at.At("packages"))
	return v
}

// Tuning is #Tuning.
type Tuning struct {
	Place
	// More compiler flags.
	Flags Words
	// More run-time options: a mapping, or one string as in `ASAN_OPTIONS`.
	Options Map[Text]
	// A suppressions file.
	Suppressions Text
}

// Tuning reads #Tuning.
func (r Reader) Tuning(at Place) (v Tuning) {
	if v.Place = at; at.Node == nil {
		return v
	}
	v.Flags = r.Words(at.At("flags"))
	v.Options = mapping(at.At("options"), r.Text)
	v.Suppressions = r.Text(at.At("suppressions"))
	return v
}

// Plan holds the keys that go into the plan as they are.
func (v Tuning) Plan() (p plan.Tuning) {
	p.Flags = Texts(v.Flags)
	p.Suppressions = v.Suppressions.Plan()
	return p
}
