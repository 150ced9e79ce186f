package perf

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
)

func TestReadStat(t *testing.T) {
	folder := t.TempDir()
	worktest.Write(t, folder, map[string]string{"stat": `# started on Monday

1,50;msec;task-clock:u;1500000;100,00;0,7;CPUs utilized
<not supported>;;branches:u;0;100.00;;
0;;page-faults;1500000;100.00;;
;;;;;0.2;stalled cycles per insn
1000;;cpu_core/instructions/u;750;75.00;;
400;;cpu_atom/instructions/u;250;25.00;;
90;;cpu_core/cycles:u/;1000;100.00;;
<not counted>;;cpu_atom/cycles:u/;0;0.00;;
7;;cpu/event=0x3c,umask=0/u;1000;50.00;;
`})
	counters, err := readStat(filepath.Join(folder, "stat"))
	require.NoError(t, err)
	for event, want := range map[string]Counter{
		"task-clock":              {"task-clock:u", 1.5e6, "ns", true},
		"branches":                {"branches:u", 0, "", false},
		"page-faults":             {"page-faults", 0, "", true},
		"instructions:u":          {"instructions:u", 850, "", true},
		"cycles":                  {"cycles:u", 90, "", true},
		"cpu/event=0x3c,umask=0/": {"cpu/event=0x3c,umask=0/u", 7, "", true},
		"never-asked":             {Event: "never-asked"},
	} {
		assert.Equal(t, want, Find(counters, event))
	}
}
