package local

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// scope evaluates a job's expressions as GitHub would. It remembers the first
// error, so that a caller can evaluate a whole step and then ask once.
type scope struct {
	expressions map[string]*expr.Node
	contexts    map[string]any
	workspace   string
	standing
	err error
}

// standing is what the status functions ask about: the needed jobs in a job's `if`, and the steps in a step's.
type standing struct {
	failed bool
	// unmet says that a needed job was skipped, which is neither success() nor failure().
	unmet bool
}

// gitFacts is the part of the `github` context that the checkout can tell.
func gitFacts(ctx context.Context, root string, env proc.Env) map[string]any {
	// The answers are empty while there is no repository, commit or remote.
	repo := git.Repository{Dir: root, Env: env}
	sha, ref, _ := strings.Cut(repo.Ask(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"), "\n")
	owner, repository := "", ""
	remote := strings.TrimSuffix(repo.Ask(ctx, "remote", "get-url", "origin"), ".git")
	if parts := strings.FieldsFunc(remote, func(r rune) bool { return r == '/' || r == ':' }); len(parts) > 2 {
		owner, repository = parts[len(parts)-2], strings.Join(parts[len(parts)-2:], "/")
	}
	return map[string]any{
		"repository": repository, "repository_owner": owner,
		"sha": sha, "ref": ref, "ref_name": strings.TrimPrefix(ref, "refs/heads/"), "ref_type": "branch",
		"head_ref": "", "base_ref": "", "run_id": "0", "run_number": "1", "run_attempt": "1",
	}
}

func newScope(p pick, facts, inputs, needs map[string]any, workspace, temp string) *scope {
	eventInputs := map[string]any{}
	for name, value := range inputs {
		eventInputs[name] = expr.String(value)
	}
	github := maps.Clone(facts)
	maps.Copy(github, map[string]any{
		"event_name": p.event, "event": map[string]any{"inputs": eventInputs},
		"workflow": p.plan.Workflow, "job": p.job.ID, "workspace": workspace,
	})
	index := slices.IndexFunc(p.job.Cells, func(c plan.Cell) bool { return c.ID == p.cell.ID })
	return &scope{expressions: p.plan.Expressions, workspace: workspace, contexts: map[string]any{
		"github": github, "inputs": inputs, "needs": needs, "matrix": p.cell.MatrixContext(),
		"strategy": map[string]any{"job-index": float64(index), "job-total": float64(len(p.job.Cells))},
		"runner":   map[string]any{"os": actions.RunnerOS(runtime.GOOS), "arch": actions.RunnerArch(runtime.GOARCH), "temp": temp},
		"steps":    map[string]any{}, "env": map[string]any{}, "vars": map[string]any{}, "secrets": map[string]any{},
	}}
}

// defaultVariables is the variables that GitHub derives from its contexts.
func (s *scope) defaultVariables() proc.Env {
	env := proc.Env{}
	for _, context := range []string{"github", "runner"} {
		for name, value := range s.contexts[context].(map[string]any) {
			if text, ok := value.(string); ok {
				env[strings.ToUpper(context+"_"+name)] = text
			}
		}
	}
	return env
}

func (s *scope) setEnv(env proc.Env) {
	context := map[string]any{}
	for name, value := range env {
		context[name] = value
	}
	s.contexts["env"] = context
}

func (s *scope) eval(source string) any {
	constant := func(value bool) func([]any) (any, error) { return func([]any) (any, error) { return value, nil } }
	s.contexts["job"] = map[string]any{"status": status(!s.failed)}
	node := s.expressions[source]
	if node == nil {
		s.fail(source, os.ErrInvalid)
		return nil
	}
	value, err := node.Eval(expr.Scope{Contexts: s.contexts, Functions: map[string]func([]any) (any, error){
		"success": constant(!s.failed && !s.unmet), "failure": constant(s.failed), "always": constant(true), "cancelled": constant(false),
		"hashfiles": s.hashFiles,
	}})
	s.fail(source, err)
	return value
}

func (s *scope) fail(source string, err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("cannot evaluate ${{ %s }}: %w", source, err)
	}
}

// takeError returns the first error since it was last called.
func (s *scope) takeError() error {
	err := s.err
	s.err = nil
	return err
}

func (s *scope) text(template plan.Text) string {
	var out strings.Builder
	for _, part := range expr.Split(string(template)) {
		if part.Expression {
			part.Text = expr.String(s.eval(part.Text))
		}
		out.WriteString(part.Text)
	}
	return out.String()
}

// holds evaluates an `if`, which implies success() unless it asks about the status itself.
func (s *scope) holds(condition plan.Text) bool {
	source, ok := expr.Whole(string(condition))
	if node := s.expressions[source]; (s.failed || s.unmet) && (node == nil || !node.ChecksStatus()) {
		return false
	}
	return !ok || expr.Truthy(s.eval(source))
}

// needsGitHub reports whether a condition reads more than the inputs and the event's name.
func (s *scope) needsGitHub(condition plan.Text) bool {
	source, _ := expr.Whole(string(condition))
	node := s.expressions[source]
	return node != nil && node.Any(func(n *expr.Node) bool {
		return n.Op == "index" && n.Args[0].Op == "context" && n.Args[0].Name != "inputs" && n.Args[1].Value != "event_name"
	})
}

func (s *scope) variables(written []plan.Variable) proc.Env {
	env := proc.Env{}
	for _, variable := range written {
		if source, whole := expr.Whole(string(variable.Value)); variable.Name == "" && whole {
			all, _ := s.eval(source).(map[string]any)
			for name, value := range all {
				env[name] = expr.String(value)
			}
		} else {
			env[variable.Name] = s.text(variable.Value)
		}
	}
	return env
}

func (s *scope) hashFiles(args []any) (any, error) {
	patterns := make([]string, len(args))
	for i, arg := range args {
		patterns[i] = expr.String(arg)
	}
	files := glob.Files(s.workspace, append(patterns, "!.specc/out"))
	if len(files) == 0 {
		return "", nil
	}
	all := sha256.New()
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(content)
		all.Write(sum[:])
	}
	return fmt.Sprintf("%x", all.Sum(nil)), nil
}

func status(succeeded bool) string {
	if succeeded {
		return "success"
	}
	return "failure"
}
