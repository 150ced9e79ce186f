package hardware

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// synonyms maps the kernels' names of a feature to the compilers', after normalising.
var synonyms = map[string]string{
	"pni": "sse3", "abm": "lzcnt", "shani": "sha", "pclmulqdq": "pclmul", "bmi1": "bmi",
	"avx10": "avx", "rdrand": "rdrnd", // macOS writes AVX1.0
	"asimd": "neon", "advsimd": "neon", "asimddp": "dotprod", "atomics": "lse",
	"asimdhp": "fp16", "crc32": "crc", "armv8crc32": "crc",
}

func feature(name string) string {
	name = strings.NewReplacer("_", "", ".", "", "-", "").Replace(strings.ToLower(name))
	if usual, ok := synonyms[name]; ok {
		return usual
	}
	return name
}

// LacksCPU names the features that the processor does not have, or returns "".
func (p Probe) LacksCPU(ctx context.Context, want []string) string {
	if len(want) == 0 {
		return ""
	}
	found, err := p.cpuFeatures(ctx)
	if err != nil {
		return fmt.Sprintf("needs a CPU with %s, which cannot be confirmed: %v", strings.Join(want, ", "), err)
	}
	lacking := slices.DeleteFunc(slices.Clone(want), func(name string) bool {
		return slices.ContainsFunc(found, func(present string) bool { return feature(present) == feature(name) })
	})
	if len(lacking) == 0 {
		return ""
	}
	return fmt.Sprintf("needs a CPU with %s, which this machine's lacks", strings.Join(lacking, ", "))
}

func (p Probe) cpuFeatures(ctx context.Context) ([]string, error) {
	switch p.OS {
	case "darwin":
		listing, err := p.output(ctx, "/usr/sbin/sysctl", "hw.optional", "machdep.cpu")
		return darwinFeatures(listing), err
	case "windows":
		return windowsFeatures(), nil
	}
	listing, err := os.ReadFile(filepath.Join(p.Root, "proc/cpuinfo"))
	return linuxFeatures(string(listing)), err
}

func linuxFeatures(cpuinfo string) []string {
	for line := range strings.Lines(cpuinfo) {
		key, value, _ := strings.Cut(line, ":")
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "flags", "features":
			return strings.Fields(value)
		case "isa": // RISC-V: rv64imafdcv_zba_zbb
			parts := strings.Split(strings.TrimSpace(value), "_")
			return append(strings.Split(strings.TrimLeft(parts[0], "rv0123456789"), ""), parts[1:]...)
		}
	}
	return nil
}

func darwinFeatures(sysctl string) []string {
	var found []string
	for line := range strings.Lines(sysctl) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case strings.HasPrefix(key, "hw.optional.") && value == "1":
			found = append(found, strings.TrimPrefix(key[strings.LastIndex(key, ".")+1:], "FEAT_"))
		case strings.HasSuffix(key, "features"):
			found = append(found, strings.Fields(value)...)
		}
	}
	return found
}
