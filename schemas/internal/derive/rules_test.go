package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
)

// languageOf reads a language whose only definitions are these.
func languageOf(t *testing.T, source string) (shape.Language, error) {
	dir := t.TempDir()
	for _, name := range languageFiles {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, ownFile), []byte(source), 0o644))
	return readLanguage(dir)
}

func TestWhatHasNoExactRuleIsRefusedAtItsPlace(t *testing.T) {
	// The refusal must point just after the ‸.
	for source, reason := range map[string]string{
		`‸a: string`:                  "only definitions",
		`‸_#A: string`:                "only definitions",
		`‸"#A": string`:               "only definitions",
		`‸#A?: string`:                "only definitions",
		`‸[string]: int`:              "only definitions",
		`‸let a = 1`:                  "only definitions",
		`‸import "list"`:              "only definitions",
		`‸@experiment(try)`:           "only definitions",
		`#A: {}, ‸#A`:                 "only definitions",
		`#A: string, ‸#A: =~"a"`:      "#A is defined twice",
		`#A: ‸#B`:                     "#B is not defined",
		`#A: {a?: [...‸#B]}`:          "#B is not defined",
		`#A: {‸#B}`:                   "#B is not defined",
		`#A: {[‸#B]: int}`:            "#B is not defined",
		`#A: ‸#A | string`:            "#A stands for itself",
		`#A: ‸#B, #B: #A`:             "#A stands for itself",
		`#A: ‸{#A}`:                   "#A stands for itself",
		`#A: ‸_`:                      "no rule",
		`#A: ‸float`:                  "no rule",
		`#A: ‸3`:                      "no rule",
		`#A: ‸true`:                   "no rule",
		`#A: ‸'bytes'`:                "no rule",
		`#A: ‸"a\(1)"`:                "no rule",
		`#A: ‸close({})`:              "no rule",
		`#A: ‸#B.b, #B: {b?: int}`:    "no rule",
		`#A: ‸#B & int, #B: number`:   "no rule",
		`#A: ‸{a?: int} & {b?: int}`:  "no rule",
		`#A: {int?: bool, a?: ‸int}`:  "int names a field",
		`#A: ‸*"a" | "b"`:             "no defaults",
		`#A: "a" | ‸*int`:             "no defaults",
		`#A: =~"a" & ‸=~"b"`:          "only one =~",
		`#A: !~"a" & =~"c" & ‸!~"b"`:  "only one !~",
		`#A: >=2 & ‸>=1`:              "only one >=",
		`#A: int & <=1 & ‸<=2`:        "only one <=",
		`#A: #B & ‸>=1, #B: int`:      "only a plain number",
		`#A: string & ‸>=1`:           "only a plain number",
		`#A: (int | bool) & ‸>=1`:     "only a plain number",
		`#A: int & ‸=~"a"`:            "only a plain string",
		`#A: "a" & ‸=~"a"`:            "only a plain string",
		`#A: [...int] & ‸!=""`:        "only a plain string",
		`#A: ‸>0`:                     "a bound is",
		`#A: ‸!="a"`:                  "a bound is",
		`#A: ‸!=null`:                 "a bound is",
		`#A: ‸>="a"`:                  "a bound is",
		`#A: ‸=~1`:                    "a bound is",
		`#A: ‸=~'a'`:                  "a bound is",
		`#A: ‸<=1Ki`:                  "a bound is",
		`#A: ‸<=0x10`:                 "a bound is",
		`#A: ‸<=9007199254740993`:     "a bound is",
		`#A: ‸<=#B, #B: int`:          "a bound is",
		`#A: !~‸""`:                   "the pattern is empty",
		`#A: =~‸"("`:                  "missing closing )",
		`#A: =~‸"(?i)a"`:              "JSON Schema cannot say (?i",
		`#A: =~‸"a\\z"`:               `JSON Schema cannot say \z`,
		`#A: =~‸"[[:alpha:]]"`:        "JSON Schema cannot say [:alpha:]",
		`#A: ‸[]`:                     "a list is",
		`#A: ‸[...]`:                  "a list is",
		`#A: ‸[int]`:                  "a list is",
		`#A: ‸[int, int]`:             "a list is",
		`#A: ‸[string, ...int]`:       "a list is",
		`#A: ‸[int, int, ...int]`:     "a list is",
		`#A: ‸[...int] | [...string]`: "only one list",
		`#A: {a?: int, ‸...}`:         "no rule",
		`#A: {‸if true {a?: int}}`:    "no rule",
		`#A: {‸a: int}`:               "a field is",
		`#A: {‸_a?: int}`:             "a field is",
		`#A: {‸#B?: int}`:             "a field is",
		`#A: {‸("a")?: int}`:          "a field is",
		`#A: {‸X=a?: int}`:            "a field is",
		`#A: {a?: int, "a"?: ‸>=1}`:   `the field "a" twice`,
		`#A: {‸{a?: int}}`:            "only a definition can be embedded",
		`#A: {‸string}`:               "only a definition can be embedded",
		`#A: {[‸=~"^a"]: int}`:        "a pattern of keys is",
		`#A: {[‸!~"^a"]: int}`:        "a pattern of keys is",
		`#A: {[‸"a" | "b"]: int}`:     "a pattern of keys is",
		`#A: {[‸N=string]: int}`:      "no rule",
		`#A: int ‸@json(a)`:           "no rule",
		`#A: {a?: int ‸@in("a")}`:     "no rule",
		`#A: int ‸@expect(a number)`:  "one quoted text",
		`#A: {} @in("a") ‸@in("b")`:   "@in is given twice",
		`#A: string ‸@growing()`:      "a set of words",

		`#A: ‸#B | [...string], #B: [...int]`:                  "only one list",
		`#A: ‸{a?: int} | {b?: int}`:                           "must each require a key",
		`#A: ‸{a?: int} | {b!: int}`:                           "or one be marked *",
		`#A: ‸*{a?: int} | *{b?: int}`:                         "or one be marked *",
		`#A: *‸{a!: int} | {b!: int}`:                          "requires no key",
		`#A: ‸{a!: int} | {a!: string}`:                        "must each require a key",
		`#A: ‸{a!: int} | {a?: string, b!: int}`:               "must each require a key",
		`#A: ‸{a!: int} | {[string]: string}`:                  "must each require a key",
		`#A: {#B, a?: ‸>=1}, #B: {a?: int}`:                    `the field "a" twice`,
		`#A: {‸#B}, #B: {[string]: int}`:                       "it has a pattern",
		`#A: {‸#B}, #B: {a!: int} | {b!: int}`:                 "not written as one struct",
		`#A: {‸#B}, #B: #C, #C: {a?: int}`:                     "not written as one struct",
		`#A: {[string]: int, ‸[string]: >=1}`:                  "only one pattern",
		`#A: {[string]: int ‸@in("a")}`:                        "no rule",
		`#A: {a?: number, [‸string]: int}`:                     `must be [!~"^(a)$"]`,
		`#A: {a?: int, b?: int, [‸!~"^(a)$"]: bool}`:           `must be [!~"^(a|b)$"]`,
		`#A: {a?: int, [‸!~"^(a|b)$"]: bool}`:                  `must be [!~"^(a)$"]`,
		`#A: {a?: int, [‸!~"a"]: bool}`:                        `must be [!~"^(a)$"]`,
		`#A: {"a.b"?: int, [‸!~"^(a.b)$"]: bool}`:              `must be [!~"^(a\\.b)$"]`,
		`#A: {a?: int, [‸!~"^(a)$" & =~"x"]: bool}`:            `must be [!~"^(a)$"]`,
		`#A: {a?: int, [‸#B]: bool}, #B: string`:               `must be [!~"^(a)$"]`,
		`#A: {#B, a?: int, [‸!~"^(a)$"]: bool}, #B: {b?: int}`: `must be [!~"^(b|a)$"]`,
	} {
		before, after, _ := strings.Cut(source, "‸")
		_, err := languageOf(t, "package p\n"+before+after)
		if assert.Error(t, err, source) {
			assert.Regexp(t, fmt.Sprintf("(?m)^specc.cue:2:%d: .*%s", 1+len(before), regexp.QuoteMeta(reason)), err.Error(), source)
		}
	}
}

