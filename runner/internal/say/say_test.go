package say

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type label string

func TestOnlyOwnPartsRemain(t *testing.T) {
	const secret = "hunter2"
	inner := Errorf("%s exited with status %d", secret, 3)
	for want, text := range map[string]Text{
		"3 of 0.5 in 2s":                   Sprintf("%d of %g in %s", 3, 0.5, 2*time.Second),
		`the step "Test": […], […]`:        Sprintf("the step %q: %q, %.3s", Own("Test"), secret, secret),
		"[…] […] […] […]":                  Sprintf("%s %v %s %v", label(secret), []string{secret}, []byte(secret), struct{ s string }{secret}),
		"failed: […] exited with status 3": Of(Errorf("failed: %w", inner)),
		"[…] exited with status 3\n[…]":    Of(errors.Join(inner, errors.New(secret))),
		"[…]":                              Of(fmt.Errorf("%s: %w, %w", secret, inner, inner)),
		"a, […]":                           Join([]Text{Plain("a"), Foreign(secret)}, ", "),
		"in Test: […]":                     Foreign(secret).Introduced(Plain("in Test: ")),
		"whole":                            Plain("whole").Introduced(Plain("in Test: ")),
	} {
		assert.Equal(t, want, text.Withheld().String())
	}
	assert.Equal(t, "hunter2 exited with status 3", inner.Error())
	assert.ErrorIs(t, Errorf("reading: %w", fs.ErrNotExist), fs.ErrNotExist)
}

func TestJSON(t *testing.T) {
	type forms struct {
		Shown Text
		Kept  Stored
	}
	text := Sprintf("said %s", "hunter2")
	data, err := json.Marshal(forms{text, Stored(text)})
	require.NoError(t, err)
	assert.Contains(t, string(data), `"Shown":"said hunter2"`)
	var read forms
	require.NoError(t, json.Unmarshal(data, &read))
	assert.Equal(t, forms{Foreign("said hunter2"), Stored(text)}, read)
}
