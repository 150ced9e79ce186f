package buildsys

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
)

// cargoProgram is a test program, or a crate's doctests.
type cargoProgram struct {
	suite, pkg, path string
	target           []string // the options that select it
	// custom says that it has no libtest harness, and so is one test.
	custom        bool
	tests, wanted []string
}

// listedPrograms builds and lists the step's tests. It also returns the project and the step
// without their choice of tests, and with the output that names targets and tests.
func (c cargo) listedPrograms(ctx context.Context, r *testRun) (_ cargo, step testStep, programs []*cargoProgram, err error) {
	_, targets := withoutTargets(slices.Concat(c.args, r.testStep.args))
	programs, err = c.programs(ctx, r, targets)
	step, c.project = r.testStep, new(*c.project)
	for _, args := range []*[]string{&step.args, &c.args} {
		*args, _ = withoutTargets(*args)
		*args, _ = withoutOptions(*args, words("-q", "--quiet"), nil)
	}
	if err != nil {
		return c, step, nil, err
	}
	err = c.listPrograms(ctx, r, step, programs)
	step.args = buildargs.WithoutTestNames(step.args)
	return c, step, programs, err
}

// runSelected runs the tests that a local run asks for, a program at a time.
func (c cargo) runSelected(ctx context.Context, r *testRun) error {
	c, step, programs, err := c.listedPrograms(ctx, r)
	if err == nil {
		err = r.chooseIn(programs)
	}
	if err != nil {
		return err
	}
	for _, p := range programs {
		c, step := c, step
		// Naming the package may change its features and build it anew, so that is only done where it must be.
		if slices.ContainsFunc(programs, p.clashes) {
			c.project = new(*c.project)
			for _, args := range []*[]string{&step.args, &c.args} {
				*args, _ = withoutOptions(*args, words("--workspace", "--all"), words("-p", "--package", "--exclude"))
			}
			step.args = append(words("-p", p.pkg), step.args...)
		}
		err = cmp.Or(err, inBatches(ctx, p.wanted, func(batch []string) error {
			harness := append(words("--exact"), batch...)
			if p.custom {
				harness = nil
			} else if p.path == "" {
				harness = doctestFilter(batch, p.tests)
			}
			return c.drive(ctx, r, c.cargoTest(step, p.target, harness...))
		}))
	}
	return err
}

func withoutTargets(args []string) (kept, taken []string) {
	return withoutOptions(args, words("--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets", "--doc"), words("--bin", "--test", "--example", "--bench"))
}

// clashes reports whether what runs the wanted tests of p would also run some of another program.
func (p *cargoProgram) clashes(other *cargoProgram) bool {
	return other != p && slices.Equal(other.target, p.target) && (other.custom || p.custom || p.path == "" && len(other.tests) > 0 ||
		slices.ContainsFunc(p.wanted, func(name string) bool { return slices.Contains(other.tests, name) }))
}

// withoutOptions takes some of cargo's own options out of its arguments.
func withoutOptions(args, switches, valued []string) (kept, taken []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, joined := strings.Cut(args[i], "="); {
		case args[i] == "--":
			return append(kept, args[i:]...), taken
		case slices.Contains(valued, name) && !joined:
			taken, i = append(taken, name), i+1
		case slices.Contains(valued, name) || slices.Contains(switches, name):
			taken = append(taken, name)
		default:
			kept = append(kept, args[i])
		}
	}
	return kept, taken
}

// programs builds the step's test programs. targets is its own choice of them.
func (c cargo) programs(ctx context.Context, r *testRun, targets []string) (programs []*cargoProgram, err error) {
	command := c.cargoTest(r.testStep, words("--no-run", "--message-format=json-render-diagnostics"))
	onlyDocs := slices.Contains(targets, "--doc")
	command.Args = slices.DeleteFunc(command.Args, func(arg string) bool { return arg == "--doc" })
	err = c.query(ctx, r.launched(command), func(line string) {
		var built struct {
			Package    string `json:"package_id"`
			Manifest   string `json:"manifest_path"`
			Executable string
			Profile    struct{ Test bool }
			Target     struct {
				Name    string
				Kind    []string
				Source  string `json:"src_path"`
				Doctest bool
			}
		}
		if json.Unmarshal([]byte(line), &built) != nil || len(built.Target.Kind) == 0 {
			return
		}
		pkg, _, _ := strings.Cut(built.Package, " ") // before cargo 1.77 the id is no name for -p, but starts with one
		name, kind := built.Target.Name, built.Target.Kind[0]
		p := &cargoProgram{suite: strings.ReplaceAll(name, "-", "_"), pkg: pkg, path: built.Executable, target: words("--"+kind, name)}
		if built.Target.Doctest && strings.Contains(built.Package, "path+") && (onlyDocs || len(targets) == 0) {
			programs = append(programs, &cargoProgram{suite: p.suite + " (doc)", pkg: p.pkg, target: words("--doc")})
		}
		if !slices.Contains(words("bin", "test", "example", "bench"), kind) {
			kind, p.target = "lib", words("--lib")
		}
		if strings.HasSuffix(built.Target.Source, "main.rs") {
			p.suite += " (bin)"
		}
		if built.Profile.Test && p.path != "" && !onlyDocs {
			p.custom = lacksHarness(built.Manifest, kind, name)
			programs = append(programs, p)
		}
	})
	slices.SortFunc(programs, func(a, b *cargoProgram) int {
		return cmp.Or(strings.Compare(a.suite, b.suite), strings.Compare(a.pkg, b.pkg))
	})
	return slices.CompactFunc(programs, func(a, b *cargoProgram) bool { return a.suite == b.suite && a.pkg == b.pkg && a.path == b.path }), err
}

