// Package policy unifies specs with the CUE files beside them.
package policy

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/cuetree"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// Set is a repository's policies.
type Set struct {
	context  *cue.Context
	files    map[string]*ast.File
	policies []cue.Value
}

// Compile reads the .cue files among files. Those of one package can refer to each other.
func Compile(files map[string][]byte) (s *Set, faults diag.List) {
	s = &Set{files: map[string]*ast.File{}}
	packages := map[string]*build.Instance{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) != ".cue" {
			continue
		}
		file := parse(name, files[name], &faults)
		if file == nil {
			continue
		}
		s.files[name] = file
		group := cmp.Or(file.PackageName(), name)
		if packages[group] == nil {
			packages[group] = build.NewContext().NewInstance("", nil)
		}
		reject(name, errors.Errors(packages[group].AddSyntax(file)), &faults)
	}
	if faults != nil || len(packages) == 0 {
		return s, faults
	}
	s.context = cuecontext.New()
	for _, group := range slices.Sorted(maps.Keys(packages)) {
		policy := s.context.BuildInstance(packages[group])
		if err := policy.Validate(); err != nil {
			reject(packages[group].Files[0].Filename, errors.Errors(err), &faults)
			continue
		}
		s.policies = append(s.policies, policy)
	}
	return s, faults
}

func parse(name string, data []byte, faults *diag.List) *ast.File {
	if len(data) > tree.MaxBytes {
		faults.Errorf(diag.Pos{File: name, Line: 1, Column: 1}, "limit", "the file is larger than the limit of 1 MiB")
		return nil
	}
	file, err := parser.ParseFile(name, diag.Text(data), parser.ParseComments)
	if err != nil {
		// What follows a syntax error is seldom a fault of its own.
		reject(name, errors.Errors(err)[:1], faults)
		return nil
	}
	for imported := range file.ImportSpecs() {
		if host, _, _ := strings.Cut(imported.Path.Value, "/"); strings.Contains(host, ".") {
			faults.Errorf(position(imported.Path.Pos()), "bad-policy", "a policy can import only CUE's standard library").Hint = "copy the rules into a file beside this one"
		}
	}
	return file
}

// reject reports the faults of a policy itself. Its author writes CUE, so CUE's words are kept.
func reject(file string, errs []errors.Error, faults *diag.List) {
	for _, err := range errs {
		at := diag.Pos{File: file, Line: 1, Column: 1}
		if positions := errors.Positions(err); len(positions) > 0 {
			at = position(positions[0])
		}
		format, args := err.Msg()
		faults.Errorf(at, "bad-policy", "the policy is not valid CUE: %s", fmt.Sprintf(format, args...))
	}
}

func position(at token.Pos) diag.Pos {
	return diag.Pos{File: at.Filename(), Line: at.Line(), Column: at.Column()}
}

// Check holds a spec to every policy. The pair's key stands for the file.
// The nodes in skip are left alone.
func (s *Set) Check(spec tree.Pair, skip []*tree.Node) (faults diag.List) {
	for _, policy := range s.policies {
		search := cuetree.Search{Skip: skip, Unify: func(root *tree.Node) cue.Value {
			return policy.Unify(s.context.BuildExpr(cuetree.Expr(root, asTyped)))
		}}
		for _, breach := range search.Breaches(spec) {
			breach.Rules = append(slices.Clip(breach.Rules), policy.Pos())
			faults = append(faults, s.report(breach))
		}
	}
	return faults
}

// asTyped makes text of a number that would not read back as typed, such as 1.10.
func asTyped(n *tree.Node, _ float64) ast.Expr {
	if number, err := parser.ParseExpr("", n.Text); err == nil && n.Seen() == n.Text {
		return number
	}
	return ast.NewString(n.Text)
}
