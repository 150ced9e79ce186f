package host

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/hardware"
	"example.com/specc/runner/internal/toolchain/identity"
)

// fallbackAMDArch is what hipcc builds for where it would ask a GPU that is not there.
const fallbackAMDArch = "gfx90a"

func (m *machine) rocmPrefix() string {
	if m.Cell.Toolchain.HIP == "" {
		return ""
	}
	return firstExisting(m.toolchainRoot(), m.Env["ROCM_PATH"], m.Env["HIP_PATH"], m.system("opt/rocm"))
}

func (m *machine) cudaPrefix() string {
	if m.Cell.Toolchain.CUDA == "" {
		return ""
	}
	return firstExisting(m.toolchainRoot(), m.Env["CUDA_PATH"], m.Env["CUDA_HOME"], m.system("usr/local/cuda"), m.system("opt/cuda"))
}

func firstExisting(paths ...string) string {
	for _, path := range paths {
		if disk.Exists(path) {
			return path
		}
	}
	return ""
}

// withoutAMDClang stands in for amdclang in a ROCm that has none: a distribution's.
// There, only hipcc knows where HIP's headers and device libraries are. But it
// takes C for C++, and CMake refuses it as the HIP compiler, so those two get
// the clang behind it.
func (m *machine) withoutAMDClang(ctx context.Context, variable, name string) string {
	if !m.Env.Has("hipcc") || m.toolchainRoot() != "" {
		return name
	}
	if variable == "CXX" {
		return "hipcc"
	}
	banner, _ := remembered(m, "hipcc", func() (string, error) { // Check reports what is missing
		command := m.Command("hipcc", "--version")
		command.Env = m.Env.With("HIP_PLATFORM", "amd", "HCC_AMDGPU_TARGET", fallbackAMDArch)
		return command.Output(ctx)
	})
	folder, driver := between(banner, "InstalledDir: ", "\n"), strings.TrimPrefix(name, "amd")
	versioned := driver + "-" + identity.Major(identity.Parse(banner).Version)
	return cmp.Or(firstExisting(filepath.Join(folder, versioned), filepath.Join(folder, driver)), name)
}

func between(text, before, after string) string {
	_, text, _ = strings.Cut(text, before)
	text, _, _ = strings.Cut(text, after)
	return text
}

func (m *machine) gpuEnviron() {
	if prefix := m.cudaPrefix(); prefix != "" {
		m.Env["CUDA_PATH"], m.Env["CUDA_HOME"] = prefix, prefix
	}
	if prefix := m.rocmPrefix(); prefix != "" {
		m.Env["ROCM_PATH"] = prefix
	}
	if m.Cell.Toolchain.HIP != "" {
		m.SetDefault("HIP_PLATFORM", "amd")
		if !disk.Exists(m.system("dev/kfd")) {
			m.SetDefault("HCC_AMDGPU_TARGET", fallbackAMDArch)
		}
	}
	switch gpu := m.Cell.Target.GPU; {
	case gpu == nil || gpu.Arch == "":
	case gpu.Vendor == "nvidia":
		m.Env["CUDAARCHS"] = hardware.CUDAArch(gpu.Arch)
	default:
		archs := strings.Split(gpu.Arch, ";")
		for i, arch := range archs {
			archs[i] = m.forDeviceASan(arch)
		}
		m.Env["GPU_TARGETS"], m.Env["HCC_AMDGPU_TARGET"] = strings.Join(archs, ";"), strings.Join(archs, ",")
	}
}

// forDeviceASan turns on xnack, without which clang leaves device code
// uninstrumented.
func (m *machine) forDeviceASan(arch string) string {
	if m.Cell.Toolchain.HIP == "" || !m.Cell.Sanitize.Has("asan") {
		return arch
	}
	if !strings.HasPrefix(arch, "gfx9") || strings.Contains(arch, "xnack-") {
		m.Note("asan checks host code only: device code needs xnack, which %s lacks", arch)
		return arch
	}
	m.SetDefault("HSA_XNACK", "1")
	if strings.Contains(arch, "xnack+") || !m.On.Instrument {
		return arch
	}
	return arch + ":xnack+"
}
