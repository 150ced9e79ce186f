package coverage

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/plan"
)

// Each line of test code ends with //T.
var crateWithTests = map[string]string{
	"Cargo.toml": "",
	"src/lib.rs": `
#[cfg(test)] mod checks; //T
#[path = "../extra/fake.rs"] //T
#[cfg(test)] //T
pub(crate) mod r#fake; //T
mod parse;
mod outer {
    #[cfg(all(unix, test))] mod below; //T
}
const TEXT: &str = "#[cfg(test)] mod x {";
// #[cfg(test)]
fn product<'a>(x: &'a str) -> char { '{' }
#[cfg(test)] //T
fn helper<A, B>(a: A) -> [u8; 2] where A: Copy, B: Copy { //T
    let _ = ("}\"}", r##"}"#}"##, b'}', '\'', '}', '"', 'é'); /* } /* } */ } */ //T
    // } //T
    [0; 2] //T
} //T
#[cfg(not(test))]
fn real() {}
#[cfg(any(test, feature = "mock"))]
fn shipped() {}
#[cfg_attr(test, derive(Debug))]
struct S {
    #[cfg(test)] seen: u8, //T
    kept: u8,
}
#[cfg(all(feature = "a", any(test, doctest)))] //T
impl S { fn f() {} } //T
cfg_if! {
    if #[cfg(test)] {
        fn now() {} //T
    } //T
    else {
        fn now() {}
    }
}
const P: P = P {
    #[cfg(test)] seen: 0 as *const u8, //T
    kept: real(),
};
fn mixed(x: u8) {
    #[cfg(test)] //T
    if x > 0 { //T
    } else { //T
    } //T
    #[cfg(test)] //T
    count::<u8, u8>( //T
        x); //T
    #[cfg(test)] count(); real();
    match x {
        #[cfg(test)] //T
        S { a } => //T
            one(), //T
        _ => two(),
    }
}
#[tokio::test(flavor = "x")] //T
async fn alone() { //T
} //T
#[cfg(feature = "test")]
fn last() {}`,
	"src/checks.rs":        "mod more; //T\ninclude!(\"table.rs\"); //T",
	"src/table.rs":         "fn f() {} //T",
	"src/checks/more.rs":   "fn f() {} //T",
	"extra/fake.rs":        "fn f() {} //T",
	"src/outer/below.rs":   "fn f() {} //T",
	"src/parse.rs":         "mod inner;\r\nmod tests;\r\nfn f() {}\r\n",
	"src/parse/inner.rs":   "\uFEFF#![cfg(test)] //T\nfn f() {} //T",
	"src/parse/tests.rs":   "fn only_named_so() {}",
	"tests/all.rs":         "mod common; #[path = \"../src/parse.rs\"] mod parse; //T",
	"tests/common/mod.rs":  "fn f() {} //T",
	"tests/own/Cargo.toml": "",
	"tests/own/src/lib.rs": "fn f() {}",
}

func TestRustTestCode(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{}, crateWithTests)
	var crates []wrapper.Compile
	for _, root := range []string{"tests/all.rs", "src/lib.rs"} {
		crates = append(crates, wrapper.Compile{Language: facts.Rust, Sources: []string{r.Abs(root)}})
	}
	found := testCode(r.Workspace, crates, slices.Sorted(maps.Keys(crateWithTests)))
	for file, source := range crateWithTests {
		for i, line := range strings.Split(source, "\n") {
			assert.Equal(t, strings.HasSuffix(line, "//T"), found[file][i+1], "%s:%d: %s", file, i+1, line)
		}
	}
}

func TestRustThatIsCutOffIsStillRead(t *testing.T) {
	t.Parallel()
	source, root := crateWithTests["src/lib.rs"], t.TempDir()
	for end := range source {
		scan := rustFile{moduleTree{root: root}, "lib.rs", map[int]bool{}, map[int]bool{}}
		assert.NotPanics(t, func() { scan.walk(tokenize(source[:end]), ".", ".", false) }, source[:end])
	}
}
