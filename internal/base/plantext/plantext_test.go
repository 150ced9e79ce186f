package plantext_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/bundle"
	"example.com/specc/runner/plan"
)

func randomPlan(random *rand.Rand, cells int) plan.Plan {
	pieces := []string{"${{", "$", "{{ secrets.A }}", `\`, `"`, "'", "\n", "\r", "#", "[{", "}]", "é", "\u2028", "\ufeff", "\U000E0001", "😀", "\x7f", " "}
	text := func() string { return pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] }
	choices := []plan.Text{"", plan.Text(text()), plan.Text(text())}
	choose := func() plan.Text { return choices[random.IntN(len(choices))] }
	job := plan.Job{ID: text(), Steps: []plan.Step{{Name: plan.Text(text())}}}
	for i := range cells {
		job.Cells = append(job.Cells, plan.Cell{
			ID: fmt.Sprint(i, text()), Matrix: map[string]any{text(): text()}, Checkout: choose(),
			Project: plan.Project{Dir: choose()}, Target: plan.Target{Name: "all"},
			Actions: map[int]plan.Action{1: {Shell: choose()}},
		})
	}
	return plan.Plan{Spec: text(), Jobs: []plan.Job{{ID: "plain"}, job}}
}

func TestEveryPlanComesBackAndHoldsNoExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	compressed := 0
	for _, cells := range slices.Repeat([]int{0, 1, 2, 7, 600}, 10) {
		want := randomPlan(random, cells)
		planJSON, err := json.Marshal(want)
		require.NoError(t, err)
		text := plantext.Encode(planJSON, bundle.Compress)
		assert.NotContains(t, text, "${{")
		assert.NotContains(t, text, "\u2028")
		if strings.Contains(text, "gunzip") {
			compressed++
		}
		// Windows writes a script with its own line ends.
		planJSON, err = plantext.Decode([]byte("# about it\r\n" + strings.ReplaceAll(text, "\n", "\r\n")))
		require.NoError(t, err)
		var got plan.Plan
		require.NoError(t, json.Unmarshal(planJSON, &got))
		require.Equal(t, want, got)
	}
	assert.Equal(t, 10, compressed)
}

func TestADamagedPlanIsNamedAsSuch(t *testing.T) {
	for _, text := range []string{"", "# a remark", `{"jobs": [`, "H4sI", `{"format": "two"}`} {
		_, err := plantext.Decode([]byte(text))
		assert.ErrorContains(t, err, "damaged", text)
	}
}

func TestAPlanAtTheEndOfAFile(t *testing.T) {
	file, program := filepath.Join(t.TempDir(), "runner"), strings.Repeat("program", 9)
	for want, attachment := range map[string][]byte{"": nil, "{}": plantext.Attachment([]byte("{}"))} {
		require.NoError(t, os.WriteFile(file, append([]byte(program), attachment...), 0o644))
		got, err := plantext.Attached(file)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func keysOf(t reflect.Type, seen map[reflect.Type]bool) (keys []string) {
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || seen[t] {
		return nil
	}
	seen[t] = true
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(append(keys, t.Name()+"."+name), keysOf(field.Type, seen)...)
	}
	return keys
}

// A published runner would pass over a key that it does not know, and a cell could pass unchecked.
func TestAPlanWithNewKeysHasANewFormat(t *testing.T) {
	keys := keysOf(reflect.TypeFor[plan.Plan](), map[reflect.Type]bool{})
	slices.Sort(keys)
	have, file := strings.Join(keys, "\n")+"\n", fmt.Sprintf("testdata/format-%d.txt", plantext.Format)
	want, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		require.NoError(t, os.WriteFile(file, []byte(have), 0o644))
		t.Fatalf("wrote %s; commit it", file)
	}
	assert.Equal(t, string(want), have, "raise plantext.Format")
}
