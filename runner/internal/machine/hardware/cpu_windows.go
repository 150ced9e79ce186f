package hardware

import "syscall"

// windowsFeatures asks IsProcessorFeaturePresent, whose PF_ numbers these are.
func windowsFeatures() []string {
	numbers := map[string]uintptr{
		"sse": 6, "sse2": 10, "sse3": 13, "ssse3": 36, "sse4.1": 37, "sse4.2": 38,
		"avx": 39, "avx2": 40, "avx512f": 41, "bmi2": 60, "rdrand": 28,
		"neon": 19, "crc": 31, "lse": 34, "dotprod": 43, "sve": 46, "sve2": 47,
	}
	isPresent := syscall.NewLazyDLL("kernel32.dll").NewProc("IsProcessorFeaturePresent")
	var found []string
	for name, number := range numbers {
		if present, _, _ := isPresent.Call(number); uint32(present) != 0 {
			found = append(found, name)
		}
	}
	return found
}
