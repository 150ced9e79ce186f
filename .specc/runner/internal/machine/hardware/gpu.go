// Package hardware finds out which GPUs and CPU features a machine has.
package hardware

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// A hung driver hangs its tools.
const toolTimeout = time.Minute

// Probe looks at a machine.
type Probe struct {
	Env  proc.Env
	OS   string
	Root string // the folder that holds proc, sys and dev
}

// LacksGPU says how the machine falls short of want, or returns "".
func (p Probe) LacksGPU(ctx context.Context, want plan.GPU) string {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	find := p.amdGPUs
	if want.Vendor == "nvidia" {
		find = p.nvidiaGPUs
	}
	found, err := find(ctx)
	suitable := 0
	for _, arch := range found {
		same := func(wanted string) bool { return wanted == "" || chip(want.Vendor, wanted) == chip(want.Vendor, arch) }
		if slices.ContainsFunc(strings.Split(want.Arch, ";"), same) {
			suitable++
		}
	}
	switch {
	case suitable >= max(want.Count, 1):
		return ""
	case err != nil:
		return fmt.Sprintf("needs %s; this machine has none (%v)", Describe(want), err)
	case len(found) == 0:
		return fmt.Sprintf("needs %s; this machine has none", Describe(want))
	}
	return fmt.Sprintf("needs %s; this machine has %s", Describe(want), strings.Join(found, ", "))
}

// Describe puts a need in words: 2 AMD gfx942 GPUs.
func Describe(gpu plan.GPU) string {
	kind := strings.TrimSpace(strings.ToUpper(gpu.Vendor) + " " + strings.ReplaceAll(gpu.Arch, ";", " or "))
	if gpu.Count > 1 {
		return fmt.Sprintf("%d %s GPUs", gpu.Count, kind)
	}
	return fmt.Sprintf("an %s GPU", kind)
}

// CUDAArch spells sm_90, compute_90 and 9.0 as CMake does: 90.
func CUDAArch(arch string) string {
	return strings.NewReplacer("sm_", "", "sm", "", "compute_", "", ".", "").Replace(strings.ToLower(arch))
}

// chip strips from an architecture what only selects features of the same
// hardware, as in gfx942:xnack+ and sm_90a.
func chip(vendor, arch string) string {
	if vendor == "nvidia" {
		number, _, _ := strings.Cut(CUDAArch(arch), "-")
		return strings.TrimRight(number, "af")
	}
	name, _, _ := strings.Cut(strings.ToLower(arch), ":")
	return name
}

func (p Probe) nvidiaGPUs(ctx context.Context) ([]string, error) {
	listing, err := p.output(ctx, "nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
	if err != nil {
		return nil, err
	}
	var found []string
	for _, capability := range strings.Fields(listing) {
		found = append(found, "sm_"+CUDAArch(capability))
	}
	return p.visible(found, "CUDA_VISIBLE_DEVICES"), nil
}

// amdGPUs asks ROCm's runtime, which knows best what a program will get. A
// machine that has only the driver so far is asked through the kernel.
func (p Probe) amdGPUs(ctx context.Context) ([]string, error) {
	if !p.Env.Has("rocminfo") {
		found, err := p.kfdGPUs()
		return p.visible(p.visible(found, "ROCR_VISIBLE_DEVICES"), "HIP_VISIBLE_DEVICES"), err
	}
	listing, err := p.output(ctx, "rocminfo")
	var found []string
	for line := range strings.Lines(listing) {
		if f := strings.Fields(line); len(f) == 2 && f[0] == "Name:" && strings.HasPrefix(f[1], "gfx") {
			found = append(found, f[1])
		}
	}
	if err != nil && len(found) == 0 {
		err = p.open("dev/kfd") // says more than rocminfo's exit status does
	}
	return p.visible(found, "HIP_VISIBLE_DEVICES"), err
}

// kfdGPUs lists the driver's nodes. A container sees all of the host's there,
// so only those count whose device it can open.
func (p Probe) kfdGPUs() ([]string, error) {
	if err := p.open("dev/kfd"); err != nil {
		return nil, err
	}
	var found []string
	for node := 0; ; node++ {
		folder := filepath.Join(p.Root, "sys/class/kfd/kfd/topology/nodes", strconv.Itoa(node))
		if _, err := os.Stat(folder); err != nil {
			return found, nil
		}
		text, _ := os.ReadFile(filepath.Join(folder, "properties")) // refused for another container's GPU
		properties := map[string]int{}
		for line := range strings.Lines(string(text)) {
			name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
			properties[name], _ = strconv.Atoi(number)
		}
		version := properties["gfx_target_version"] // 0 for a CPU
		if version != 0 && p.open(fmt.Sprint("dev/dri/renderD", properties["drm_render_minor"])) == nil {
			found = append(found, fmt.Sprintf("gfx%d%x%x", version/10000, version/100%100, version%100))
		}
	}
}

// visible applies a variable that hides devices from programs. It lists
// indexes or UUIDs, and ends at the first entry that is neither.
func (p Probe) visible(devices []string, variable string) []string {
	list, set := p.Env[variable]
	if !set {
		return devices
	}
	var shown []string
	for position, entry := range strings.Split(list, ",") {
		index, err := strconv.Atoi(strings.TrimSpace(entry))
		if kind, _, _ := strings.Cut(entry, "-"); slices.Contains([]string{"GPU", "MIG"}, kind) {
			index, err = position, nil // a machine's GPUs are nearly always alike
		}
		if err != nil || index < 0 || index >= len(devices) {
			break
		}
		shown = append(shown, devices[index])
	}
	return shown
}

func (p Probe) open(device string) error {
	file, err := os.OpenFile(filepath.Join(p.Root, device), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func (p Probe) output(ctx context.Context, args ...string) (string, error) {
	return proc.Command{Args: args, Env: p.Env}.Output(ctx)
}
