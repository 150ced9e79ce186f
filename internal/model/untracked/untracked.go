// Package untracked names the files that specc writes for this machine, and
// that git ignores. A clone lacks them, so they are never drift.
package untracked

import (
	"path"
	"strings"

	"example.com/specc/runner/stamp"
)

// The schemas for editors.
const (
	Schema       = stamp.Dir + "/schema.json"
	ConfigSchema = stamp.Dir + "/config.schema.json"
)

const planSuffix = ".plan.json"

// Plan is the whole plan of the named spec, which its binary is made with.
func Plan(spec string) string { return stamp.Dir + "/" + spec + planSuffix }

// SpecOf is the name of the spec whose plan a file is.
func SpecOf(file string) (spec string, isPlan bool) {
	spec, isPlan = strings.CutSuffix(path.Base(file), planSuffix)
	return spec, isPlan && path.Dir(file) == stamp.Dir
}

// Is reports whether a file is one of these.
func Is(file string) bool {
	_, isPlan := SpecOf(file)
	return isPlan || file == Schema || file == ConfigSchema
}
