package identity

import "strings"

// Numbered tells a version such as 1.85 from a name such as stable.
func Numbered(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// Major is the first component of a version.
func Major(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}

// HasVersion compares whole components, so that 1.2 is not a prefix of 1.26.
func HasVersion(version, prefix string) bool {
	rest, ok := strings.CutPrefix(version, prefix)
	return ok && (prefix == "" || !Numbered(rest))
}

// IsRustChannel reports whether a version such as 1.87.0-nightly can be of a
// channel. A name that rustup links to a custom build can be any.
func IsRustChannel(version, channel string) bool {
	number, prerelease, _ := strings.Cut(version, "-")
	switch name, _, _ := strings.Cut(channel, "-"); {
	case name == "stable":
		return prerelease == ""
	case name == "beta" || name == "nightly":
		return strings.HasPrefix(prerelease, name)
	case Numbered(name):
		return HasVersion(number, name) && prerelease == ""
	}
	return true
}
