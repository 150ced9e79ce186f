package buildsys

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
)

type meson struct{ *project }

func newMeson(p *project) system { return meson{p} }

func (m meson) needs() []string { return words("meson", "ninja") }

// outdatedBy: Meson reads default options only in a new build folder.
func (m meson) outdatedBy(file string) bool {
	return slices.Contains(words("meson.build", "meson.options", "meson_options.txt"), path.Base(file))
}

func (m meson) crossFile() string { return m.w.Keep.Path("meson-cross.ini") }

func (m meson) configureCommand() proc.Command {
	args := words("meson", "setup", m.w.Build.Path(), m.source)
	// Meson refuses an option that is given both ways.
	if !buildargs.Mentions(m.defines, "buildtype=") && !buildargs.Mentions(m.args, "--buildtype", "-Dbuildtype=") {
		args = append(args, "--buildtype="+m.ownType())
	}
	if m.w.Cell.Target.Cross != nil {
		args = append(args, "--cross-file", m.crossFile())
	}
	if disk.Exists(m.w.Build.Path(), "meson-private", "coredata.dat") {
		args = append(args, "--reconfigure")
	}
	return m.command(args, each("-D", m.defines), m.args)
}

func (m meson) configure(ctx context.Context) error {
	// A newer file would have ninja configure again.
	if last, _ := os.ReadFile(m.crossFile()); m.w.Cell.Target.Cross != nil && string(last) != m.crossDescription() {
		if err := m.w.Keep.WriteFile(m.crossFile(), []byte(m.crossDescription())); err != nil {
			return err
		}
	}
	m.noteOptimisedDefault()
	if m.stillConfigured(m.configureCommand()) {
		return nil
	}
	return m.hidingDownloads(ctx, func() error { return m.runConfigure(ctx, m.configureCommand()) })
}

func (m meson) crossDescription() string {
	cross := m.w.Cell.Target.Cross
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `\'`) + "'" }
	var file strings.Builder
	file.WriteString("[binaries]\n")
	for _, tool := range [][2]string{{"c", "CC"}, {"cpp", "CXX"}, {"ar", "AR"}, {"strip", "STRIP"}, {"windres", "WINDRES"}} {
		var quoted []string
		for _, word := range identity.Command(m.w.Env.Copy(), tool[1]) {
			quoted = append(quoted, quote(word))
		}
		if len(quoted) > 0 {
			fmt.Fprintf(&file, "%s = [%s]\n", tool[0], strings.Join(quoted, ", "))
		}
	}
	if m.w.Env.Has("pkg-config") {
		file.WriteString("pkgconfig = 'pkg-config'\npkg-config = 'pkg-config'\n") // its name before and since Meson 1.3
	}
	if len(m.w.Extras().Launcher) > 0 {
		fmt.Fprintf(&file, "exe_wrapper = %s\n", quote(m.launcher().Path()))
	}
	families := map[string]string{"ppc64le": "ppc64", "powerpc64le": "ppc64", "powerpc64": "ppc64", "powerpc": "ppc", "i686": "x86", "i386": "x86", "armv7": "arm", "armv7l": "arm", "mipsel": "mips", "mips64el": "mips64"}
	endian := map[bool]string{false: "little", true: "big"}[cross.BigEndian]
	fmt.Fprintf(&file, "[properties]\npkg_config_libdir = %s\n", quote(m.w.Env.Get("PKG_CONFIG_LIBDIR")))
	fmt.Fprintf(&file, "[host_machine]\nsystem = %s\ncpu_family = %s\ncpu = %s\nendian = '%s'\n",
		quote(strings.ToLower(systemOf(cross.Triple))), quote(cmp.Or(families[cross.Processor], cross.Processor)), quote(cross.Processor), endian)
	return file.String()
}

func (m meson) buildCommand(step buildStep) proc.Command {
	return m.command(words("meson", "compile", "-C", m.w.Build.Path(), "-j", m.jobs()), step.args, step.targets)
}

func (m meson) buildCommands(step buildStep) []proc.Command {
	return []proc.Command{m.configureCommand(), m.buildCommand(step)}
}

func (m meson) build(ctx context.Context, step buildStep) error {
	// This is all that Meson would do, and Python takes longer to start than ninja to find nothing to do.
	if m.w.MayReuse() && len(step.args)+len(step.targets) == 0 && !m.w.Family().LikeCL() && disk.Exists(m.w.Build.Path(), "build.ninja") {
		return m.run(ctx, m.command(words("ninja", "-C", m.w.Build.Path(), "-j", m.jobs())))
	}
	return m.run(ctx, m.buildCommand(step))
}

