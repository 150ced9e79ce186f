package lint

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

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

// shell is the state that commands change.
type shell struct {
	dir       string
	variables map[string]string
	// mounts maps a container's folders to the machine's. It is nil outside a container.
	mounts map[string]string
	// builds are the configured folders. One that is nil was configured in an unknown way.
	builds map[string]*build
	// unseen says that something which was not followed may have configured a folder.
	unseen bool
	// doubt says that the present command may not be reached.
	doubt bool
	// mayHaveEnded says that an earlier command may have ended the script in success.
	mayHaveEnded bool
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
		if p.work += len(p.variables); p.work > mostWork {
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

// branch plays commands that may not be reached.
func (p *play) branch(commands func()) {
	before := p.shell
	p.work += len(p.variables) + len(p.builds)
	p.variables, p.builds, p.doubt = maps.Clone(p.variables), maps.Clone(p.builds), true
	commands()
	for name, value := range p.variables {
		if earlier, was := before.variables[name]; !was || value != earlier {
			p.variables[name] = unknown
		}
	}
	for folder, b := range p.builds {
		if b != before.builds[folder] {
			p.builds[folder] = nil
		}
	}
	if p.dir != before.dir {
		p.dir = unknown
	}
	p.doubt = before.doubt || p.mayHaveEnded
}

// apart plays commands in a shell of their own, which shares only the files.
func (p *play) apart(commands func()) {
	before := p.shell
	p.work += len(p.variables)
	p.variables = maps.Clone(p.variables)
	commands()
	before.builds, before.unseen = p.builds, p.unseen
	p.shell = before
}

func (p *play) statements(s *script, list []*syntax.Stmt, depth int) {
	for _, stmt := range list {
		p.statement(s, stmt, depth)
	}
}

func (p *play) statement(s *script, stmt *syntax.Stmt, depth int) {
	if p.work++; p.work > mostWork {
		return
	}
	maybe := func(list ...*syntax.Stmt) { p.branch(func() { p.statements(s, list, depth) }) }
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		p.call(s, stmt, c, depth)
	case *syntax.DeclClause:
		p.assign(c.Args)
	case *syntax.ArithmCmd, *syntax.LetClause:
		p.forgetVariables()
	case *syntax.Block:
		p.statements(s, c.Stmts, depth)
	case *syntax.Subshell:
		p.apart(func() { p.statements(s, c.Stmts, depth) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			p.statement(s, c.Stmt, depth)
		}
	case *syntax.BinaryCmd:
		p.statement(s, c.X, depth)
		if c.Op == syntax.OrStmt || !s.attempts(c.X) {
			maybe(c.Y)
		} else {
			p.statement(s, c.Y, depth)
		}
	case *syntax.IfClause:
		for clause := c; clause != nil; clause = clause.Else {
			maybe(slices.Concat(clause.Cond, clause.Then)...)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			maybe(item.Stmts...)
		}
	case *syntax.ForClause:
		if words, ok := c.Loop.(*syntax.WordIter); ok {
			p.variables[words.Name.Value] = unknown
		}
		maybe(c.Do...)
	case *syntax.WhileClause:
		maybe(slices.Concat(c.Cond, c.Do)...)
	case *syntax.FuncDecl:
		// Its calls are not followed.
		if body := s.text(c.Body); containsAny(body, "cmake", "meson", "cd ", "=") {
			p.forgetVariables()
			p.mayConfigure(body)
		}
	}
}

func (p *play) call(s *script, stmt *syntax.Stmt, call *syntax.CallExpr, depth int) {
	if len(call.Args) == 0 {
		p.assign(call.Assigns)
		return
	}
	var words []string
	var written []*syntax.Word
	for _, word := range call.Args {
		for _, field := range p.fields(word) {
			words, written = append(words, field), append(written, word)
		}
	}
	c := commandIn(words)
	switch inner := s.inner(stmt); {
	case c.name == "":
	case slices.Contains([]string{"cd", "pushd", "popd", "Set-Location"}, c.name):
		p.dir = p.resolve(strings.Join(c.args, " "))
		if len(c.args) != 1 || c.args[0] == "-" {
			p.dir = unknown
		}
	case c.name == "echo" || c.name == "printf":
		p.echo(s, stmt, strings.Join(c.args, " "))
	case c.name == "exit":
		p.mayHaveEnded = p.mayHaveEnded || len(c.args) == 0 || c.succeeds()
	case c.name == "eval":
		p.forgetVariables()
		p.dir = unknown
	case inner != nil && depth < maxNesting:
		p.apart(func() {
			p.assign(call.Assigns)
			p.enter(c.before)
			if !slices.Contains(shells, c.name) {
				p.dir = unknown // another program starts the shell, perhaps on another machine
			}
			p.script(inner, depth+1)
		})
	default:
		at := func() diag.Pos { return s.at(written[len(c.before)]) }
		if len(c.before) == 0 {
			p.program(c, words[0], at)
		} else {
			p.apart(func() {
				p.enter(c.before)
				p.program(c, words[len(c.before)], at)
			})
		}
	}
}

func (p *play) forgetVariables() {
	for name, value := range p.variables {
		if machineVariables[name] != value || value == "" {
			p.variables[name] = unknown
		}
	}
}

// echo follows NAME=VALUE into GitHub's files.
func (p *play) echo(s *script, stmt *syntax.Stmt, setting string) {
	name, value, isSetting := strings.Cut(setting, "=")
	if !isSetting || len(stmt.Redirs) != 1 {
		return
	}
	if p.doubt {
		value = unknown
	}
	if file := s.text(stmt.Redirs[0].Word); strings.Contains(file, "GITHUB_ENV") {
		p.exported[name] = value
	} else if strings.Contains(file, "GITHUB_OUTPUT") {
		p.outputs[strings.ToLower(s.step.Get("id").Str()+".outputs."+name)] = value
	}
}

// enter goes where the words that start a command say: into a container, or another folder.
func (p *play) enter(words []string) {
	start := slices.IndexFunc(words, func(word string) bool { return word == "docker" || word == "podman" })
	if start < 0 {
		if slices.ContainsFunc(words, func(word string) bool { return word == "-C" || strings.HasPrefix(word, "--chdir") }) {
			p.dir = unknown
		}
		return
	}
	options, _ := containerIn(words[start:])
	mounts, dir := map[string]string{}, unknown
	for _, option := range options {
		switch name, value := option[0], option[1]; name {
		case "-v", "--volume":
			if parts := strings.Split(value, ":"); len(parts) > 1 {
				mounts[path.Clean(parts[1])] = p.resolve(parts[0])
			}
		case "-w", "--workdir":
			dir = value
		case "-e", "--env":
			if name, value, ok := strings.Cut(value, "="); ok {
				p.variables[name] = value
			}
		}
	}
	p.mounts, p.dir = mounts, unknown
	p.dir = p.resolve(dir)
}

// resolve gives a path from the machine's root.
func (p *play) resolve(file string) string {
	switch file = strings.ReplaceAll(file, `\`, "/"); {
	case !isKnown(file) || strings.ContainsAny(file, "%*:~"):
		return unknown
	case !path.IsAbs(file) && !isKnown(p.dir):
		return unknown
	case !path.IsAbs(file):
		return path.Join(p.dir, file)
	case p.mounts == nil:
		return path.Clean(file)
	}
	for folder := path.Clean(file); folder != "/"; folder = path.Dir(folder) {
		if outside, mounted := p.mounts[folder]; mounted {
			return path.Join(outside, strings.TrimPrefix(path.Clean(file), folder))
		}
	}
	return path.Join("/container", file)
}
