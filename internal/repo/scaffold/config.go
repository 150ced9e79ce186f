package scaffold

import (
	"fmt"

	"example.com/specc/internal/model/licence"
)

// Config writes a specc.yaml whose pull request check installs specc, from a package path with its version.
func Config(program string) []byte {
	return config("# The pull request check installs specc, to run the full `lint` and `drift`.\ncheck:\n  install: go install " + program)
}

// PublishedConfig writes a specc.yaml whose workflows use the runner that was published to a repository.
func PublishedConfig(repository string) []byte {
	return config("# The workflows take specc's runner from this repository, at the commit in .specc/lock.yaml.\nrunner: {from: " + repository + "}")
}

func config(body string) []byte { return fmt.Appendf(nil, "%s\n%s\n", licence.Tags("# "), body) }
