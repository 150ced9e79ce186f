package coverage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

const crate = `pub fn sign(x: i32) -> i32 {
    if x < 0 {
        return -1;
    }
    1
}
pub fn never() -> i32 {
    0
}
`

func TestRust(t *testing.T) {
	t.Parallel()
	manifest := "[package]\nname = \"my-crate\"\nedition = \"2021\"\nversion = "
	r := newRig(t, plan.Cell{Project: plan.Project{System: "cargo"}}, map[string]string{
		"Cargo.toml":        manifest + `"0.1.0"`,
		"build.rs":          "fn main() {}\n",
		"src/lib.rs":        crate,
		"tests/negative.rs": "#[test]\nfn negative() { assert_eq!(my_crate::sign(-5), -1); }\n",
		"tests/positive.rs": "#[test]\nfn positive() { assert_eq!(my_crate::sign(5), 1); }\n",
	})
	r.test("negative", "cargo test -q --offline --test negative")
	r.test("positive", "cargo test -q --offline --test positive")
	require.NoError(t, r.finish(""))
	assert.Equal(t, []string{"src/lib.rs", "tests/negative.rs", "tests/positive.rs"}, r.profile("total").Paths())
	assert.Equal(t, []int{3, 7, 8, 9}, missed(r.profile("positive")["src/lib.rs"]))
	assert.Equal(t, []int{7, 8, 9}, missed(r.profile("total")["src/lib.rs"]))
	assert.Empty(t, filesIn(r.Root, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), "default_") }))

	// A new version gives the programs new names, and leaves the old ones behind.
	r.again()
	worktest.Write(t, r.Root, map[string]string{"Cargo.toml": manifest + `"0.2.0"`, "src/lib.rs": strings.Repeat("\n", 20) + crate})
	r.test("", "cargo test -q --offline --test positive")
	assert.Equal(t, []int{23, 27, 28, 29}, missed(r.profile("total")["src/lib.rs"]))
}

func TestDoctestsCountButNotTheirOwnLines(t *testing.T) {
	t.Parallel()
	cell := plan.Cell{Project: plan.Project{System: "cargo"}, Coverage: &plan.Coverage{Tests: "false"}}
	r := newRig(t, cell, map[string]string{
		"Cargo.toml": "[package]\nname = \"tiny\"\nedition = \"2021\"\nversion = \"0.1.0\"\n",
		"src/lib.rs": "/// ```\n/// tiny::same(tiny::sign(1));\n/// ```\npub fn same<T>(x: T) -> T { x }\n" + crate + "#[test]\nfn nothing() {}\n",
	})
	r.test("", `cargo --config "target.'cfg(all())'.runner=['sh', '-c', 'echo >> started; \"\$0\"']" test -q --offline`)
	assert.Equal(t, "2 started", r.output("wc", "-l", "started"), "the project's own launcher still starts both programs")
	assert.Equal(t, map[int]uint64{4: 1, 5: 1, 6: 1, 7: 0, 8: 1, 9: 1, 10: 1, 11: 0, 12: 0, 13: 0}, r.profile("total")["src/lib.rs"].Lines)
}

func TestGoWorkspaceBesideTheProject(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Project: plan.Project{System: "go", Dir: "mod"}}, map[string]string{
		"mod/go.work": "go 1.24\nuse .\nuse ../lib\n", "mod/go.mod": "module m\n", "lib/go.mod": "module lib\n",
		"lib/lib.go":      "package lib\n\nfunc F() {\n\tprintln()\n}\n",
		"lib/lib_test.go": "package lib\nimport \"testing\"\nfunc TestF(*testing.T) { F() }\n",
	})
	r.test("unit", "cd mod; go test -vet=off ../lib/...")
	assert.Equal(t, []string{"lib/lib.go"}, r.profile("unit").Paths())
}

func TestGo(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Project: plan.Project{System: "go", Dir: "mod"}}, map[string]string{
		"mod/go.mod": "module example.test/m // a comment\n\ngo 1.24\n",
		"mod/sign/sign.go": `package sign

func Of(x int) int {
	if x < 0 {
		// Not a line of code.
		return -1
	}
	return 1
}
`,
		"mod/tool/main.go":  "package main\n\nimport \"example.test/m/sign\"\n\nfunc main() {\n\tsign.Of(-1)\n}\n",
		"mod/other_test.go": "package m\n\nimport (\n\t\"testing\"\n\n\t\"example.test/m/sign\"\n)\n\nfunc TestOf(*testing.T) { sign.Of(1) }\n",
	})
	r.test("unit", "cd mod; go test ./...")
	unit := r.profile("unit")
	assert.Equal(t, map[int]uint64{3: 1, 4: 1, 6: 0, 7: 0, 8: 1}, unit["mod/sign/sign.go"].Lines)
	assert.Equal(t, result.Ratio{Total: 3}, unit["mod/tool/main.go"].Summary().Lines, "a package with no test counts")

	// go tool cover's page marks each block with how often it ran.
	page := filepath.Join(t.TempDir(), "cover.html")
	r.output("go", "-C", "mod", "tool", "cover", "-html", filesIn(counters(r.Workspace).Path(), withExtension(".out"))[0], "-o", page)
	blocks, err := os.ReadFile(page)
	require.NoError(t, err)
	for line, start := range map[int]string{4: "{\n        if x", 6: "{\n                // Not a line", 8: "return 1"} {
		assert.Contains(t, string(blocks), fmt.Sprintf(`title="%d">%s`, unit["mod/sign/sign.go"].Lines[line], start))
	}

	r.test("e2e", `cd mod; go build -o "$SPECC_BUILD/tool" ./tool; "$SPECC_BUILD/tool"`)
	require.NoError(t, r.finish(""))
	assert.Equal(t, []int{8}, missed(r.profile("e2e")["mod/sign/sign.go"]))
	assert.Equal(t, result.Ratio{Covered: 8, Total: 8}, r.lines("total"))
}
