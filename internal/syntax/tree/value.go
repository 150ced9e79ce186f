package tree

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Value is a scalar as GitHub reads it, by YAML 1.2's core schema: nil, a bool, a float64 or a string.
func (n *Node) Value() any {
	if n.IsNull() {
		return nil
	}
	if value, ok := n.Bool(); ok {
		return value
	}
	if n.Plain && strings.ContainsAny(n.Text[:1], "+-.0123456789") {
		if number, ok := parseNumber(n.Text); ok {
			return number
		}
	}
	return n.Text
}

// Seen is the text that a scalar becomes on GitHub, where 1.10 is 1.1.
func (n *Node) Seen() string {
	switch value := n.Value().(type) {
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(value, 'G', 15, 64), "+"), "Inf", "Infinity", 1)
	}
	return n.Str()
}

var decimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
})

func parseNumber(text string) (number float64, ok bool) {
	switch {
	case strings.HasPrefix(text, "0x"), strings.HasPrefix(text, "0o"):
		whole, err := strconv.ParseUint(text, 0, 64)
		return float64(whole), err == nil && !strings.Contains(text, "_")
	case strings.EqualFold(text, ".inf"), strings.EqualFold(text, "+.inf"):
		return math.Inf(1), true
	case strings.EqualFold(text, "-.inf"):
		return math.Inf(-1), true
	case strings.EqualFold(text, ".nan"):
		return math.NaN(), true
	}
	number, _ = strconv.ParseFloat(text, 64) // past the range it is infinite
	return number, decimal().MatchString(text)
}

// Inline writes a value on one line, in YAML's flow style, with each scalar but null as a function has it.
// It is no method, since the public API leads to Node.
func Inline(n *Node, scalar func(*Node) string) string {
	var parts []string
	switch {
	case n.IsNull():
		return "null"
	case n.IsList():
		for _, item := range n.Items {
			parts = append(parts, Inline(item, scalar))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.IsMap():
		for _, pair := range n.Pairs {
			parts = append(parts, Inline(pair.Key, scalar)+": "+Inline(pair.Value, scalar))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return scalar(n)
}
