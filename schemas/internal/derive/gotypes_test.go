package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/shape"
)

// withKey is a language whose root, #Cell, has one key of specc's.
func withKey(key string, rule *shape.Rule, options string) shape.Language {
	number := &shape.Rule{Type: shape.Number}
	language := shape.Language{
		"Cell":  {Type: shape.Object, Go: "root, plan=Cell", Fields: []shape.Field{{Name: key, Rule: rule, Own: true, Go: options}}},
		"Count": {Type: shape.Number, Go: "kind=Count"},
		"Expr":  {Type: shape.String},
		"Fuzz":  {Type: shape.Object, Go: "short=runs, plan=Fuzz", Fields: []shape.Field{{Name: "runs", Rule: number, Own: true}}},
	}
	language.Link()
	return language
}

func TestAKeyIsTypedReadAndPlanned(t *testing.T) {
	ref := func(name string) *shape.Rule { return &shape.Rule{Ref: name} }
	either := func(rules ...*shape.Rule) *shape.Rule { return &shape.Rule{Any: rules} }
	text := &shape.Rule{Type: shape.String}
	for want, language := range map[string]shape.Language{
		`MaxCPU Count|v.MaxCPU = r.Count(at.At("max-cpu"))|p.MaxCPU = v.MaxCPU.Plan()`: withKey("max-cpu", either(ref("Count"), ref("Expr")), ""),
		`K List[Text]|p.K = Texts(v.K)`:                                                withKey("k", either(text, &shape.Rule{Type: shape.Array, Items: text}), ""),
		`K Map[Text]|mapping(r.settled(at.At("k")), r.Text)|p.K = Variables(v.K)`:      withKey("k", &shape.Rule{Type: shape.Object, Rest: text}, ""),
		`K Fuzz|r.Number(short(at, "runs"))`:                                           withKey("k", either(ref("Count"), ref("Fuzz")), ""),
		`K List[Fuzz]|planned(v.K.Items, Fuzz.Plan)`:                                   withKey("k", either(ref("Fuzz"), &shape.Rule{Type: shape.Array, Items: ref("Fuzz")}), ""),
		`p.Fuzz = new(v.Fuzz.Plan())|{Kind: "fuzz", Title: "Fuzz", Does: "runs, then"`: withKey("fuzz", ref("Fuzz"), `step="Fuzz", does="runs, then"`),
	} {
		source, err := goSource(language)
		require.NoError(t, err)
		for part := range strings.SplitSeq(want, "|") {
			assert.Contains(t, string(source), part)
		}
	}
}

func TestAWrongGoAttributeIsRefused(t *testing.T) {
	for options, want := range map[string]string{"manaul": `#Cell.k: @go has no option "manaul"`, "as=Missing": "#Missing, which is not defined"} {
		_, err := goSource(withKey("k", &shape.Rule{Type: shape.String}, options))
		assert.ErrorContains(t, err, want)
	}
}
