// Package pipeline is the one path from the files that a user writes to
// compiled specs, diagnostics and generated files. Only reading touches the disk.
package pipeline

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/specc/compiler"
	"example.com/specc/emit"
	"example.com/specc/internal/check/lint"
	"example.com/specc/internal/check/verdict"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
	"example.com/specc/schemas"
	"example.com/specc/spec"
)

// Compile loads and compiles the specs. The workflows are of use only when there is no error.
func Compile(inputs stamp.Files) ([]*compiler.Workflow, diag.List) {
	set, workflows, faults := compile(inputs)
	return workflows, lint.Silence(withVerdict(set, faults), inputs)
}

func compile(inputs stamp.Files) (*spec.Set, []*compiler.Workflow, diag.List) {
	set, faults := spec.Load(inputs)
	workflows, more := compiler.Compile(set)
	faults = append(faults, more...)
	return set, workflows, append(faults, checkNames(workflows)...)
}

var judge = verdict.New(schemas.CUE)

// withVerdict sorts the diagnostics, and adds CUE's if there is no error yet. CUE comes
// last since it is slow, and must not hold up the refusal of a spec for its size.
func withVerdict(set *spec.Set, faults diag.List) diag.List {
	if !faults.HasErrors() {
		faults = append(faults, judge.Check(set)...)
	}
	return faults.Sorted()
}

// Rendering is a repository's inputs, compiled and written out in memory.
type Rendering struct {
	Inputs      stamp.Files
	Specs       *spec.Set
	Pins        lock.Lock
	Workflows   []*emit.Workflow // the specs', then the check
	Diagnostics diag.List        // sorted

	lockText []byte
}

// Render compiles the specs, then writes and lints their workflows.
func Render(inputs stamp.Files) *Rendering { return render(inputs, nil, true) }

// render leaves out, unless all are wanted, the workflows that no check reads.
func render(inputs stamp.Files, repos map[string]*lint.Repository, all bool) *Rendering {
	set, compiled, faults := compile(inputs)
	pins, lockText, lockFaults := lock.Read(inputs)
	r := &Rendering{Inputs: inputs, Specs: set, Pins: pins, lockText: lockText}
	r.Workflows = make([]*emit.Workflow, len(compiled))
	found := make([]diag.List, len(compiled))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	pastLimit := map[string]bool{} // such a spec was compiled only in part
	for _, fault := range faults {
		pastLimit[fault.Pos.File] = pastLimit[fault.Pos.File] || fault.Code == "limit"
	}
	for i, c := range compiled {
		group.Go(func() error {
			own := isOwnWorkflow(c)
			if all || !own {
				r.Workflows[i] = emit.SpecWorkflow(c, inputs, pins)
			}
			switch {
			case pastLimit[c.Spec.Path]:
			case own:
				found[i] = lint.Workflow(c.Spec, c.Spec.Root, repos[c.Spec.Path])
			default:
				found[i] = checkWorkflow(c.Spec, r.Workflows[i], repos[c.Spec.Path])
			}
			return nil
		})
	}
	_ = group.Wait() // faults are diagnostics
	faults = slices.Concat(faults, lockFaults, slices.Concat(found...))
	if all || set.Config != nil {
		r.Workflows = append(r.Workflows, emit.CheckWorkflow(set.Config, inputs, pins))
	}
	r.Workflows = slices.DeleteFunc(r.Workflows, func(w *emit.Workflow) bool { return w == nil })
	r.Diagnostics = lint.Silence(withVerdict(set, append(faults, r.checkPublished()...)), inputs)
	return r
}

// Files maps every generated path to its content. It is for a rendering without errors.
func (r *Rendering) Files() stamp.Files {
	files := emit.Files(r.Workflows, r.Specs.Config)
	files[stamp.LockPath] = r.lockText
	return files
}

func start(s *spec.Spec) diag.Pos { return diag.Pos{File: s.Path, Line: 1, Column: 1} }
