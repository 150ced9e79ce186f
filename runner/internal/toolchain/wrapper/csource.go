package wrapper

import (
	_ "embed"
	"fmt"
	"strings"
)

// KernelCalls is C that defines the macro syscall. A header that declares the function must come before it.
//
//go:embed assets/kernel.c.in
var KernelCalls string

// Define is a line of C that defines a macro as strings.
func Define(name string, values ...string) string {
	return "#define " + name + " " + Literals(values...) + "\n"
}

// Literals writes C strings, with commas between them.
func Literals(values ...string) string {
	all := make([]string, len(values))
	for i, value := range values {
		var literal strings.Builder
		for _, b := range []byte(value) {
			if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '?' {
				fmt.Fprintf(&literal, `\%03o`, b)
			} else {
				literal.WriteByte(b)
			}
		}
		all[i] = `"` + literal.String() + `"`
	}
	return strings.Join(all, ", ")
}
