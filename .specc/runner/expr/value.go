package expr

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// Truthy reports whether a value counts as true in a condition.
func Truthy(value any) bool {
	switch v := value.(type) {
	case nil:
		return false
	case bool:
		return v
	case float64:
		return v != 0 && !math.IsNaN(v)
	case string:
		return v != ""
	}
	return true
}

// String is a value as GitHub puts it into text.
func String(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return formatNumber(v)
	case string:
		return v
	case []any:
		return "Array"
	}
	return "Object"
}

func formatNumber(n float64) string {
	switch {
	case n == 0:
		return "0"
	case math.IsInf(n, 1):
		return "Infinity"
	case math.IsInf(n, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(n, 'G', 15, 64)
}

func number(value any) float64 {
	switch v := value.(type) {
	case nil:
		return 0
	case bool:
		if v {
			return 1
		}
		return 0
	case float64:
		return v
	case string:
		return parseNumber(strings.TrimSpace(v))
	}
	return math.NaN()
}

func parseNumber(text string) float64 {
	if text == "" {
		return 0
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		if n, err := strconv.ParseInt(text, 0, 64); err == nil && !strings.Contains(text, "_") {
			return float64(n)
		}
	}
	// ParseFloat knows spellings that GitHub does not, such as "inf".
	spelled := strings.TrimLeft(text, "+-") == "Infinity" || strings.Trim(text, "0123456789+-.eE") == ""
	if n, err := strconv.ParseFloat(text, 64); spelled && !errors.Is(err, strconv.ErrSyntax) {
		return n
	}
	return math.NaN()
}

func primitive(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// compare orders two values after GitHub's coercions, unless they have no order.
func compare(left, right any) (order int, comparable bool) {
	if !primitive(left) || !primitive(right) {
		return 0, !primitive(left) && !primitive(right) && identical(left, right)
	}
	leftText, leftIsText := left.(string)
	rightText, rightIsText := right.(string)
	if leftIsText && rightIsText {
		return strings.Compare(upper(leftText), upper(rightText)), true
	}
	a, b := number(left), number(right)
	return cmp.Compare(a, b), !math.IsNaN(a) && !math.IsNaN(b)
}

// identical reports whether two lists or objects are one. Empty lists may share an address without being so.
func identical(left, right any) bool {
	if items, isList := left.([]any); isList && len(items) == 0 {
		return false
	}
	return reflect.ValueOf(left).UnsafePointer() == reflect.ValueOf(right).UnsafePointer()
}

// upper ignores case as GitHub does, for which no other letter becomes one of ASCII's.
func upper(text string) string {
	return strings.Map(func(r rune) rune {
		if capital := unicode.ToUpper(r); r <= unicode.MaxASCII || capital > unicode.MaxASCII {
			return capital
		}
		return r
	}, text)
}
