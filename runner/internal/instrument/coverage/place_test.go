package coverage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func TestMappedPathsCountAndStayMappedInTheProgram(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, map[string]string{
			"src/a/x.c": functions("a"), "src/b/x.c": functions("b"), "src/c.c": functions("c"),
			"src/file.c": "const char *file(void) {\n  return __FILE__;\n}\n",
			"t.c":        "#include <string.h>\nconst char *file(void);\nvoid a(void), c(void);\nint main(void) { a(), c(); return strcmp(file(), \"/pkg/src/file.c\"); }\n",
		})
		own := map[string]string{
			"gcc":   "-fprofile-prefix-map=$root=/gone -fprofile-dir=$PWD/moved",
			"clang": "-fcoverage-prefix-map=$root/src=gone -ffile-compilation-dir=/nowhere",
		}[toolchain.Family]
		r.test("", `root=$PWD
			for name in a b; do (cd src/$name; $CC -Werror -ffile-prefix-map=$PWD=. -c $PWD/x.c -o "$SPECC_BUILD/$name.o"); done
			cd "$SPECC_BUILD"; echo -ffile-prefix-map=$root=/pkg >flags
			$CC @flags -c $root/src/file.c; $CC `+own+` -c $root/src/c.c
			$CC $root/t.c *.o -o t; ./t`)
		assert.Equal(t, []string{"src/a/x.c", "src/b/x.c", "src/c.c", "src/file.c"}, r.profile("total").Paths())
		assert.Equal(t, []map[string]uint64{once("a"), once(), once("c")}, []map[string]uint64{r.ran("src/a/x.c"), r.ran("src/b/x.c"), r.ran("src/c.c")})
		assert.Empty(t, r.Result.Notes)
	}, gcc, clang)
}

func TestMappedPathsCountInEachCompileOfOneKind(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc}, map[string]string{"a.c": functions("a"), "b.c": functions("b")})
	r.test("", `for name in a b; do $CC -ffile-prefix-map=$PWD=/pkg -c $PWD/$name.c -o "$SPECC_BUILD/$name.o"; done`)
	assert.Equal(t, []string{"a.c", "b.c"}, r.profile("total").Paths())
}

func TestSourcesOfOneNameInOneCommandCount(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: onlySrc()}, map[string]string{
		"src/a/x.c": functions("a"), "src/b/x.c": functions("b"), "t.c": "void a(void), b(void);\nint main(void) { a(), b(); }\n",
	})
	r.test("", `$CC t.c src/*/x.c -o "$SPECC_BUILD/t"; "$SPECC_BUILD/t"`)
	assert.Equal(t, []map[string]uint64{once("a"), once("b")}, []map[string]uint64{r.ran("src/a/x.c"), r.ran("src/b/x.c")})
	assert.Empty(t, r.Result.Notes)
}

func TestSourcesWithoutAnObjectCountOrAreNamed(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, map[string]string{
			"src/unlinked.c": functions("unlinked"), "src/replaced.c": functions("replaced"), "src/removed.h": functions("removed"),
			"src/data.c": "int data;\n", "t.c": "void CALL(void);\nint main(void) { CALL(); }\n",
		})
		r.test("", `root=$PWD; cd "$SPECC_BUILD"; $CC -flto -c $root/src/unlinked.c $root/src/data.c
			$CC -c $root/src/replaced.c -o x.o; $CC -DCALL=replaced $root/t.c x.o -o t; ./t; $CC -c $root/src/data.c -o x.o
			$CC -DCALL=removed -include $root/src/removed.h $root/t.c -o t; ./t; rm t`)
		assert.Equal(t, []map[string]uint64{once(), once("removed")}, []map[string]uint64{r.ran("src/unlinked.c"), r.ran("src/removed.h")})
		if toolchain.Family == "gcc" {
			assert.Contains(t, say.Strings(r.Result.Notes), "coverage lacks the files whose objects were removed, replaced or left as bitcode: src/replaced.c")
		} else {
			assert.Equal(t, once("replaced"), r.ran("src/replaced.c"))
			assert.Empty(t, r.Result.Notes)
		}
	}, gcc, clang)
}

