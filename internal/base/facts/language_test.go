package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLanguagesOfACell(t *testing.T) {
	for _, c := range []struct {
		system       string
		family       Family
		rust, golang string
		all          []Language
		measured     Language
	}{
		{all: []Language{C}, measured: C},
		{rust: "stable", all: []Language{Rust}, measured: Rust},
		{family: GCC, golang: "1.26", all: []Language{C, Go}, measured: C},
		{system: "make", rust: "stable", all: []Language{C, Rust}, measured: Rust},
		{system: "cmake", family: GCC, rust: "stable", all: []Language{C, Rust}, measured: C},
		{system: "cargo", all: []Language{Rust}, measured: Rust},
		{system: "cargo", family: Clang, rust: "nightly", all: []Language{C, Rust}, measured: Rust},
		{system: "go", family: Clang, all: []Language{Go}, measured: Go},
	} {
		assert.Equal(t, c.all, LanguagesOf(c.system, c.family, c.rust, c.golang), "%+v", c)
		assert.Equal(t, c.measured, MeasuredOf(c.system, c.family, c.rust, c.golang), "%+v", c)
	}
}
