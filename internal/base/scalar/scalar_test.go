package scalar

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func check[T any](t *testing.T, read func(string) (T, bool), good map[string]T, bad ...string) {
	t.Helper()
	for text, want := range good {
		got, ok := read(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range append(bad, "", "x", "NaN", "inf", ".inf", "1_0", "1e999") {
		_, ok := read(text)
		assert.False(t, ok, text)
	}
}

func TestCount(t *testing.T) {
	check(t, Count, map[string]int{"2": 2, "2.0": 2, "+2": 2, "0x10": 16, "0o10": 8, "010": 10, "1e3": 1000, "0": 0, " 3\n": 3}, "2.5", "-1", "1e30", "0x")
}

func TestDuration(t *testing.T) {
	check(t, Duration, map[string]time.Duration{"90": 90 * time.Second, "1m30s": 90 * time.Second, "0.5": time.Second / 2, "0x2": 2 * time.Second}, "-1", "-1s", "1e30", "5 m")
}

func TestPercent(t *testing.T) {
	check(t, Percent, map[string]float64{"80": 80, "2.5%": 2.5, "3 %": 3, "0x10": 16, "1e1": 10}, "-1%", "%")
}

func TestSize(t *testing.T) {
	check(t, Size, map[string]int64{"512M": 512 << 20, "1.5G": 3 << 29, "1GiB": 1 << 30, "2 kb": 2048, "100B": 100, "1e3": 1000, "0x1b": 27}, "0", "1MM", "M", "-1G")
}

func TestSwitch(t *testing.T) {
	for text, want := range map[string]bool{"true": true, "1": true, "yes": true, "": false, "False": false, "0": false, "no": false, "OFF": false} {
		assert.Equal(t, want, Switch(text), text)
	}
}
