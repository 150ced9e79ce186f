package facts

import "strings"

// TripleOS is the GOOS of a GNU triple, and empty for bare metal.
func TripleOS(triple string) string {
	for _, part := range strings.Split(triple, "-")[1:] {
		for prefix, goos := range map[string]string{"linux": "linux", "mingw": "windows", "windows": "windows", "darwin": "darwin", "freebsd": "freebsd"} {
			if strings.HasPrefix(part, prefix) {
				return goos
			}
		}
	}
	return ""
}
