package expr

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var leastArguments = map[string]int{
	"contains": 2, "startswith": 2, "endswith": 2, "format": 1, "join": 1, "tojson": 1, "fromjson": 1,
}

// call runs the functions whose result depends on their arguments alone.
func call(name string, args []any) (any, error) {
	least, known := leastArguments[name]
	if !known {
		return nil, fmt.Errorf("%s() is not available here", name)
	}
	if len(args) < least {
		return nil, fmt.Errorf("%s() needs %d arguments or more", name, least)
	}
	switch name {
	case "contains":
		if items, ok := args[0].([]any); ok {
			return slices.ContainsFunc(items, func(item any) bool {
				order, ok := compare(item, args[1])
				return ok && order == 0
			}), nil
		}
		return matchText(strings.Contains, args), nil
	case "startswith":
		return matchText(strings.HasPrefix, args), nil
	case "endswith":
		return matchText(strings.HasSuffix, args), nil
	case "format":
		return format(String(args[0]), args[1:])
	case "join":
		return join(args), nil
	case "tojson":
		return toJSON(args[0])
	}
	return fromJSON(String(args[0]))
}

func matchText(match func(text, part string) bool, args []any) bool {
	return primitive(args[0]) && primitive(args[1]) &&
		match(upper(String(args[0])), upper(String(args[1])))
}

func format(layout string, args []any) (string, error) {
	var out strings.Builder
	for rest := layout; rest != ""; {
		if strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			out.WriteByte(rest[0])
			rest = rest[2:]
			continue
		}
		if rest[0] != '{' && rest[0] != '}' {
			out.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		digits, after, closed := strings.Cut(rest[1:], "}")
		index, err := strconv.ParseUint(digits, 10, 8)
		if rest[0] == '}' || !closed || err != nil || int(index) >= len(args) {
			return "", fmt.Errorf("format: %q does not fit its %d arguments", layout, len(args))
		}
		out.WriteString(String(args[index]))
		rest = after
	}
	return out.String(), nil
}

func join(args []any) string {
	items, isList := args[0].([]any)
	if !isList {
		if primitive(args[0]) {
			return String(args[0])
		}
		return ""
	}
	separator := ","
	if len(args) > 1 && primitive(args[1]) {
		separator = String(args[1])
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = String(item)
	}
	return strings.Join(texts, separator)
}

func toJSON(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func fromJSON(text string) (value any, err error) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("fromJSON: %w", err)
	}
	return value, nil
}

// firstCase evaluates no more than it needs, so a condition can guard its value.
func firstCase(args []*Node, scope Scope) (any, error) {
	if len(args) < 3 {
		return nil, errors.New("case() needs 3 arguments or more")
	}
	if len(args)%2 == 0 {
		return nil, errors.New("case() needs pairs of a condition and a value, then a default")
	}
	for ; len(args) > 1; args = args[2:] {
		condition, err := args[0].Eval(scope)
		if _, isBool := condition.(bool); !isBool {
			return nil, cmp.Or(err, errors.New("a condition of case() must be true or false"))
		}
		if Truthy(condition) {
			return args[1].Eval(scope)
		}
	}
	return args[0].Eval(scope)
}
