package explain

import (
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/plan"
)

// system shows the commands of a build system. A test in runner/internal/step/buildsys
// runs each for real, and fails when what is started and what is shown here differ.
type system struct {
	configure func(*project) []command
	build     func(p *project, targets, args []string) []command
	test      func(*project, plan.Test) []command
}

var systems = map[string]system{
	"cmake":     {cmakeConfigure, cmakeBuild, cmakeTest},
	"meson":     {mesonConfigure, mesonBuild, mesonTest},
	"make":      {nil, makeBuild, makeTest},
	"autotools": {autotoolsConfigure, autotoolsBuild, autotoolsTest},
	"cargo":     {nil, cargoBuild, cargoTest},
	"go":        {nil, goBuild, goTest},
}

const (
	buildDir = "$SPECC_BUILD"
	cores    = "<cores>"
	chosen   = "<chosen tests>"
)

// unless is how often the arguments lack all of the options.
func unless(args []string, options ...string) Frequency {
	return among(args, func(args []string) bool { return buildargs.Mentions(args, options...) }).not()
}

func cmakeConfigure(p *project) []command {
	// A preset may have a type of its own.
	typed := max(Sometimes, given(p.buildType), given(p.preset).not())
	return []command{p.command(Always, "cmake", given(p.preset).not().show("-S ."), given(p.preset).show(option("--preset", p.preset)), "-B", buildDir,
		typed.show(quoted("-DCMAKE_BUILD_TYPE=", p.ownType())), p.ownDefines.show("-D<toolchain and target>"), quoted("-D", p.defines...), quoted("", p.args...))}
}

func cmakeBuild(p *project, targets, args []string) []command {
	return []command{p.command(Always, "cmake --build", buildDir, "--config <type> --parallel", cores,
		whether(len(targets) > 0).show("--target", quoted("", targets...)), quoted("", args...))}
}

func cmakeTest(p *project, step plan.Test) []command {
	args, preset := buildargs.ForCTest(strs(step.Args))
	choice := join(option("-R", string(step.Filter)), option("-E", string(step.Exclude)),
		option("-L", strings.Join(strs(step.Labels), "|")), option("-LE", strings.Join(strs(step.ExcludeLabels), "|")))
	// The runner joins the preset's filter with the step's.
	if preset+string(step.Preset) != "" {
		choice = Sometimes.show("<options of the preset and the step>")
	}
	return []command{{Always, join("cd", buildDir, "&& ctest -C <type> --output-on-failure", choice, quoted("", args...), p.sharded.show("-I", chosen))}}
}

func mesonConfigure(p *project) []command {
	typed := min(unless(p.defines, "buildtype="), unless(p.args, "--buildtype", "-Dbuildtype="))
	return []command{p.command(Always, "meson setup", buildDir, ".", typed.show(quoted("--buildtype=", p.ownType())),
		p.cross.show("--cross-file <target>"), quoted("-D", p.defines...), quoted("", p.args...))}
}

func mesonBuild(p *project, targets, args []string) []command {
	return []command{p.command(Always, "meson compile -C", buildDir, "-j", cores, quoted("", args...), quoted("", targets...))}
}

func mesonTest(p *project, step plan.Test) []command {
	suites := func(prefix string, labels []plan.Text) (shown string) {
		for _, label := range strs(labels) {
			if strings.Contains(label, "${{") { // whose | separates no suites
				shown = join(shown, quoted(prefix, label))
			} else {
				shown = join(shown, quoted(prefix, strings.FieldsFunc(label, func(r rune) bool { return r == '|' })...))
			}
		}
		return shown
	}
	args := buildargs.ForMesonTest(strs(step.Args))
	slow := min(max(p.sanitized, min(p.cross, Sometimes)), unless(args, "-t", "--timeout-multiplier", "--setup"))
	return []command{p.command(Always, "meson test -C", buildDir, "--print-errorlogs",
		unless(args, "--num-processes", "-j").show("--num-processes", cores), slow.show("--timeout-multiplier <5 or 20>"),
		suites("--suite=", step.Labels), suites("--no-suite=", step.ExcludeLabels), quoted("", args...), p.chooses(step).show(chosen))}
}

func makeBuild(p *project, targets, args []string) []command {
	return []command{p.command(Always, "make", quoted("", slices.Concat(p.defines, p.args)...), "-j", cores, quoted("", slices.Concat(args, targets)...))}
}

func makeTest(p *project, step plan.Test) []command {
	args := strs(step.Args)
	return []command{p.command(max(Sometimes, p.sharded.not()), "make", quoted("", slices.Concat(p.defines, p.args, args)...),
		among(args, buildargs.NamesGoal).not().show("<check, test or tests>"))}
}

func autotoolsConfigure(p *project) []command {
	return []command{
		p.command(Sometimes, "<autogen.sh, bootstrap or autoreconf --install>"),
		p.command(Always, "./configure", min(p.cross, unless(p.args, "--host")).show("--host=<target>"), quoted("", slices.Concat(p.args, p.defines)...)),
	}
}

