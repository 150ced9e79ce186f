package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/schemas"
)

const (
	schemasDir = "../.."
	goodSpecs  = "../../../spec/testdata/good/*.yaml"
)

func TestDerivedFilesAreCurrent(t *testing.T) {
	files, err := derive(schemasDir)
	require.NoError(t, err)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(schemasDir, name))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), "%s is stale: run go generate ./schemas", name)
	}
}

func TestEveryEventCanBeNamedAndConfigured(t *testing.T) {
	language, err := readLanguage(schemasDir)
	require.NoError(t, err)
	assert.Equal(t, shape.Keys("Events"), language["EventName"].Values)
}

func TestEveryKeyOfSpeccsIsDescribedAndListed(t *testing.T) {
	language, err := readLanguage(schemasDir)
	require.NoError(t, err)
	page := string(reference(language))
	for name, rule := range language {
		for _, field := range ownFields(rule) {
			assert.NotEmpty(t, field.Doc, "#%s.%s", name, field.Name)
			assert.Contains(t, page, field.Doc)
		}
	}
}

func TestJSONSchemaAcceptsTheExamples(t *testing.T) {
	schema := compileJSONSchema(t, schemas.JSON())
	examples, _ := filepath.Glob("../../../examples/*/.github/specs/*.y*ml")
	for _, root := range parseAll(t, slices.Concat(examples, glob(t, goodSpecs))) {
		assert.NoError(t, schema.Validate(plain(root)), root.Pos.File)
	}
}

func TestCUETakesAJobWhoseKeysFitBothForms(t *testing.T) {
	context := cuecontext.New()
	job := context.CompileBytes(schemas.CUE()).LookupPath(cue.ParsePath("#Job"))
	assert.NoError(t, job.Unify(context.CompileString(`extends: "base"`)).Validate(cue.Concrete(true)))
}

func TestJSONSchemasRejectAMisspeltKey(t *testing.T) {
	spec, config := compileJSONSchema(t, schemas.JSON()), compileJSONSchema(t, schemas.ConfigJSON())
	assert.NoError(t, spec.Validate(plain(parse(t, "{on: push, jobs: {test: {project: cmake, packages: [a]}}}"))))
	assert.Error(t, spec.Validate(plain(parse(t, "{on: push, jobs: {test: {project: cmake, pakages: [a]}}}"))))
	assert.NoError(t, config.Validate(plain(parse(t, "check: {install: a}"))))
	assert.Error(t, config.Validate(plain(parse(t, "check: {instal: a}"))))
}

// replacements take the place of some value of a good spec.
const replacements = `[null, '', ' ', x, build, true, 'true', 0, 3, -1, 2.5, 101, '7', 5%, 30s, 2G, all, read,
  '${{ inputs.x }}', '${{ matrix.x }}', [], [x], [null], [[x]], {}, {x: y}, {x: [y]}, {a b: c}, [{x: y}], {run: x}, [{run: x}], {from: 1}]`

// TestRulesAgreeWithCUE changes good specs at random, and has CUE itself, the
// derived rules and the JSON Schema judge each result.
func TestRulesAgreeWithCUE(t *testing.T) {
	t.Parallel()
	context := cuecontext.New()
	definition := context.CompileBytes(schemas.CUE()).LookupPath(cue.ParsePath("#Spec"))
	require.NoError(t, definition.Err())
	schema := compileJSONSchema(t, schemas.JSON())

	judge := func(root *tree.Node) bool {
		text, err := json.Marshal(plain(root))
		require.NoError(t, err)
		byCUE := definition.Unify(context.CompileBytes(text)).Validate(cue.Concrete(true))
		// What GitHub may have added since is only a warning to the rules.
		_, faults := shape.Check("Spec", tree.Pair{Key: tree.String("spec"), Value: root}, shape.Whole)
		faults = slices.DeleteFunc(faults, func(d *diag.Diagnostic) bool { return d.Code == "retyped-number" })
		require.Equal(t, byCUE == nil, len(faults) == 0, "the rules differ from CUE on %s\n%v", text, byCUE)
		require.Equal(t, byCUE == nil, schema.Validate(plain(root)) == nil, "the JSON Schema differs from CUE on %s\n%v", text, byCUE)
		return byCUE == nil
	}

	random, pool := rand.New(rand.NewPCG(3, 4)), parse(t, replacements).Items
	verdicts := map[bool]int{}
	for _, root := range parseAll(t, glob(t, goodSpecs)) {
		require.True(t, judge(root), root.Pos.File)
		places := slots(root)
		for range 60 {
			slot := places[random.IntN(len(places))]
			original := *slot
			*slot = pool[random.IntN(len(pool))]
			verdicts[judge(root)]++
			*slot = original
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 30)
}

// slots lists where a tree holds its values.
func slots(n *tree.Node) (all []**tree.Node) {
	for i := range n.Items {
		all = append(append(all, &n.Items[i]), slots(n.Items[i])...)
	}
	for i := range n.Pairs {
		all = append(append(all, &n.Pairs[i].Value), slots(n.Pairs[i].Value)...)
	}
	return all
}

func plain(n *tree.Node) any {
	switch n.Kind {
	case tree.Map:
		fields := map[string]any{}
		for _, pair := range n.Pairs {
			fields[pair.Key.Text] = plain(pair.Value)
		}
		return fields
	case tree.List:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, plain(item))
		}
		return items
	}
	return n.Value()
}

func compileJSONSchema(t *testing.T, text []byte) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return schema
}

func glob(t *testing.T, pattern string) []string {
	names, _ := filepath.Glob(pattern)
	require.NotEmpty(t, names, pattern)
	return names
}

func parse(t *testing.T, text string) *tree.Node {
	root, faults := tree.Parse("test.yaml", []byte(text))
	require.Empty(t, faults)
	return root
}

func parseAll(t *testing.T, names []string) (roots []*tree.Node) {
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		root, faults := tree.Parse(name, data)
		require.Empty(t, faults)
		roots = append(roots, root)
	}
	return roots
}
