package lock

import (
	"maps"
	"strings"

	"golang.org/x/mod/semver"
)

// The public API leads to Pin and Lock, so a method here would be promised for ever. These are functions instead.

// What `specc publish` pushes is tagged with one of these, and then the release.
const (
	RunnerTag = "runner-v"
	ToolTag   = "specc-v"
)

// ToolMark ends the key of a published specc. The runner's key is the same OWNER/NAME without it.
const ToolMark = ":specc"

// IsPublished reports whether a key is that of a published runner or specc.
func IsPublished(key string) bool { return !strings.Contains(key, "@") && !Builtin(key) }

// TagOf is how the tags start that the pin of a published key can have.
func TagOf(key string) string {
	if strings.HasSuffix(key, ToolMark) {
		return ToolTag
	}
	return RunnerTag
}

// ReleaseOf is the release in a pin's tag, and empty unless the tag is a prefix and then a version.
func ReleaseOf(p Pin, prefix string) string {
	if release, ok := strings.CutPrefix(p.Ref, prefix); ok && semver.IsValid("v"+release) {
		return release
	}
	return ""
}

// SetPublished replaces the pins of all that was published with those of one
// repository. An empty pin is left out.
func SetPublished(l Lock, repository string, runner, tool Pin) {
	maps.DeleteFunc(l, func(key string, _ Pin) bool { return IsPublished(key) })
	for key, pin := range map[string]Pin{repository: runner, repository + ToolMark: tool} {
		if pin != (Pin{}) {
			l[key] = pin
		}
	}
}
