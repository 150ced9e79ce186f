package lint

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/diag"
)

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
	p.work++
	if p.work > mostWork {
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