func autotoolsBuild(p *project, targets, args []string) []command {
	return []command{p.command(Always, "make -j", cores, quoted("", slices.Concat(args, targets)...))}
}

func autotoolsTest(p *project, step plan.Test) []command {
	args, some := strs(step.Args), min(Sometimes, p.chooses(step)) // the choice may be all tests
	overrides := quoted("", buildargs.MakeOverrides(args)...)
	return []command{
		p.command(Sometimes, "make -j", cores, overrides, "check TESTS="),
		p.command(some.not(), "make -k", quoted("", args...), among(args, buildargs.NamesGoal).not().show("check"), some.show("TESTS=")),
		p.command(some, "make -k -C <folder>", overrides, "check-TESTS TESTS="+chosen),
	}
}

// cargo starts a command whose further arguments are args.
func (p *project) cargo(verb string, args []string) string {
	profile := min(whether(p.ownType() != "dev"), among(slices.Concat(p.args, args), buildargs.NamesProfile).not())
	if open(p.buildType) {
		profile = min(profile, Sometimes)
	}
	return join("cargo", whether(p.miri).show("miri"), verb, profile.show(option("--profile", p.ownType())), quoted("", p.args...))
}

// everyMember is how often the runner adds --workspace, which depends on Cargo.toml.
func (p *project) everyMember(args []string) Frequency {
	return min(Sometimes, among(slices.Concat(p.args, args), func(args []string) bool {
		chosen := buildargs.CargoPackages(args)
		return chosen.All || len(chosen.Named) > 0
	}).not())
}

func cargoBuild(p *project, targets, args []string) []command {
	words := []string{p.cargo("build", args), min(whether(len(targets) == 0), p.everyMember(args)).show("--workspace"), quoted("", args...)}
	if p.miri {
		words[0] = join(p.cargo("test", args), "--no-run")
	}
	for _, target := range targets {
		words = append(words, option("--<its kind>", target))
	}
	return []command{p.command(Always, words...)}
}

func cargoTest(p *project, step plan.Test) []command {
	test := func(often Frequency, args []string, own, harness string) command {
		before, after := args, []string(nil)
		if i := slices.Index(args, "--"); i >= 0 {
			before, after = args[:i], args[i+1:]
		}
		harness = join(quoted("", after...), harness)
		return p.command(often, p.cargo("test", args), whether(!slices.Contains(before, "--no-fail-fast")).show("--no-fail-fast"),
			whether(!slices.Contains(before, own)).show(own), p.everyMember(args).show("--workspace"), quoted("", before...), whether(harness != "").show("--", harness))
	}
	// libtest takes a plain word itself, but no pattern.
	args, filter, exclude, named := strs(step.Args), string(step.Filter), string(step.Exclude), p.sharded
	if both := filter + exclude; strings.Contains(both, "${{") {
		named = max(named, Sometimes)
	} else if regexp.QuoteMeta(both) != both {
		named = Always
	}
	return []command{
		test(named.not(), args, "", join(option("", filter), option("--skip", exclude))),
		test(min(named, Sometimes), buildargs.WithoutTestNames(args), "", "--exact "+chosen),
		test(min(named, Sometimes), buildargs.WithoutTestNames(args), "--doc", chosen),
	}
}

// goArguments shows an open word among the flags, though it may be packages that replace the others.
func (p *project) goArguments(targets, args []string) (flags, packages, program string) {
	const asFlag = "-\x00="
	often := Always
	marked := func(words []string) []string {
		words = slices.Clone(words)
		for i, word := range words {
			if open(word) {
				words[i], often = asFlag+word, Sometimes
			}
		}
		return words
	}
	shown := func(words []string) (text string) {
		for _, word := range words {
			text = join(text, quoted("", strings.TrimPrefix(word, asFlag)))
		}
		return text
	}
	split := buildargs.ForGo(marked(p.args), slices.Concat(targets, marked(args)))
	if packages = shown(split.Packages); !split.Chosen {
		packages = "<./... of each module>"
	}
	return shown(split.Flags), often.show(packages), shown(split.Program)
}

// goBuild has one command for libraries and one for programs, and a project may lack either.
func goBuild(p *project, targets, args []string) []command {
	flags, packages, _ := p.goArguments(targets, args)
	return []command{
		p.command(Sometimes, "go build -o /dev/null", flags, packages),
		p.command(Sometimes, "go build -o", buildDir+"/", flags, packages),
	}
}

func goTest(p *project, step plan.Test) []command {
	flags, packages, program := p.goArguments(nil, strs(step.Args))
	// The runner repeats a -run of the arguments, which changes nothing.
	return []command{p.command(Always, "go test -json", packages, flags, p.sharded.not().show(option("-run", string(step.Filter))),
		p.sharded.show("-run", chosen), option("-skip", string(step.Exclude)), program)}
}
