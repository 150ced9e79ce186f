package hardware

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"example.com/specc/runner/internal/proc"
)

// Name describes this machine by what its timings depend on: "AMD EPYC 7763, 4 CPUs, linux/amd64".
func Name(ctx context.Context, env proc.Env) string {
	var model string
	switch runtime.GOOS {
	case "darwin":
		model, _ = Probe{Env: env}.output(ctx, "/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
	case "windows":
		model = os.Getenv("PROCESSOR_IDENTIFIER")
	default:
		cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
		model = linuxModel(string(cpuinfo))
	}
	model = cmp.Or(strings.Join(strings.Fields(model), " "), "an unknown processor")
	return fmt.Sprintf("%s, %d CPUs, %s/%s", model, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
}

// linuxModel gives an Arm processor, which has no name there, its maker's and its part's numbers.
func linuxModel(cpuinfo string) string {
	fields := map[string]string{}
	for line := range strings.Lines(cpuinfo) {
		key, value, _ := strings.Cut(line, ":")
		fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	if fields["CPU part"] != "" {
		return "Arm " + fields["CPU implementer"] + ":" + fields["CPU part"]
	}
	return fields["model name"]
}
