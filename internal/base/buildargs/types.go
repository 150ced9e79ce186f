package buildargs

import "strings"

// Type gives a build type by a system's own name, which for make and autotools
// is compiler flags. One that specc does not know is passed as written.
func Type(system, written string, optimize bool) string {
	if written == "" && optimize {
		written = "release"
	}
	var cmake, meson, cargo, flags string
	switch strings.ToLower(written) {
	case "", "debug", "dev":
		cmake, meson, cargo, flags = "Debug", "debug", "dev", "-g"
	case "release":
		cmake, meson, cargo, flags = "Release", "release", "release", "-O2"
	case "relwithdebinfo", "debugoptimized":
		cmake, meson, cargo, flags = "RelWithDebInfo", "debugoptimized", "release", "-O2 -g"
	case "minsizerel", "minsize":
		cmake, meson, cargo, flags = "MinSizeRel", "minsize", "release", "-Os"
	default:
		return written
	}
	return map[string]string{"cmake": cmake, "meson": meson, "cargo": cargo, "make": flags, "autotools": flags}[system]
}
