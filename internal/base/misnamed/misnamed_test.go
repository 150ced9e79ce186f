package misnamed

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesThatAreNearlyRight(t *testing.T) {
	for name, meant := range map[string]string{
		"ci.YAML": "ci.yaml", "ci.Yml": "ci.yml", "ci.yaml ": "ci.yaml", "ci.yaml.": "ci.yaml", "ci.yml.txt": "ci.yml",
		"ci.ymal": "ci.yaml", "ci.yam": "ci.yaml", "ci.yamll": "ci.yaml", "policy.CUE": "policy.cue",
	} {
		assert.ErrorContains(t, Check("specs/"+name), "rename it to "+meant+",", name)
	}
	for _, name := range []string{"ci.yaml", "README.md", "OWNERS", "notes.txt", "ci.yaml~", "ci.yaml.orig", "ci.yaml.disabled", ".ci.YAML", "#ci.yaml#", "a.xml", "a.ml", "a.y"} {
		assert.NoError(t, Check("specs/"+name))
	}
}

func TestWhatMayHaveBecomeOfASpec(t *testing.T) {
	for _, name := range []string{"ci", "ci.yanl", "ci.taml", "ci,yaml", "ciyaml", "ci.json", "sub/ci.yaml"} {
		assert.True(t, Resembles("specs/"+name, "specs/ci.yaml"), name)
	}
	for _, name := range []string{"ci.md", "ci.yml~", "ci.yaml.disabled", "ci.bak", "circle.txt", "other"} {
		assert.False(t, Resembles("specs/"+name, "specs/ci.yaml"), name)
	}
}

func TestNamesThatAreNearlyTheConfigurations(t *testing.T) {
	for name, meant := range map[string]string{
		"specc.YAML": "specc.yaml", "Specc.yml": "specc.yml", "specc.yaml.txt": "specc.yaml", "specc.ymal": "specc.yaml", "specc.yml ": "specc.yml",
	} {
		assert.ErrorContains(t, CheckConfig(".github/"+name), "rename it to "+meant+",", name)
	}
	for _, name := range []string{"specc.yaml", "specc.yml", "specc.yaml~", "specc.yaml.orig", "specc.md", "specc-known.yaml", "FUNDING.YML", "workflows/specc.YAML"} {
		assert.NoError(t, CheckConfig(".github/"+name))
	}
}
