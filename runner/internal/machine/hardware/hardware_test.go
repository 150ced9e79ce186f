//go:build unix

package hardware

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func probe(t *testing.T, files map[string]string) Probe {
	root := t.TempDir()
	worktest.Write(t, root, files)
	return Probe{Env: proc.Env{"PATH": root + "/bin"}, OS: "linux", Root: root}
}

func TestNVIDIA(t *testing.T) {
	p := probe(t, map[string]string{"bin/nvidia-smi": "#!/bin/sh\necho 8.0; echo 9.0; echo 9.0\n"})
	lacks := func(arch string, count int) string {
		return p.LacksGPU(t.Context(), plan.GPU{Vendor: "nvidia", Arch: arch, Count: count})
	}
	for _, arch := range []string{"", "sm_90", "sm_90a", "90", "9.0", "90-real", "sm_75;sm_90"} {
		assert.Empty(t, lacks(arch, 2), arch)
	}
	assert.Equal(t, "needs 2 NVIDIA sm_80 GPUs; this machine has sm_80, sm_90, sm_90", lacks("sm_80", 2))

	p.Env["CUDA_VISIBLE_DEVICES"] = "0"
	assert.Equal(t, "needs an NVIDIA sm_90 GPU; this machine has sm_80", lacks("sm_90", 1))
	p.Env["CUDA_VISIBLE_DEVICES"] = ""
	assert.Equal(t, "needs an NVIDIA GPU; this machine has none", lacks("", 1))
	p.Env["PATH"] = ""
	assert.Contains(t, lacks("", 1), "nvidia-smi is not installed")
}

func TestAMDThroughROCm(t *testing.T) {
	p := probe(t, map[string]string{"bin/rocminfo": `#!/bin/sh
echo "  Name:                    AMD EPYC 9654
  Name:                    gfx942
  Marketing Name:          AMD Instinct MI300X
      Name:                    amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"
`})
	assert.Empty(t, p.LacksGPU(t.Context(), plan.GPU{Vendor: "amd", Arch: "gfx942:xnack+"}))
	assert.Equal(t, "needs 2 AMD GPUs; this machine has gfx942", p.LacksGPU(t.Context(), plan.GPU{Vendor: "amd", Count: 2}))
}

func TestAMDThroughTheKernel(t *testing.T) {
	const nodes = "sys/class/kfd/kfd/topology/nodes/"
	p := probe(t, map[string]string{
		nodes + "0/properties": "gfx_target_version 0\ndrm_render_minor 0\n",
		nodes + "1/properties": "gfx_target_version 90010\ndrm_render_minor 128\n",
		nodes + "2/properties": "gfx_target_version 110001\ndrm_render_minor 129\n",
		nodes + "3/properties": "gfx_target_version 90402\ndrm_render_minor 130\n",
		"dev/dri/renderD128":   "", "dev/dri/renderD129": "",
	})
	want := plan.GPU{Vendor: "amd", Arch: "gfx942"}
	assert.Contains(t, p.LacksGPU(t.Context(), want), "dev/kfd: no such file")

	worktest.Write(t, p.Root, map[string]string{"dev/kfd": ""})
	assert.Equal(t, "needs an AMD gfx942 GPU; this machine has gfx90a, gfx1101", p.LacksGPU(t.Context(), want))
}

func TestCPUFeaturesInTheCompilersSpelling(t *testing.T) {
	for cpuinfo, features := range map[string][]string{
		"model\t: 1\nflags\t: pni sse4_2 avx512_vnni bmi1 abm\n": {"sse3", "SSE4.2", "avx512vnni", "bmi", "bmi1", "lzcnt"},
		"Features\t: fp asimd atomics sve2\n":                    {"neon", "lse", "sve2"},
		"isa\t: rv64imafdcv_zba_zbb\n":                           {"v", "zbb"},
	} {
		p := probe(t, map[string]string{"proc/cpuinfo": cpuinfo})
		assert.Empty(t, p.LacksCPU(t.Context(), features))
		assert.Contains(t, p.LacksCPU(t.Context(), append(features, "amx-tile")), "with amx-tile,")
	}
}

func TestMacOSFeatures(t *testing.T) {
	assert.Equal(t, []string{"DotProd", "neon", "SSE4.2", "AVX1.0", "AVX2"}, darwinFeatures(`hw.optional.arm.FEAT_DotProd: 1
hw.optional.arm.FEAT_SME: 0
hw.optional.neon: 1
machdep.cpu.features: SSE4.2 AVX1.0
machdep.cpu.leaf7_features: AVX2
`))
}

func TestThisMachinesCPU(t *testing.T) {
	baseline := map[string][]string{"amd64": {"sse2"}, "arm64": {"neon"}}[runtime.GOARCH]
	assert.Empty(t, Probe{OS: runtime.GOOS, Root: "/"}.LacksCPU(t.Context(), baseline))
}

func TestAMachineIsNamedByItsProcessor(t *testing.T) {
	assert.Equal(t, "AMD EPYC 7763", linuxModel("processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763\n"))
	assert.Equal(t, "Arm 0x41:0xd49", linuxModel("CPU implementer\t: 0x41\nCPU part\t: 0xd49\n"))
	assert.Regexp(t, `^\S.*, \d+ CPUs, \w+/\w+$`, Name(t.Context(), nil))
}
