package sanitizer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

func safeStackCell(t *testing.T, flags string, sources files) *cell {
	c := newCell(t, "clang", "safestack", sources)
	c.Cell.Sanitize.Tools[0].Flags = []string{"-fsanitize=safe-stack"}
	var tuning plan.Tuning
	for flag := range strings.FieldsSeq(flags) {
		tuning.Flags = append(tuning.Flags, plan.Text(flag))
	}
	c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"safestack": tuning}
	return c
}

func TestHardeningSurvivesItsPlantedBug(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"-O0", "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all"} {
		c := safeStackCell(t, flags, nil)
		require.NoError(t, c.probe(), flags)
		assert.Contains(t, c.notes(), "survived a planted bug")
		assert.NotContains(t, c.notes(), "caught")
	}
}

func TestProbeFailsAHardeningThatIsOff(t *testing.T) {
	t.Parallel()
	c := safeStackCell(t, "-fno-sanitize=safe-stack", nil)
	assert.Regexp(t, "a planted bug is still fatal with safestack.*look for a flag", c.probe())
}

func TestSurvivalProvesNothingIfTheControlSurvivesToo(t *testing.T) {
	t.Parallel()
	c := safeStackCell(t, "", nil)
	c.fake("clang", `exec `+realPath(t, "clang")+` "$@" -UPROBE_safestack`)
	assert.ErrorContains(t, c.probe(), "does no harm without safestack either")
}

func TestHardeningReplacesTheProjectsOwnSanitizer(t *testing.T) {
	t.Parallel()
	const ownOptions = `const char *__asan_default_options(void) { return ""; }`
	c := safeStackCell(t, "", files{"t.c": overflow, "options.c": ownOptions})
	c.build(`$CC -fsanitize=address t.c options.c -o $B/t`)
	c.test(`true`)
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), "the tests started no program that this cell linked")

	c.again()
	c.test(`$B/t`)
	c.assertFindings()
	require.NoError(t, c.verify())
	assert.Regexp(t, `^2 objects instrumented with safestack by clang [\d.]+$`, c.notes())
}
