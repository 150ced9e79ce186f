//go:build !windows

package hardware

func windowsFeatures() []string { return nil }