// lacksHarness reads the manifest, since cargo does not tell.
func lacksHarness(manifest, kind, name string) bool {
	text, _ := os.ReadFile(manifest) // cargo has just read it
	off := regexp.MustCompile(`(?m)^[^#\n]*\bharness\s*=\s*false`)
	named := regexp.MustCompile(`\bname\s*=\s*["']` + regexp.QuoteMeta(name) + `["']`)
	return slices.ContainsFunc(regexp.MustCompile(`(?m)^\s*\[+\s*|\{`).Split(string(text), -1), func(table string) bool {
		ours := strings.HasPrefix(table, kind+"]") && (kind == "lib" || named.MatchString(table)) || strings.Contains(table, "}") && named.MatchString(table)
		return ours && off.MatchString(table)
	})
}

// listPrograms fills in the programs' tests. One without a harness is not asked, since it would run.
func (c cargo) listPrograms(ctx context.Context, r *testRun, step testStep, programs []*cargoProgram) error {
	var plain, docs []string
	var built []time.Time
	for _, p := range programs {
		built = append(built, disk.Modified(p.path))
		switch {
		case p.custom:
			p.tests = words(p.suite)
		case p.path == "":
			docs = p.target
		case len(p.target) > 1 || !slices.Contains(plain, p.target[0]):
			plain = append(plain, p.target...)
		}
	}
	if !r.only.mayWantDoctests() {
		docs = nil // rustdoc reads the whole crate to list them
	}
	for _, targets := range [][]string{plain, docs} {
		if len(targets) == 0 {
			continue
		}
		current, noLibrary := &cargoProgram{}, false
		err := c.queryOrRecall(ctx, r.launched(c.cargoTest(step, targets, "--list")), built, func(line string) {
			line = string(testlog.Plain([]byte(line)))
			noLibrary = noLibrary || strings.HasPrefix(line, "error: no library targets") // those that were built are only dependencies
			if name, ok := strings.CutSuffix(line, ": test"); ok {
				current.tests = append(current.tests, name)
			} else if heading := strings.TrimSpace(line); strings.HasPrefix(heading, "Running ") || strings.HasPrefix(heading, "Doc-tests ") {
				current = underHeading(heading, programs)
			}
		})
		if err != nil && !noLibrary {
			return err
		}
	}
	return nil
}

func (s *selection) mayWantDoctests() bool {
	if len(s.names) > 0 {
		return slices.ContainsFunc(s.known, func(name string) bool { return strings.Contains(name, " (doc)") })
	}
	title, whole := s.pattern.LiteralPrefix()
	return !whole || isDoctest(title) || !strings.HasPrefix(s.pattern.String(), "^") || !strings.HasSuffix(s.pattern.String(), "$")
}

func underHeading(heading string, programs []*cargoProgram) *cargoProgram {
	for _, p := range programs {
		file := p.path[strings.LastIndexAny(p.path, `/\`)+1:]
		if !p.custom && (file != "" && strings.Contains(heading, file) || strings.ReplaceAll(heading, "-", "_")+" (doc)" == "Doc_tests "+p.suite) {
			return p
		}
	}
	return &cargoProgram{}
}

// chooseIn marks the wanted tests. The shards divide them as they do in a whole run.
func (r *testRun) chooseIn(programs []*cargoProgram) error {
	var all []string
	for _, p := range programs {
		if !p.custom {
			all = append(all, p.tests...)
		}
	}
	all, err := r.matching(all)
	first := r.w.Cell.Shard.Index <= 1
	inStep, mine := setOf(all), setOf(share(r, slices.DeleteFunc(all, isDoctest)))
	for _, p := range programs {
		for _, name := range p.tests {
			test := listed(p.suite, name)
			if (inStep[name] || p.custom && r.filter == "") && r.only.offer(test.title, r.only.wants(test) && r.triesAgain(test), mine[name] || p.custom || first && p.path == "") {
				p.wanted = append(p.wanted, name)
			}
		}
	}
	return err
}

// doctestFilter selects doctests by single words, since rustdoc splits its arguments at blanks.
func doctestFilter(wanted, all []string) (args []string) {
	holding := func(names []string, word string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(name, word) })
	}
	others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(wanted, name) })
	for _, name := range wanted {
		parts := slices.DeleteFunc(strings.Fields(name), func(word string) bool { return word[0] == '-' })
		rarest := slices.MinFunc(parts, func(a, b string) int { return len(holding(others, a)) - len(holding(others, b)) })
		args = append(args, rarest)
		for _, other := range holding(others, rarest) {
			parts = strings.Fields(other)
			if i := slices.IndexFunc(parts, func(word string) bool { return len(holding(wanted, word)) == 0 }); i >= 0 {
				args = append(args, "--skip", parts[i])
			}
		}
	}
	return args
}
