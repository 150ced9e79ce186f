package buildsys

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/ir"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// shownCases are the keys of a job, for each build system. Each also runs with no more than its project.
var shownCases = map[string][]string{
	"cmake": {
		`project: {system: cmake, dir: a b, type: relwithdebinfo, defines: {A: b c}, args: -Wno-dev}, shards: 2, steps: [
			build: {targets: [alpha, beta], args: -v}, build, test: {filter: a$, exclude: gamma, labels: [alpha-label, beta-label], exclude-labels: x, args: -j 2}]`,
		`project: {system: cmake, preset: own}, matrix: {toolchain: gcc}, steps: [test: {args: -Q}, test: {preset: own, exclude: beta}]`,
		`project: cmake, matrix: {target: qemu-s390x}, steps: [build, bench: {run: b}]`,
	},
	"meson": {
		`project: {system: meson, dir: a b, type: minsizerel, defines: {werror: false}, args: --warnlevel=2}, matrix: {sanitizer: ubsan}, steps: [
			build: {targets: alpha, args: -v}, test: {filter: a$, labels: alpha-label|beta-label, exclude-labels: beta-label, args: -q --num-processes 1}]`,
		`project: {system: meson, args: --buildtype=plain}, matrix: {target: qemu-s390x}, shards: 2, steps: [test: {args: -t 3}]`,
	},
	"make": {
		`project: {system: make, dir: a b, defines: {A: b}, args: -s}, matrix: {arg: [V=1, test]}, steps: [
			build: {targets: all, args: -k}, test: {args: test}, test: {args: '${{ matrix.arg }}'}]`,
	},
	"autotools": {
		`project: {system: autotools, defines: {A: b}, args: --quiet}, matrix: {target: qemu-s390x}, steps: [
			build: {targets: all, args: -k}, test: {filter: beta, args: V=1 -s}, test: {args: check}]`,
	},
	"cargo": {
		`project: {system: cargo, dir: a b, type: release, args: --offline}, steps: [build: {targets: sample, args: -v},
			test: {filter: a, exclude: beta, args: --lib -- --nocapture}, test: {filter: a$, args: --profile dev --no-fail-fast -- beta --nocapture}]`,
		`project: cargo, shards: 2`,
		`project: {system: cargo, dir: members}`,
	},
	"go": {
		`project: {system: go, dir: a b, args: -tags x}, steps: [build: {targets: ., args: -v},
			test: {filter: alpha, exclude: beta, args: ./inner -v -args -test.short}]`,
		`project: go, matrix: {arg: [-short, ./inner]}, steps: [build, test: {args: '${{ matrix.arg }}'}]`,
		`project: go, shards: 2, steps: [test: {filter: a$}]`,
	},
}

// TestTheWorkflowShowsTheCommandsThatStart compares the compiler's comments with a real run's log.
func TestTheWorkflowShowsTheCommandsThatStart(t *testing.T) {
	t.Parallel()
	for _, system := range facts.Systems() {
		for i, keys := range append([]string{"project: " + system.Name}, shownCases[system.Name]...) {
			t.Run(system.Name+strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				job := compiled(t, keys)
				for _, cell := range job.Plan.Cells {
					w := workspaceOf(t, cell)
					for index, step := range job.Steps {
						if started, drives := start(t, w, cell.Actions[index]); drives {
							require.NotEmpty(t, step.Commands)
							assert.Regexp(t, patternOf(step.Commands), started, "%s shows\n%s", keys, step.Commands)
						}
					}
				}
			})
		}
	}
}

// Few machines have Miri, so its commands are made and not started.
func TestTheWorkflowShowsMirisCommands(t *testing.T) {
	t.Parallel()
	job := compiled(t, "project: cargo, matrix: {toolchain: rust-nightly, sanitizer: miri}, steps: [test]")
	w := workspaceOf(t, job.Plan.Cells[0]).With(workspace.Additions{Extras: workspace.Extras{Miri: true}})
	c := cargoOf(open(w))
	assert.Equal(t, "$ "+c.buildCommands(buildStep{})[0].String()+"\n$ "+c.testCommand(testStep{}).String(), strings.ReplaceAll(job.Steps[1].Commands, " [--workspace]", ""))
}

