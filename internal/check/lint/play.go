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
	// exported is what steps have written to GITHUB_ENV.
	exported map[string]string
	shell
	runs []testRun
	// These hold what other rows have parsed.
	scripts     map[filledScript]*script
	expressions map[string]*expr.Node
}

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
}

// testRun is a call of ctest or meson test.
type testRun struct {
	command
	at diag.Pos
	// folder is where it looks for tests, and source is the same as a path in the repository.
	folder, source string
	state          shell
}

func (p *play) steps() {
	p.checkout, p.exported, p.builds = unknown, map[string]string{}, map[string]*build{}
	for _, step := range p.job.Node.Get("steps").Each() {
		p.dir, p.variables, p.doubt = workspace, map[string]string{"GITHUB_WORKSPACE": workspace, "RUNNER_WORKSPACE": path.Dir(workspace), "RUNNER_TEMP": "/temp", "HOME": "/home"}, false
		p.setAll(p.job.root.Get("env"))
		p.setAll(p.job.Node.Get("env"))
		maps.Copy(p.variables, p.exported)
		p.setAll(step.Get("env"))
		if runs, known := knowledge(p.knows).runs(step); !known {
			p.branch(func() { p.step(step) })
		} else if runs {
			p.step(step)
		}
	}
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
		if folder := p.resolve(p.fill(step.Get("with", "path").Str())); step.Get("with", "repository") == nil {
			p.checkout = folder
		} else if folder == p.checkout {
			p.checkout = unknown
		}
	case s != nil:
		if uses == "" {
			p.dir = p.resolve(p.fill(p.job.runSetting(step, "working-directory")))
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
	} else if containsAny(strings.ReplaceAll(s.source, "cmake --build", ""), "cmake", "meson") {
		p.loseTrack()
	}
}

// branch plays commands that may not be reached.
func (p *play) branch(commands func()) {
	before := p.shell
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
	p.doubt = before.doubt
}

// apart plays commands in a shell of their own, which shares only the files.
func (p *play) apart(commands func()) {
	before := p.shell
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
	maybe := func(list ...*syntax.Stmt) {
		p.branch(func() { p.statements(s, list, depth) })
		p.doubt = p.doubt || slices.ContainsFunc(list, func(stmt *syntax.Stmt) bool { return strings.Contains(s.text(stmt), "exit 0") })
	}
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		p.call(s, stmt, c, depth)
	case *syntax.DeclClause:
		p.assign(c.Args)
	case *syntax.Block:
		p.statements(s, c.Stmts, depth)
	case *syntax.Subshell:
		p.apart(func() { p.statements(s, c.Stmts, depth) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			p.statement(s, c.Stmt, depth)
		}
	case *syntax.BinaryCmd:
		if p.statement(s, c.X, depth); c.Op == syntax.OrStmt || !s.attempts(c.X) {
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
		maybe(c.Body)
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
	switch c.name {
	case "":
	case "cd", "pushd", "popd", "Set-Location":
		if p.dir = p.resolve(strings.Join(c.args, " ")); len(c.args) != 1 || c.args[0] == "-" {
			p.dir = unknown
		}
	case "echo", "printf":
		if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return strings.Contains(s.text(r.Word), "GITHUB_ENV") }) {
			p.export(strings.Join(c.args, " "))
		}
	default:
		p.apart(func() {
			p.enter(c.before)
			if inner := s.inner(stmt); inner != nil && depth < maxNesting {
				if !slices.Contains(shells, c.name) {
					p.dir = unknown // another program starts the shell, perhaps on another machine
				}
				p.script(inner, depth+1)
			} else {
				p.program(c, words[len(c.before)], s.at(written[len(c.before)]))
			}
		})
	}
}

func (p *play) export(setting string) {
	if name, value, ok := strings.Cut(setting, "="); ok && p.doubt {
		p.exported[name] = unknown
	} else if ok {
		p.exported[name] = value
	}
}

// enter moves into the container, if the words that start a command have one.
func (p *play) enter(words []string) {
	start := slices.IndexFunc(words, func(word string) bool { return word == "docker" || word == "podman" })
	if start < 0 {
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