func TestAllRefusalsAreToldInOrder(t *testing.T) {
	_, err := languageOf(t, "#A: #C\n#B: {a?: #D}\n")
	assert.EqualError(t, err, "specc.cue:1:5: #C is not defined\nspecc.cue:2:10: #D is not defined")
}

const probes = `[null, true, '', a, b, ab, c, 'a\z', -2, -1, 0, 0.25, 1, 2.5, 3, 4, [], [1], [a], [1, a], [[1]], [[]], [{a: 1}],
  {a: 1}, {a: a}, {b: 1}, {b: a}, {c: true}, {a: 1, b: 1}, {a: 1, c: true}, {ab: 1}, {a: {a: 1}}, {a: {b: 1}}, {a.b: 1}, {axb: 1}, {int: 1}]`

func TestWhatIsTranslatedMeansWhatCUEMeans(t *testing.T) {
	context := cuecontext.New()
	for _, source := range []string{
		`#A: string`, `#A: bool`, `#A: number`, `#A: int`, `#A: null`, `#A: "a"`, `#A: "a" | "b" | int | "c"`, `#A: ("a" | int) | ("b" | null)`,
		`#A: !=""`, `#A: =~"a"`, `#A: string & !~"b" & =~"a" & !=""`, `#A: =~#"\\z"#`, `#A: =~"^(?:a|b)$"`,
		`#A: >=0.25`, `#A: int & >=-1 & <=3`, `#A: (int & >=1) & <=3`, `#A: <=-1 | >=3`,
		`#A: [...int]`, `#A: [int | "a", ...int | "a"]`, `#A: int | [...#A]`, `#A: [{a!: int}, ...{a!: int}]`,
		`#A: {a?: int, b!: int}`, `#A: {#B, c?: bool}, #B: {#C, b?: string}, #C: {a?: int}`, `#A: {a?: int | #A}`, `#A: {"int"?: int}`,
		`#A: {[string]: int}`, `#A: {[#B]: int}, #B: =~"^a"`, `#A: {[#B]: int}, #B: "a" | "b"`,
		`#A: {b?: string, a!: int, [!~"^(a|b)$"]: bool}`, `#A: {"a.b"?: int, [!~"^(a\\.b)$"]: bool}`,
		`#A: *{a?: int} | {b!: int, a?: int}`, `#A: {a!: int, c?: bool} | {b!: string}`, `#A: #B | #C, #B: [...int], #C: #B | null`,
	} {
		language, err := languageOf(t, source)
		require.NoError(t, err, source)
		definition := context.CompileString(source).LookupPath(cue.ParsePath("#A"))
		schema := compileJSONSchema(t, encode(jsonSchema(language, "A"), ""))
		verdicts := map[bool]bool{}
		for _, probe := range parse(t, probes).Items {
			text, err := json.Marshal(plain(probe))
			require.NoError(t, err)
			byCUE := definition.Unify(context.CompileBytes(text)).Validate(cue.Concrete(true)) == nil
			_, faults := language["A"].Check(tree.Pair{Key: tree.String("a"), Value: probe}, shape.Whole)
			assert.Equal(t, byCUE, !faults.HasErrors(), "the rules of %s on %s", source, text)
			assert.Equal(t, byCUE, schema.Validate(plain(probe)) == nil, "the JSON Schema of %s on %s", source, text)
			verdicts[byCUE] = true
		}
		assert.Len(t, verdicts, 2, "the probes do not try %s", source)
	}
}

func TestTheLanguageAndTheCatalogMustNameTheSameSystems(t *testing.T) {
	for file, edit := range map[string][2]string{ownFile: {`"meson" |`, `"meson" | "bazel" |`}, "catalog.cue": {`name: "meson"`, `name: "bazel"`}} {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(schemasDir)))
		source, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(string(source), edit[0], edit[1], 1)), 0o644))
		_, err = derive(dir)
		assert.ErrorContains(t, err, "#System in specc.cue names", file)
		assert.ErrorContains(t, err, "bazel", file)
	}
}