func (m meson) testCommand(step testStep) proc.Command {
	args := words("meson", "test", "-C", m.w.Build.Path(), "--print-errorlogs")
	if !buildargs.Mentions(step.args, "--num-processes", "-j") {
		args = append(args, "--num-processes", m.jobs())
	}
	// A test has 30 seconds by default, which is meant for an ordinary build.
	switch {
	case buildargs.Mentions(step.args, "-t", "--timeout-multiplier", "--setup"):
	case len(m.w.Extras().Launcher) > 0:
		args = append(args, "--timeout-multiplier", "20")
	case len(m.w.Cell.Sanitize.Tools) > 0:
		args = append(args, "--timeout-multiplier", "5")
	}
	suites := func(labels []string) []string {
		return strings.FieldsFunc(strings.Join(labels, "|"), func(r rune) bool { return r == '|' })
	}
	return m.command(args, each("--suite=", suites(step.labels)), each("--no-suite=", suites(step.excludeLabels)), buildargs.ForMesonTest(step.args))
}

func (m meson) test(ctx context.Context, r *testRun) error {
	r.whyNone = say.Plain("meson found none")
	command := m.testCommand(r.testStep)
	if len(r.again) == 0 && r.filter == "" && r.exclude == "" && !r.sharded() && !r.only.partial {
		err := m.drive(ctx, r, command)
		return cmp.Or(m.keepTitlesOfAll(r, command), err)
	}
	listed, err := m.list(ctx, command)
	if err != nil {
		return err
	}
	var all []string
	var chosen []mesonTest
	for _, test := range listed {
		all = append(all, test.name)
		if slices.ContainsFunc(r.again, func(c *testlog.Case) bool { return c.Name == test.title }) {
			chosen = append(chosen, test)
		}
	}
	if len(chosen) == 0 {
		inStep, mine, err := r.choose(all)
		if err != nil {
			return err
		}
		chosen = slices.DeleteFunc(slices.Clone(listed), func(test mesonTest) bool {
			return !inStep[test.name] || !r.only.offer(test.title, r.only.wants(listedTest{name: test.name, title: test.title}), mine[test.name])
		})
	}
	// Names add up, so those among the step's own arguments have to go.
	args := buildargs.ForMesonTest(r.testStep.args)
	base := slices.Concat(command.Args[:len(command.Args)-len(args)], slices.DeleteFunc(args, func(arg string) bool {
		return slices.Contains(all, arg) && !slices.Contains(words(option(r.testStep.args, "--suite"), option(r.testStep.args, "--no-suite")), arg)
	}))
	bySuite := m.arguments(chosen, listed)
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		own := base
		if suite != "" { // suites add up too
			own, _ = withoutOptions(base, nil, words("--suite"))
			own = append(own, strings.Split(suite, "\n")...)
		}
		err = cmp.Or(err, inBatches(ctx, slices.Compact(slices.Sorted(slices.Values(bySuite[suite]))), func(batch []string) error {
			command.Args = slices.Concat(own, batch)
			return m.drive(ctx, r, command)
		}))
	}
	return err
}

// arguments names tests as Meson wants them. One that shares its name with a test that is not chosen goes under
// the options that choose its suite, one on each line.
func (m meson) arguments(chosen, listed []mesonTest) map[string][]string {
	var info struct {
		Version struct{ Major, Minor int } `json:"meson_version"`
	}
	data, _ := os.ReadFile(m.w.Build.Path("meson-info", "meson-info.json"))
	_ = json.Unmarshal(data, &info) // most names need no escapes
	isChosen, shared, suites, bySuite := setOf(chosen), map[string]bool{}, map[string][]string{}, map[string][]string{}
	for _, test := range listed {
		shared[test.name], suites[test.name] = shared[test.name] || !isChosen[test], append(suites[test.name], test.suite())
	}
	for _, test := range chosen {
		name, suite := test.name, ""
		if shared[name] {
			suite = "--suite=" + test.suite()
		}
		// A test in no suite goes by its project, which holds the suites too.
		for _, other := range suites[name] {
			if shared[name] && strings.HasPrefix(other, test.suite()+":") {
				suite += "\n--no-suite=" + other
			}
		}
		if version := info.Version; version.Major > 1 || version.Major == 1 && version.Minor >= 2 { // names are globs
			name = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(name)
		}
		if strings.HasPrefix(name, "-") { // a colon ends the name of a project, which may be empty
			name = ":" + name
		}
		bySuite[suite] = append(bySuite[suite], name)
	}
	return bySuite
}

// drive works out which tests hung, since Meson names a test only when it ends:
// it starts them in the order of its list.
func (m meson) drive(ctx context.Context, r *testRun, command proc.Command) error {
	err := r.drive(ctx, command, testlog.Meson(r.log))
	if ctx.Err() == nil {
		return err
	}
	after, cancel := afterTheEnd(ctx)
	defer cancel()
	listed, _ := m.list(after, command) // the step has failed as it is
	for _, test := range listed {
		ended := slices.ContainsFunc(r.log.All(), func(c *testlog.Case) bool { return c.Name == test.title })
		if !ended && len(r.hung) < m.w.Parallel {
			r.hung = append(r.hung, test.title)
		}
	}
	return err
}
