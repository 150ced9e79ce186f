package verdict

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

// schema compiles the language piece by piece. CUE evaluates every definition
// of a file that it compiles, and most of them are GitHub's.
type schema struct {
	source   []byte
	declared map[string][]ast.Node // the imports and fields at the top
	context  *cue.Context
	compiled map[string]cue.Value
}

func parseSchema(source []byte) *schema {
	file, err := parser.ParseFile("schema.cue", source)
	if err != nil {
		panic(err) // it is embedded, and has been derived from
	}
	s := &schema{source: source, declared: map[string][]ast.Node{}, context: cuecontext.New(), compiled: map[string]cue.Value{}}
	for imported := range file.ImportSpecs() {
		name := path.Base(strings.Trim(imported.Path.Value, `"`))
		s.declared[name] = append(s.declared[name], imported)
	}
	for _, declaration := range file.Decls {
		if field, ok := declaration.(*ast.Field); ok {
			name, _, _ := ast.LabelName(field.Label)
			s.declared[name] = append(s.declared[name], field)
		}
	}
	return s
}

// ownPart is a definition less those that it embeds, whose keys are other claims, or GitHub's.
func (s *schema) ownPart(name string) cue.Value {
	if _, done := s.compiled[name]; !done {
		e := &excerpt{schema: s, taken: map[string]bool{}}
		for _, declaration := range s.declared["#"+name] {
			value := declaration.(*ast.Field).Value
			e.add("#OwnPart: ", value, embeds(value))
		}
		s.compiled[name] = s.context.CompileString(e.imports + e.fields.String()).LookupPath(cue.MakePath(cue.Def("OwnPart")))
		if err := s.compiled[name].Err(); err != nil {
			panic(fmt.Errorf("#%s: %w", name, err))
		}
	}
	return s.compiled[name]
}

// embeds lists the definitions that are embedded in a struct, or in those of a disjunction.
func embeds(expr ast.Expr) (found []ast.Node) {
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		if expr.Op == token.OR {
			return append(embeds(expr.X), embeds(expr.Y)...)
		}
	case *ast.StructLit:
		for _, element := range expr.Elts {
			if embed, ok := element.(*ast.EmbedDecl); ok {
				if name, ok := embed.Expr.(*ast.Ident); ok {
					found = append(found, name)
				}
			}
		}
	}
	return found
}

// excerpt is a file of some declarations, and all that they refer to.
type excerpt struct {
	*schema
	imports string
	fields  bytes.Buffer
	taken   map[string]bool
}

// add writes a node after a prefix, with an empty struct for each of the nodes in it that are left out.
func (e *excerpt) add(prefix string, node ast.Node, leftOut []ast.Node) {
	from := node.Pos().Offset()
	e.fields.WriteString(prefix)
	for _, gap := range leftOut {
		fmt.Fprintf(&e.fields, "%s{}", e.source[from:gap.Pos().Offset()])
		from = gap.End().Offset()
	}
	fmt.Fprintf(&e.fields, "%s\n", e.source[from:node.End().Offset()])
	ast.Walk(node, func(inner ast.Node) bool {
		// The parser has resolved the names that refer to something, which labels do not.
		if name, ok := inner.(*ast.Ident); ok && name.Node != nil && !slices.Contains(leftOut, inner) {
			e.take(name.Name)
		}
		return true
	}, nil)
}

func (e *excerpt) take(name string) {
	if e.taken[name] {
		return
	}
	e.taken[name] = true
	for _, declaration := range e.declared[name] {
		if imported, ok := declaration.(*ast.ImportSpec); ok {
			e.imports += "import " + imported.Path.Value + "\n"
		} else {
			e.add("", declaration, nil)
		}
	}
}
