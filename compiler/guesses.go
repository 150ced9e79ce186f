package compiler

import (
	"regexp"
	"strings"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/syntax/diag"
)

// This file answers the names that people guess, and that are no misspelling of the right one.

const x86Target = "a target's `arch` chooses 32-bit programs: targets: {win32: {like: windows-2025, arch: x86}}"

func meant(name string) string {
	if name == "" {
		return ""
	}
	return diag.DidYouMean(name)
}

func meansX86(name string) bool {
	return regexp.MustCompile(`(^|-)(x86|x32|i?[36]86|ia32|win32|32)$`).MatchString(name)
}

func toolchainHint(name string) string {
	others := catalog.Get().OtherNames[toolchainAxis]
	base := strings.TrimRight(name, "0123456789.-")
	switch known, _ := catalog.Get().Toolchain(base); {
	case others[name] != "":
		return meant(others[name])
	case meansX86(name) && (strings.HasPrefix(name, "msvc") || strings.HasPrefix(name, "clang-cl")):
		return x86Target
	case base != name && known.CC != "" && known.Versioned == nil:
		return base + " has no versions, and is the one that the machine has; for another, define a toolchain with its `root`"
	}
	return meant(others[base])
}

func targetHint(name string) string {
	switch other := catalog.Get().OtherNames[targetAxis][name]; {
	case other != "":
		return meant(other)
	case strings.HasPrefix(name, "msys"):
		return "MSYS2's environments are toolchains, such as msys2-ucrt64, for the target windows-2025"
	case !meansX86(name):
		return ""
	case strings.HasPrefix(name, "win") && !strings.HasPrefix(name, "wine"):
		return x86Target
	case strings.HasPrefix(name, "wine"):
		return "wine-x64 is the one target for Wine; " + x86Target
	case strings.HasPrefix(name, "qemu"):
		return meant("qemu-i386")
	}
	return "use qemu-i386, or define it: targets: {" + name + ": {runs-on: LABEL, arch: x86}}"
}
