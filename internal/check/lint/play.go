package lint

import (
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/matrix/strategy"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

const (
	// unknown stands in a text for a part that only the run knows.
	unknown = "\uE000"
	// workspace is where GitHub checks out, with a name that no script can guess.
	workspace = "/work/\uE001"
)

func isKnown(text string) bool { return !strings.Contains(text, unknown) }

// play follows one job of a matrix through its steps without running anything,
// to learn how the folder in which it runs tests was configured. Where the way
// forks on something unknown, each branch is played, and what they change becomes unknown.
type play struct {
	job *auditedJob
	row *strategy.Row
	// checkout is the folder that holds the repository's files.
	checkout string
	// exported and outputs are what steps have written to GITHUB_ENV and, as ID.outputs.NAME, to GITHUB_OUTPUT.
	exported, outputs map[string]string
	// primed says that a script may have configured a folder for tests, which its cache would keep.
	primed bool
	shell
	runs []testRun
	*shared
}

// shared is what the plays of one job have in common.
type shared struct {
	scripts     map[filledScript]*script
	expressions map[string]*expr.Node
	// work counts commands, variables and lines. Past mostWork nothing more is played.
	work int
}

const mostWork = 100_000

type filledScript struct {
	node   *tree.Node
	source string
}

// testRun is a call of ctest or meson test.
type testRun struct {
	command
	at diag.Pos
	// folder is where it looks for tests, and source is the same as a path in the repository.
	folder, source string
	state          shell
}

// machineVariables are those of GitHub's that name folders.
var machineVariables = map[string]string{"GITHUB_WORKSPACE": workspace, "RUNNER_WORKSPACE": "/work", "RUNNER_TEMP": "/temp", "HOME": "/home"}

// steps reports whether it came to the job's end.
func (p *play) steps() bool {
	p.checkout, p.exported, p.outputs, p.builds = unknown, map[string]string{}, map[string]string{}, map[string]*build{}
	if !slices.ContainsFunc(p.job.Node.Get("steps").Each(), ir.ChecksOut) && !p.job.mentions("clone", "download") {
		p.checkout = workspace // a self-hosted machine, or an action of the project's, has put it there
	}
	for _, step := range p.job.Node.Get("steps").Each() {
		p.dir, p.variables, p.doubt, p.mayHaveEnded = workspace, maps.Clone(machineVariables), false, false
		p.setAll(p.job.root.Get("env"))
		p.setAll(p.job.Node.Get("env"))
		maps.Copy(p.variables, p.exported)
		p.setAll(step.Get("env"))
		if runs, known := knowledge(p.knows).runs(step); !known {
			p.branch(func() { p.step(step) })
		} else if runs {
			p.step(step)
		}
		p.work += len(p.variables)
		if p.work > mostWork {
			return false
		}
	}
	return true
}

func (p *play) setAll(env *tree.Node) {
	for _, pair := range env.Entries() {
		p.variables[pair.Key.Text] = p.fill(pair.Value.Seen())
	}
}

func (p *play) step(step *tree.Node) {
	uses := strings.ToLower(step.Get("uses").Str())
	switch s := p.job.scriptOf(step); {
	case ir.ChecksOut(step):
		ref := step.Get("with", "ref")
		if folder := p.resolve(p.fill(step.Get("with", "path").Str())); step.Get("with", "repository") == nil && (ref == nil || ref.Search("head", "github.sha") != nil) {
			p.checkout = folder
		} else if folder == p.checkout {
			p.checkout = unknown
		}
	case s != nil:
		if uses == "" {
			p.dir = p.resolve(p.fill(p.job.runSetting(step, "working-directory")))
		}
		if strings.Contains(s.source, "GITHUB_ENV") {
			// There are many ways to write that file, and only a plain echo is followed.
			for name := range p.variables {
				if containsAny(s.source, name+"=", name+"<<") {
					p.exported[name] = unknown
				}
			}
		}
		p.script(p.filled(s), 0)
	case uses == "" || strings.HasPrefix(uses, "./") || containsAny(uses, "cmake", "meson", "download-artifact") && !containsAny(uses, "get-", "setup-"):
		p.loseTrack()
	}
}

// loseTrack is for something that may have configured any folder anew.
func (p *play) loseTrack() {
	p.builds, p.unseen = map[string]*build{}, true
}

func (p *play) script(s *script, depth int) {
	if file := s.parsed(); !s.unread {
		p.statements(s, file.Stmts, depth)
	} else {
		p.mayConfigure(s.source)
	}
}