func compiled(t *testing.T, keys string) *ir.Job {
	source := "{on: push, jobs: {test: {" + strings.ReplaceAll(keys, "\t", " ") + "}}}"
	set, faults := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte(source)})
	workflows, more := compiler.Compile(set)
	for _, fault := range append(faults, more...) {
		t.Fatal(fault.Message)
	}
	return workflows[0].Managed["test"]
}

func workspaceOf(t *testing.T, cell plan.Cell) workspace.Workspace {
	code, _ := sample(cell.Project.System)
	code["CMakePresets.json"] = `{"version": 3, "configurePresets": [{"name": "own", "cacheVariables": {"CMAKE_BUILD_TYPE": "Release", "CMAKE_C_COMPILER": "cc"}}],
		"testPresets": [{"name": "own", "configurePreset": "own", "filter": {"exclude": {"name": "alpha"}}, "execution": {"jobs": 2}}]}`
	if cell.Project.System == "go" {
		code["main.go"], code["lib/lib.go"] = "package main\nfunc main() {}\n", "package lib\n"
	}
	if cell.Project.System == "cargo" {
		code["Cargo.toml"], code["src/lib.rs"] = cargoHeader, "/// ```\n/// ```\npub fn gamma_ray() {}\n#[test] fn alpha() {}\n#[test] fn beta() {}\n"
	}
	if cell.Project.Dir == "members" {
		code["Cargo.toml"] += "[lib]\ndoctest = false\n[workspace]\nmembers = [\"b\"]\n"
		code["b/Cargo.toml"], code["b/src/lib.rs"] = crate("b"), ""
	}
	files := map[string]string{}
	for name, content := range code {
		files[string(cell.Project.Dir)+"/"+name] = content
	}
	w := newWorkspace(t, cell.Project, files)
	w.CI = true
	w.Cell.Shard, w.Cell.Sanitize, w.Cell.Toolchain = cell.Shard, cell.Sanitize, cell.Toolchain
	if cell.Target.Cross != nil {
		emulate(&w, "s390x", "s390x")
	}
	return w
}

// start runs a build or test step, and returns the commands in its log, each behind its folder.
func start(t *testing.T, w workspace.Workspace, action plan.Action) (started string, drives bool) {
	var log strings.Builder
	w = asStep(t, nextStep(t, w))
	w.Log = &log
	p := open(w)
	dir, testDir := p.dir, p.dir
	switch {
	case action.Build != nil:
		require.NoError(t, Build(t.Context(), w, *action.Build), &log)
	case action.Test != nil:
		require.NoError(t, Test(t.Context(), w, *action.Test, Retry{}), &log)
		testDir = p.system.testCommand(p.testStep(*action.Test)).Dir
	default:
		return "", false
	}
	relative := strings.NewReplacer(w.Build.Path(), "$SPECC_BUILD", w.Root+"/", "", w.Root, ".").Replace
	lines := regexp.MustCompile(`(?m)^\$ (.*)$`).FindAllStringSubmatch(log.String(), -1)
	for i, line := range lines {
		args := argv.Shell.Split(line[1])
		if i == len(lines)-1 {
			dir = testDir
		}
		if at := slices.Index(args, p.source); at >= 0 {
			args[at] = "."
		}
		if relative(dir) != "." {
			args = append(words("cd", dir, "&&"), args...)
		}
		started += " " + relative(strings.Join(args, " ")) + "\n"
	}
	return started, true
}

// patternOf reads the workflow's notation. A placeholder of one value takes one word.
func patternOf(shown string) string {
	several := regexp.MustCompile(`<(chosen tests|toolchain and target|options of [^>]*|autogen[^>]*|[^>]* of each module)>`)
	pattern := ""
	for line := range strings.SplitSeq(shown, "\n") {
		line = " " + regexp.QuoteMeta(strings.ReplaceAll(strings.TrimPrefix(line, "$ "), `"`, "")) + "\n"
		if strings.HasPrefix(line, ` \[`) {
			line = strings.TrimSuffix(line, "\\]\n") + "\n\\]"
		}
		line = regexp.MustCompile(`<[^>]*>`).ReplaceAllString(several.ReplaceAllString(line, ".+"), `\S+`)
		pattern += strings.NewReplacer(` \[`, "(?: ", `\]`, ")?").Replace(line)
	}
	return `\A` + pattern + `\z`
}
