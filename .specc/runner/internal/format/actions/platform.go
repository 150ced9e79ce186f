package actions

import "cmp"

// RunnerOS spells a GOOS as $RUNNER_OS does.
func RunnerOS(goos string) string {
	return cmp.Or(map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[goos], goos)
}

// RunnerArch spells a GOARCH as $RUNNER_ARCH does.
func RunnerArch(goarch string) string {
	return cmp.Or(map[string]string{"amd64": "X64", "arm64": "ARM64", "386": "X86", "arm": "ARM"}[goarch], goarch)
}
