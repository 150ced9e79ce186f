package workspace

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/runner/base/scalar"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// Text fills in a value's run-time expressions.
func (s Settings) Text(text plan.Text) string {
	return s.resolve(text, func(literal string) string { return literal })
}

// Expand is Text for args, defines, paths and sweep values, where $NAME
// expands if the variable is set. An expression's value is never expanded.
func (s Settings) Expand(text plan.Text) string {
	return s.resolve(text, func(literal string) string {
		return variable().ReplaceAllStringFunc(literal, func(reference string) string {
			if value, set := s.Env.env[strings.Trim(reference, "${}")]; set {
				return value
			}
			return reference
		})
	})
}

var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}`)
})

// Words expands a list. An item that is only an expression, and comes out
// empty, is left out: that is how a spec makes an argument optional.
func (s Settings) Words(texts []plan.Text) []string {
	var words []string
	for _, text := range texts {
		word := s.Expand(text)
		if _, optional := expr.Whole(string(text)); word != "" || !optional {
			words = append(words, word)
		}
	}
	return words
}

func (s Settings) resolve(text plan.Text, literal func(string) string) string {
	var out strings.Builder
	for _, part := range expr.Split(string(text)) {
		if part.Expression {
			out.WriteString(s.Env.env[s.Values[part.Text]])
		} else {
			out.WriteString(literal(part.Text))
		}
	}
	return out.String()
}

// Carries reports whether the step has been given all of a value's run-time expressions.
func (s Settings) Carries(text plan.Text) bool {
	return !slices.ContainsFunc(expr.Split(string(text)), func(part expr.Part) bool {
		_, given := s.Env.env[s.Values[part.Text]]
		return part.Expression && !given
	})
}

// Count reads a key that holds a whole number, zero or more.
func (s Settings) Count(key string, text plan.Text, unset int) (int, error) {
	value := s.Text(text)
	if value == "" {
		return unset, nil
	}
	count, ok := scalar.Count(value)
	if !ok {
		return 0, say.Errorf("%s must be a whole number, not %q", key, value)
	}
	return count, nil
}

// Duration reads a key such as 30s or 5m. A bare number is seconds.
func (s Settings) Duration(key string, text plan.Text, unset time.Duration) (time.Duration, error) {
	value := s.Text(text)
	if value == "" {
		return unset, nil
	}
	duration, ok := scalar.Duration(value)
	if !ok {
		return 0, say.Errorf("%s must be a duration such as 30s or 5m, not %q", key, value)
	}
	return duration, nil
}

// Percent reads a key such as 80 or 2.5%, in percent.
func (s Settings) Percent(key string, text plan.Text) (percent float64, set bool, err error) {
	value := s.Text(text)
	if value == "" {
		return 0, false, nil
	}
	percent, ok := scalar.Percent(value)
	if !ok {
		return 0, false, say.Errorf("%s must be a percentage, not %q", key, value)
	}
	return percent, true, nil
}
