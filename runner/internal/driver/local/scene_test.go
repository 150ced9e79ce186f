//go:build unix

package local

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/plan"
)

func TestMain(m *testing.M) {
	if status, handled := wrapper.Run(os.Args); handled {
		os.Exit(status)
	}
	os.Exit(m.Run())
}

// scene is a request in an empty checkout. Its scripts have `say` to leave a trace.
// A run adopts and kills the process's orphans, so no two scenes play at once.
type scene struct {
	*testing.T
	Request
	stdout, stderr strings.Builder
}

func newScene(t *testing.T, jobs ...plan.Job) *scene {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := &scene{T: t}
	s.Request = Request{
		Root: root, Plans: []*plan.Plan{spec("ci", jobs...)}, Jobs: 1, JSON: true, Stdout: &s.stdout, Stderr: &s.stderr,
		Env: proc.Env{"PATH": os.Getenv("PATH"), "HOME": t.TempDir(), "TRACE": filepath.Join(t.TempDir(), "trace")},
	}
	return s
}

// spec runs on a push. It completes the ids of its jobs' cells.
func spec(name string, jobs ...plan.Job) *plan.Plan {
	for _, job := range jobs {
		for i := range job.Cells {
			job.Cells[i].ID = strings.TrimSuffix(name+"/"+job.ID+"/"+job.Cells[i].ID, "/")
		}
	}
	return &plan.Plan{Spec: name, Workflow: name, Events: []string{"push"}, Jobs: jobs}
}

// job has one cell, and the steps that specc puts around the spec's.
func job(id string, steps ...plan.Step) plan.Job {
	steps = append(append([]plan.Step{{Kind: plan.StepStart}}, steps...), plan.Step{Kind: plan.StepFinish})
	return plan.Job{ID: id, Steps: steps, Cells: []plan.Cell{{Checkout: "."}}}
}

// over gives a job a cell for each value of matrix.x.
func over(j plan.Job, values ...string) plan.Job {
	j.Axes, j.Cells = []string{"x"}, nil
	for _, value := range values {
		j.Cells = append(j.Cells, plan.Cell{ID: value, Checkout: ".", Matrix: map[string]any{"x": value}})
	}
	return j
}

// after gives a job its `if`, which may be empty, and its needs.
func after(j plan.Job, condition string, needs ...string) plan.Job {
	j.If, j.Needs = braces(condition), needs
	return j
}

func sh(script string) plan.Step {
	return plan.Step{Kind: plan.StepRun, Name: "script", Script: plan.Text(`say() { echo "$*" >> "$TRACE"; }; ` + script)}
}

func when(condition string, step plan.Step) plan.Step {
	step.If = braces(condition)
	return step
}

func named(id string, step plan.Step) plan.Step {
	step.ID, step.Name = id, plan.Text(id)
	return step
}

func braces(source string) plan.Text {
	if source == "" {
		return ""
	}
	return plan.Text("${{ " + source + " }}")
}

func variables(pairs ...string) (all []plan.Variable) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, plan.Variable{Name: pairs[i], Value: plan.Text(pairs[i+1])})
	}
	return all
}

// parse reads the few forms that these tests use. The real parser is the compiler's.
func parse(source string) *expr.Node {
	for _, op := range []string{"&&", "=="} {
		if left, right, found := strings.Cut(source, " "+op+" "); found {
			return &expr.Node{Op: op, Args: []*expr.Node{parse(left), parse(right)}}
		}
	}
	name, argument, isCall := strings.Cut(strings.TrimSuffix(source, ")"), "(")
	switch dot := strings.LastIndexByte(source, '.'); {
	case source[0] == '\'':
		return &expr.Node{Op: "literal", Value: strings.Trim(source, "'")}
	case source[0] == '!':
		return &expr.Node{Op: "!", Args: []*expr.Node{parse(source[1:])}}
	case isCall && argument == "":
		return &expr.Node{Op: "call", Name: strings.ToLower(name)}
	case isCall:
		return &expr.Node{Op: "call", Name: strings.ToLower(name), Args: []*expr.Node{parse(argument)}}
	case dot >= 0:
		return &expr.Node{Op: "index", Args: []*expr.Node{parse(source[:dot]), {Op: "literal", Value: source[dot+1:]}}}
	}
	return &expr.Node{Op: "context", Name: source}
}

// request gives the plans the trees of their expressions, and forgets the last run's output.
func (s *scene) request() Request {
	for _, p := range s.Plans {
		p.Expressions = map[string]*expr.Node{}
		var text strings.Builder
		require.NoError(s, printJSON(&text, p))
		for _, part := range expr.Split(text.String()) {
			if part.Expression {
				p.Expressions[part.Text] = parse(part.Text)
			}
		}
	}
	s.stdout.Reset()
	s.stderr.Reset()
	require.NoError(s, os.WriteFile(s.Env["TRACE"], nil, 0o644))
	return s.Request
}

// played is what became of a run.
type played struct {
	status int
	err    error
	Cells  []result.Cell
	trace  []string
}

func (s *scene) run() played { return s.runUntil(s.Context()) }

func (s *scene) runUntil(ctx context.Context) (p played) {
	p.status, p.err = Run(ctx, s.request())
	if s.JSON && s.stdout.Len() > 0 {
		require.NoError(s, json.Unmarshal([]byte(s.stdout.String()), &p))
	}
	trace, err := os.ReadFile(s.Env["TRACE"])
	require.NoError(s, err)
	for line := range strings.Lines(string(trace)) {
		p.trace = append(p.trace, strings.TrimSuffix(line, "\n"))
	}
	return p
}

// verdicts has a word for each cell.
func (p played) verdicts() string {
	var words []string
	for _, cell := range p.Cells {
		words = append(words, string(cell.Status))
	}
	return strings.Join(words, " ")
}
