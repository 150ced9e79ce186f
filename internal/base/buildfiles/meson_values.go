package buildfiles

import (
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A value is a bool, a string, an int, a []any, a map[string]any, one of these, or nil when it is unknown.
type (
	feature    string
	dependency truth // whether it is found
	// disabler switches off every call that it reaches.
	disabler      struct{}
	builtinObject struct{}
)

func truthOfValue(value any) truth {
	if holds, known := value.(bool); known {
		return truthOf(holds)
	}
	return maybe
}

func (t truth) value() any {
	if t == maybe {
		return nil
	}
	return t == yes
}

func (m *meson) value(n *node) any {
	switch n.kind {
	case "text":
		return n.text
	case "name":
		if number, err := strconv.Atoi(n.text); err == nil {
			return number
		}
		return m.variables[n.text]
	case "?":
		if taken := truthOfValue(m.value(n.parts[0])); taken == yes {
			return m.value(n.parts[1])
		} else if taken == no {
			return m.value(n.parts[2])
		}
		return nil
	}
	args, named, disabled := []any{}, map[string]any{}, false
	for _, part := range n.parts {
		var value any
		if part.kind == "pair" {
			value = m.value(part.parts[0])
			named[part.text] = value
		} else {
			value = m.value(part)
			args = append(args, value)
		}
		disabled = disabled || value == disabler{} || slices.Contains(asList(value), any(disabler{}))
	}
	switch {
	case n.kind == "list":
		return args
	case n.kind == "dict":
		return named
	case disabled && n.text == "found":
		return false
	case disabled:
		return disabler{}
	case n.kind == "call":
		return m.call(n, args, named)
	case n.kind == "method":
		return method(args[0], n.text, args[1:], named)
	}
	return operate(n.kind, at(args, 0), at(args, 1))
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func operate(operator string, a, b any) any {
	switch operator {
	case "not":
		return truthOfValue(a).not().value()
	case "and":
		return min(truthOfValue(a), truthOfValue(b)).value()
	case "or":
		return max(truthOfValue(a), truthOfValue(b)).value()
	case "+":
		return sum(a, b)
	case "in":
		return contains(b, a).value()
	case "not in":
		return contains(b, a).not().value()
	}
	if a == nil || b == nil {
		return nil
	}
	if operator == "==" || operator == "!=" {
		return reflect.DeepEqual(a, b) == (operator == "==")
	}
	text, isText := b.(string)
	number, isNumber := b.(int)
	switch a := a.(type) {
	case string:
		if isText && operator == "/" && len(a) < longestValue {
			return path.Join(a, text)
		}
	case int:
		if isNumber && among(operator, "< <= > >=") {
			return a < number && operator[0] == '<' || a > number && operator[0] == '>' || a == number && len(operator) == 2
		}
	case []any:
		if isNumber && operator == "index" {
			return at(a, number)
		}
	case map[string]any:
		return a[text]
	}
	return nil
}

func sum(a, b any) any {
	if list, ok := a.([]any); ok && len(list) < 1000 {
		return slices.Concat(list, asList(b))
	}
	x, isText := a.(string)
	if y, ok := b.(string); ok && isText && len(x+y) < longestValue {
		return x + y
	}
	return nil
}

func contains(whole, part any) truth {
	list, isList := whole.([]any)
	if _, isText := part.(string); !isList || !isText {
		return maybe
	}
	return max(truthOf(slices.Contains(list, part)), min(maybe, truthOf(slices.Contains(list, nil))))
}

func method(object any, name string, args []any, named map[string]any) any {
	switch object := object.(type) {
	case feature:
		return object.method(name, truthOfValue(at(args, 0)))
	case dependency:
		if name == "found" {
			return truth(object).value()
		}
	case builtinObject:
		if name == "is_subproject" || name == "is_cross_build" {
			return false
		}
	case []any:
		switch name {
		case "contains":
			return contains(object, at(args, 0)).value()
		case "length":
			return len(object)
		}
	}
	if name == "find_library" {
		return lookUp(named)
	}
	return nil
}

func (f feature) method(name string, condition truth) any {
	switch name {
	case "enabled", "disabled", "auto":
		return string(f) == name
	case "allowed":
		return f != "disabled"
	case "require":
		name, condition = "disable_if", condition.not()
	}
	// An unknown condition leaves it as it is.
	switch {
	case condition != yes, strings.Contains(name, "auto") && f != "auto":
		return f
	case strings.HasPrefix(name, "enable"):
		return feature("enabled")
	}
	return feature("disabled")
}

// lookUp is a search for a dependency or a program. One that is required is there, or nothing is built.
func lookUp(named map[string]any) any {
	switch required, said := named["required"]; {
	case required == feature("disabled") && named["disabler"] == true:
		return disabler{}
	case required == feature("disabled"):
		return dependency(no)
	case !said || required == true || required == feature("enabled"):
		return dependency(yes)
	}
	return dependency(maybe)
}
