package lock

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/stamp"
)

var commitA, commitB = strings.Repeat("a", 40), strings.Repeat("1", 40)

func lockOf(text string) stamp.Files { return stamp.Files{stamp.LockPath: []byte(text)} }

func TestAWholeLockIsLeftAsItIs(t *testing.T) {
	first, text, faults := Read(nil)
	require.Empty(t, faults)
	assert.Contains(t, string(text), "version: 1\n")

	annotated := string(text) + "  octo/tool@1.10: {ref: 1.10, commit: " + commitB + "} # reviewed\n"
	pins, text, faults := Read(lockOf(annotated))
	require.Empty(t, faults)
	assert.Equal(t, annotated, string(text))
	first["octo/tool@1.10"] = Pin{"1.10", commitB}
	assert.Equal(t, first, pins)

	again, _, _ := Read(lockOf(string(pins.Marshal())))
	assert.Equal(t, pins, again)
}

func TestAConflictKeepsBothSidesAndTheLaterPin(t *testing.T) {
	pins, text, faults := Read(lockOf(`version: 1
actions:
<<<<<<< HEAD
  actions/checkout: {ref: v7.9.0, commit: ` + commitA + `}
  ours/tool@v1: {ref: v1, commit: ` + commitA + `}
||||||| base
  base/tool@v1: {ref: v1, commit: ` + commitA + `}
=======
  actions/checkout: {ref: v7.10.0, commit: ` + commitB + `}
  theirs/tool@v1: {ref: v1, commit: ` + commitB + `}
>>>>>>> other
`))
	require.Empty(t, faults)
	assert.Equal(t, Pin{"v7.10.0", commitB}, pins["actions/checkout"])
	assert.Contains(t, pins, "ours/tool@v1")
	assert.Contains(t, pins, "theirs/tool@v1")
	assert.NotContains(t, pins, "base/tool@v1")
	assert.Equal(t, pins.Marshal(), text)
}

func TestABadLockIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2\n":               ".specc/lock.yaml:1:10 newer-lock",
		"actions: {}\n":              ".specc/lock.yaml:1:1 bad-lock",
		"version: 1\nactions: [a]\n": ".specc/lock.yaml:2:10 bad-lock",
		"":                           ".specc/lock.yaml:1:1 empty-file",
		"version: 1\nactions:\n  a/b@v1: {ref: v1, commit: abc}\n":                     ".specc/lock.yaml:3:3 bad-lock",
		"version: 1\nactions:\n  a/b@v1: {ref: \"v1\\nx\", commit: " + commitA + "}\n": ".specc/lock.yaml:3:3 bad-lock",
	} {
		_, _, faults := Read(lockOf(text))
		require.Len(t, faults, 1, text)
		assert.Equal(t, want, faults[0].Pos.String()+" "+faults[0].Code)
		assert.NotEmpty(t, faults[0].Hint)
	}
}

func TestActionsOfOneRepositoryShareAPin(t *testing.T) {
	assert.Equal(t, "actions/cache", Key("actions/cache/restore"))
	assert.Equal(t, "octo/flows@release/v1", Key("octo/flows/.github/workflows/x.yml@release/v1"))
}

func TestAConflictKeepsTheLaterPublishedRelease(t *testing.T) {
	side := func(runner, tool string) string {
		return "  o/r: {ref: runner-v" + runner + ", commit: " + commitA + "}\n  o/r:specc: {ref: specc-v" + tool + ", commit: " + commitA + "}\n"
	}
	pins, text, faults := Read(lockOf("version: 1\nactions:\n<<<<<<< HEAD\n" + side("0.9.0", "1.0.0") + "=======\n" + side("0.10.0", "1.0.0-rc.1") + ">>>>>>> other\n"))
	require.Empty(t, faults)
	assert.Equal(t, []string{"runner-v0.10.0", "specc-v1.0.0"}, []string{pins["o/r"].Ref, pins["o/r"+ToolMark].Ref})

	again, _, _ := Read(lockOf(string(text)))
	assert.Equal(t, pins, again)
}
