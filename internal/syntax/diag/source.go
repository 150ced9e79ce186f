package diag

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes a file as an editor saved it into the text that positions count in:
// UTF-8 with no byte-order mark, and a line feed at each line's end.
func Text(data []byte) string {
	// Neither decoder fails: UTF-16's replaces what it cannot read.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
}