func TestAProgramCountsWhoseDebugInformationLiesApart(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: clang, Coverage: onlySrc()}, sample)
	r.test("", buildSample+"; objcopy --only-keep-debug t t.debug; strip t; ./t")
	assert.Equal(t, once("twice"), r.ran("src/lib.c"))
}

func TestRustsMappedPathsCount(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Project: plan.Project{System: "cargo"}}, map[string]string{"src/main.rs": crate + "fn main() { sign(1); }\n"})
	r.test("", `rustc --remap-path-prefix "$PWD=/pkg" "$PWD/src/main.rs" -o "$SPECC_BUILD/t"; "$SPECC_BUILD/t"`)
	assert.Equal(t, []int{3, 7, 8, 9}, missed(r.profile("total")["src/main.rs"]))
}

func TestLinesUnderADirectiveCount(t *testing.T) {
	body := func(name string) string { return "int " + name + "(int x) {\n  return x;\n}\n" }
	files := map[string]string{
		"src/absent.c":    "#line 40 \"gone.rl\"\n" + body("absent") + "#if 0\n#line 1 \"skipped.rl\"\n#endif\n" + body("later"),
		"src/shifted.c":   "#line 100\n" + body("shifted") + "# 200 \"shifted.c\"\n" + body("again"),
		"src/elsewhere.c": "#line 1 \"/usr/include/stdio.h\"\n" + body("system") + "#line 1 \"tools/gen.y\"\n" + body("outside"),
		"src/present.c":   "#line 2 \"src/present.y\"\n" + body("present") + "#line 900\n" + body("stale"),
		"src/includes.c":  "#include \"table.inc\"\n", "src/table.inc": "#line 7 \"gone.rl\"\n" + body("table"),
		"src/unwanted.c": "#line 1 \"unwanted.l\"\n" + body("unwanted"),
		"src/present.y":  strings.Repeat("rule\n", 5), "tools/gen.y": strings.Repeat("rule\n", 5),
	}
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: &plan.Coverage{Include: []plan.Text{"src/**"}, Exclude: []plan.Text{"**/*.l"}}}, files)
		r.test("", `root=$PWD; cd "$SPECC_BUILD"; $CC -w -c $root/src/*.c`)
		got := map[string][]int{}
		for path, file := range r.profile("total") {
			for _, line := range missed(file) {
				if strings.Contains(sourceLines(r.Root, path).line(line), "return") || strings.HasSuffix(path, ".y") {
					got[path] = append(got[path], line)
				}
			}
		}
		want := map[string][]int{"src/absent.c": {3, 9}, "src/shifted.c": {3, 7}, "src/elsewhere.c": {3, 7}, "src/table.inc": {3}}
		if toolchain.Family == "gcc" {
			want["src/present.y"], want["src/present.c"] = []int{2, 3}, []int{7}
		} else { // clang pays no heed to #line
			want["src/present.c"], want["src/unwanted.c"] = []int{3, 7}, []int{3}
		}
		assert.Equal(t, want, got)
		assert.Empty(t, r.Result.Notes)
	}, gcc, clang)
}

func TestWhatCannotBePlacedIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc}, map[string]string{
		"past.c": functions("past"), "needs.c": "#include \"temporary.h\"\n" + functions("needs"),
		"made.in": "#line 1 \"lost.y\"\n" + functions("made") + "#line 9 \"y.tab.c\"\n" + functions("skeleton"),
	})
	r.test("", `root=$PWD; cd "$SPECC_BUILD"; /usr/bin/gcc --coverage -ffile-prefix-map=$root=/pkg -c $root/past.c
		cp $root/made.in made.c; touch temporary.h; $CC -I. -c made.c $root/needs.c; rm temporary.h`)
	assert.Equal(t, []string{
		"coverage lacks the lines that the compiler puts in files which cannot be found: /pkg/past.c, lost.y",
		"coverage may lack unused inline functions and lines under #line, since these did not compile a second time: needs.c",
	}, say.Strings(r.Result.Notes))
}
