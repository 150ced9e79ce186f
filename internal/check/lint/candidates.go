package lint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// Candidate is a plain job that would gain from being managed.
type Candidate struct {
	Job    string
	Pos    diag.Pos
	System string   // the value for `project`
	Gains  []string // what specc would take over, each with its key
	worth  int
}

// buildSystems are tried in order, since CMake and autotools run make.
var buildSystems = []struct {
	name     string
	commands []string
}{
	{"cmake", []string{"cmake", "ctest"}},
	{"meson", []string{"meson"}},
	{"autotools", []string{"configure", "autoreconf", "autogen.sh"}},
	{"cargo", []string{"cargo"}},
	{"go", []string{"go"}},
	{"make", []string{"make", "gmake"}},
}

// gains are what specc would take over. Each is worth about as much as the hand-written steps that it replaces.
var gains = []struct {
	name  string
	worth int
	signs []string
}{
	{"sanitizers (matrix.sanitizer)", 8, sanitizerSigns},
	{"compilers (matrix.toolchain)", 2, []string{"clang++", "clang-1", "clang-2", "gcc-", "g++-", "CC=", "\nCC\n", "rustup "}},
	{"emulation (matrix.target)", 3, []string{"qemu"}},
	{"coverage (coverage)", 4, []string{"--coverage", "gcov", "lcov", "llvm-cov", "-coverprofile"}},
	{"benchmarks (bench)", 4, []string{"--benchmark_", "cargo bench", " -bench", "hyperfine"}},
	{"the compiler cache (cache)", 1, []string{"ccache"}},
}

// misfits are signs of a job that no managed one can stand for: it runs in a
// virtual machine, builds with tools that specc does not drive, or has an image too old for GitHub's actions.
var misfits = []string{
	"vmactions/", "cross-platform-actions/", "cygwin", "nmake", "msbuild", "watcom", "djgpp", "emcmake", "emconfigure",
	"android", "iphoneos", "system_name=ios", "windowsstore", "centos:6", "centos:7", "centos7", "ubuntu:14", "ubuntu:16", "ubuntu:18", "cifuzz", "codeql", "coverity", "sonar",
}

// Candidates finds the plain jobs that build and test native code, those that gain most first.
func Candidates(specs []*spec.Spec, repo *Repository) (candidates []Candidate) {
	for _, s := range specs {
		for _, job := range s.Jobs {
			if job.Managed {
				continue
			}
			if candidate, fits := candidateOf(s.Root, job, repo); fits {
				candidates = append(candidates, candidate)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.worth, a.worth) })
	return candidates
}

func candidateOf(root *tree.Node, job spec.Job, repo *Repository) (c Candidate, fits bool) {
	var faults diag.List
	j := audit(root, job, repo, &faults)
	j.addCalledScripts()
	c = Candidate{Job: job.ID.Text, Pos: job.ID.Pos, System: j.buildSystem(), Gains: []string{"counted tests"}, worth: min(len(j.rows)/4, 3)}
	if c.System == "" || !j.runsPrograms() && !j.makesTests() || j.isMisfit() {
		return c, false
	}
	if c.System == "make" {
		c.Gains = []string{"local runs"} // plain make does not say how many tests it ran
	}
	used := textOf(job.Node)
	for _, variable := range root.Get("env").Entries() {
		used += variable.Value.Str() + "\n"
	}
	for _, s := range j.scripts {
		used += s.source + "\n"
	}
	used = choreLine().ReplaceAllString(used, "")
	for _, gain := range gains {
		if containsAny(used, gain.signs...) {
			c.Gains, c.worth = append(c.Gains, gain.name), c.worth+gain.worth
		}
	}
	if slices.ContainsFunc(faults, func(d *diag.Diagnostic) bool {
		return d.Code == "runs-no-test" || d.Code == "ignored-failure" || strings.HasSuffix(d.Code, "-cannot-fail")
	}) {
		c.Gains, c.worth = append(c.Gains, "a check that can fail"), c.worth+4
	}
	// Only Linux has every sanitizer, and a job without a container is the least work to move.
	if machine := tree.NewList(job.Node.Get("runs-on"), job.Node.Get("strategy")); machine.Search("windows", "macos") != nil && machine.Search("ubuntu", "linux") == nil {
		c.worth = c.worth/2 - 2
	} else if job.Node.Get("container") != nil || j.mentions("docker run", "run-on-arch") {
		c.worth--
	}
	return c, true
}

// addCalledScripts adds the repository's scripts that the job's steps start. Their nodes have no place.
func (j *auditedJob) addCalledScripts() {
	seen := map[string]bool{}
	for s, call := range search[*syntax.CallExpr](j, "/", ".sh") {
		c := s.command(call)
		if c.word == nil {
			continue
		}
		file := s.text(c.word)
		if slices.Contains(shells, c.name) && len(c.args) > 0 {
			file = c.args[0]
		}
		if text := j.repo.text(file); !seen[file] && c.name != "configure" && len(text) <= maxScript && (strings.HasSuffix(file, ".sh") || strings.HasPrefix(text, "#!")) {
			// A variable in front of a command is most often a launcher that is not set.
			text = launcherVariable().ReplaceAllString(text, "$1")
			j.scripts, seen[file] = append(j.scripts, &script{step: s.step, node: tree.String(text), source: text}), true
		}
	}
}

// makesTests knows goals of the project's own, such as asan-test.
func (j *auditedJob) makesTests() bool {
	for s, call := range search[*syntax.CallExpr](j, "make") {
		if c := s.command(call); c.name == "make" && slices.ContainsFunc(c.args, isTestGoal) {
			return true
		}
	}
	return false
}

func isTestGoal(goal string) bool {
	return strings.Contains(strings.ReplaceAll(goal, "latest", ""), "test") && !strings.Contains(goal, "=")
}

// isMisfit leaves the matrix aside, of which one row may be for anything. A job that checks out another repository builds that one.
func (j *auditedJob) isMisfit() bool {
	return containsAny(strings.ToLower(j.ID.Text+"\n"+choreLine().ReplaceAllString(textOf(j.Node.Without("strategy")), "")), misfits...) ||
		slices.ContainsFunc(j.Node.Get("steps").Each(), func(step *tree.Node) bool {
			return ir.ChecksOut(step) && step.Get("with", "repository") != nil && j.mentions("working-directory\n"+step.Get("with", "path").Str()+"\n")
		})
}

func (j *auditedJob) buildSystem() string {
	var commands []string
	for s, call := range search[*syntax.CallExpr](j, "") {
		commands = append(commands, s.command(call).name)
	}
	for _, system := range buildSystems {
		if slices.ContainsFunc(system.commands, func(name string) bool { return slices.Contains(commands, name) }) {
			return system.name
		}
	}
	return ""
}

var (
	launcherVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\s*)\$\{?\w+\}? +`) })
	// What is installed or removed is no sign of what a job does.
	choreLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^packages\n.*|\b(apt|apt-get|apk|dnf|yum|brew|pacman|rm) (.*\\\n)*.*`)
	})
)
