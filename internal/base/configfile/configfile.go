// Package configfile knows the two names of a repository's configuration,
// which may end in .yaml or .yml as a spec may, and that of its known findings.
package configfile

// The configuration's folder, and its paths.
const (
	Dir   = ".github"
	Usual = Dir + "/specc.yaml"
	Short = Dir + "/specc.yml"
)

// Known is the path of the known findings, which have one name.
const Known = Dir + "/specc-known.yaml"

// Is reports whether a path is the configuration's.
func Is(file string) bool { return file == Usual || file == Short }

// Among gives the configuration's path in a repository's files. With both or neither, it is Usual.
func Among(files map[string][]byte) string {
	_, usual := files[Usual]
	if _, short := files[Short]; short && !usual {
		return Short
	}
	return Usual
}
