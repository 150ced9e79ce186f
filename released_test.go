package specc_test

import (
	"flag"
	"fmt"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"example.com/specc/internal/testing/foldertest"
)

const module = "example.com/specc"

var record = flag.String("record", "", "write the API to testdata/api as that of this `release`")

func TestReleasedAPIsAreKept(t *testing.T) {
	today := apiOf(t, ".")
	if *record != "" {
		list := strings.Join(slices.Sorted(maps.Keys(today)), "\n") + "\n"
		require.NoError(t, os.WriteFile("testdata/api/"+*record+".txt", []byte(list), 0o644))
	}
	releases, err := filepath.Glob("testdata/api/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		list, err := os.ReadFile(release)
		require.NoError(t, err)
		for line := range strings.Lines(string(list)) {
			if fact := strings.TrimSpace(line); !today[fact] {
				t.Errorf("%s promises what is gone or changed: %s", release, fact)
			}
		}
	}
}

func TestTheAPIHoldsWhatAnotherModuleCanReach(t *testing.T) {
	found := apiOf(t, foldertest.Of(t, texts{
		"go.mod": "module " + module + "\ngo 1.26\n",
		"a/a.go": `package a
			import "` + module + `/internal/deep/b"
			const C = 1
			var V map[string]*b.Node
			func F(name string, more ...int) (err error) { return }
			func hidden() b.Unreached { return 0 }`,
		"internal/deep/b/b.go": `package b
			type Node struct { Kinds []Kind; hidden Unreached }
			func (*Node) Set(func(to Kind)) {}
			type Kind int
			func (Kind) Known() bool { return true }
			type Unreached int`,
	}.files()))
	assert.ElementsMatch(t, []string{
		"package a", "const a.C untyped int = 1", "var a.V map[string]*b.Node", "func a.F(string, ...int) (error)",
		"type b.Node struct", "field b.Node.Kinds []b.Kind", "method *b.Node.Set(func(b.Kind))",
		"type b.Kind int", "type b.Kind is comparable", "method b.Kind.Known() (bool)", "method *b.Kind.Known() (bool)",
	}, slices.Collect(maps.Keys(found)))
}

// An api is a set of facts that another module can rely on, each one line. An
// internal type counts when a public name leads to it. It goes by its package's
// name alone, so that the package can move.
type api map[string]bool

func apiOf(t *testing.T, folder string) api {
	names, err := packages.Load(&packages.Config{Dir: folder, Mode: packages.NeedName}, "./...")
	require.NoError(t, err)
	var public []string
	for _, p := range names {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			public = append(public, p.PkgPath)
		}
	}
	// With the flags of a published specc, the compiles are shared with the tests that build one.
	loaded, err := packages.Load(&packages.Config{
		Dir: folder, Mode: packages.NeedName | packages.NeedTypes,
		Env: append(os.Environ(), "CGO_ENABLED=0"), BuildFlags: []string{"-trimpath"},
	}, public...)
	require.NoError(t, err)
	w := walker{api: api{}, seen: map[*types.TypeName]bool{}}
	for _, p := range loaded {
		require.Empty(t, p.Errors)
		w.add("package %s", strings.TrimPrefix(p.PkgPath, module+"/"))
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				w.object(object)
			}
		}
	}
	return w.api
}

type walker struct {
	api  api
	seen map[*types.TypeName]bool
}

func (w walker) add(format string, args ...any) { w.api[fmt.Sprintf(format, args...)] = true }

func (w walker) object(object types.Object) {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		w.add("const %s %s = %s", name, w.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		w.add("var %s %s", name, w.spell(object.Type()))
	case *types.Func:
		w.add("func %s%s", name, w.signature(object.Signature()))
	case *types.TypeName:
		w.named(object)
	}
}

// named adds the facts of one of the module's types, and returns its name.
func (w walker) named(object *types.TypeName) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	name, t := object.Pkg().Name()+"."+object.Name(), object.Type()
	if w.seen[object] || !strings.HasPrefix(object.Pkg().Path(), module) {
		return name
	}
	w.seen[object] = true
	if fields, ok := t.Underlying().(*types.Struct); ok {
		w.add("type %s struct", name)
		for field := range fields.Fields() {
			if field.Exported() {
				w.add("field %s.%s %s", name, field.Name(), w.spell(field.Type()))
			}
		}
	} else {
		w.add("type %s %s", name, w.spell(t.Underlying()))
	}
	if types.Comparable(t) {
		w.add("type %s is comparable", name)
	}
	for prefix, receiver := range map[string]types.Type{"": t, "*": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				w.add("method %s%s.%s%s", prefix, name, method.Obj().Name(), w.signature(method.Type().(*types.Signature)))
			}
		}
	}
	return name
}

// spell writes a type without the names of parameters, and follows it to the types that it holds.
func (w walker) spell(t types.Type) string {
	switch t := t.(type) {
	case interface{ Obj() *types.TypeName }:
		return w.named(t.Obj())
	case *types.Pointer:
		return "*" + w.spell(t.Elem())
	case *types.Slice:
		return "[]" + w.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), w.spell(t.Elem()))
	case *types.Map:
		return "map[" + w.spell(t.Key()) + "]" + w.spell(t.Elem())
	case *types.Signature:
		return "func" + w.signature(t)
	}
	return types.TypeString(t, (*types.Package).Name)
}

func (w walker) signature(s *types.Signature) string {
	list := func(tuple *types.Tuple, variadic bool) string {
		var spelt []string
		for v := range tuple.Variables() {
			spelt = append(spelt, w.spell(v.Type()))
		}
		if last := len(spelt) - 1; variadic {
			spelt[last] = "..." + strings.TrimPrefix(spelt[last], "[]")
		}
		return "(" + strings.Join(spelt, ", ") + ")"
	}
	return strings.TrimSuffix(list(s.Params(), s.Variadic())+" "+list(s.Results(), false), " ()")
}
