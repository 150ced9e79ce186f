// Package version says which specc this is.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/semver"
)

// Release is written into generated files. It is a constant, so that a build
// from a clone and one from an archive write the same bytes.
const Release = "0.2.0"

// Address is the OWNER/NAME that this release's runner was published to. Only the linker sets it.
var Address string

// LinkAddress is the linker's flag that sets Address.
func LinkAddress(repository string) string {
	return "-X example.com/specc/internal/model/version.Address=" + repository
}

// Newer reports whether another release came after this one.
func Newer(release string) bool { return semver.Compare("v"+release, "v"+Release) > 0 }

// Older reports whether another release came before this one.
func Older(release string) bool { return semver.Compare("v"+release, "v"+Release) < 0 }

// Module is the version that `go install` fetched this program at, and empty
// for a build from a checkout, which nobody else can be told to fetch.
func Module() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return info.Main.Version
	}
	return ""
}

// Describe gives the release, and what is known of the build.
func Describe() string {
	build := []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && semver.IsValid(info.Main.Version) && info.Main.Version != "v"+Release {
		build = append(build, "built from "+info.Main.Version)
	}
	if Address != "" {
		build = append(build, "published to "+Address)
	}
	return fmt.Sprintf("specc %s (%s)", Release, strings.Join(build, ", "))
}
