package buildfiles

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// condition is what is left to read of the arguments of an if().
type condition struct {
	*cmake
	rest []argument
}

func (c *cmake) holds(written []argument) truth {
	return (&condition{c, c.arguments(written)}).chain()
}

func (c *condition) next() argument {
	arg := at(c.rest, 0)
	c.rest = c.rest[min(1, len(c.rest)):]
	return arg
}

func (c *condition) takes(keyword string) bool {
	if at(c.rest, 0) != (argument{text: keyword}) {
		return false
	}
	c.next()
	return true
}

// chain goes from left to right, since CMake ranks AND and OR alike.
func (c *condition) chain() truth {
	for result := c.term(); ; {
		switch {
		case c.takes("AND"):
			result = min(result, c.term())
		case c.takes("OR"):
			result = max(result, c.term())
		default:
			return result
		}
	}
}

func (c *condition) term() truth {
	switch {
	case c.takes("NOT"):
		return c.term().not()
	case c.takes("("):
		defer c.takes(")")
		return c.chain()
	case c.takes("DEFINED"):
		name := c.next().text
		value, defined := c.variable(name)
		if !defined && c.reader.anySystem && (strings.HasPrefix(name, "ENV{") || strings.HasPrefix(name, "CMAKE_")) {
			return maybe
		} else if !defined && isSwitchName(name) {
			c.value(name)
		} else if value == unknown || !isKnown(name) {
			return maybe
		}
		return truthOf(defined)
	case c.takes("EXISTS"), c.takes("IS_DIRECTORY"):
		if file := c.next().text; isKnown(file) && strings.HasPrefix(file, sourceRoot) {
			// In a job, a submodule or an earlier step may bring what is missing here.
			if exists := c.exists(strings.TrimPrefix(file, sourceRoot)); exists || !c.reader.anySystem {
				return truthOf(exists)
			}
		}
		return maybe
	case c.takes("POLICY"):
		c.next()
		return yes
	case c.takes("COMMAND"):
		_, defined := c.functions[strings.ToLower(c.next().text)]
		return max(maybe, truthOf(defined))
	case c.takes("TARGET"), c.takes("TEST"), c.takes("IS_ABSOLUTE"), c.takes("IS_SYMLINK"):
		c.next()
		return maybe
	}
	left := c.next()
	if operator := at(c.rest, 0); len(c.rest) > 1 && !among(operator.text, "AND OR )") {
		c.next()
		return c.compare(left, operator.text, c.next())
	}
	if left.quoted || left.text == "" || isConstant(left.text) || !isKnown(left.text) {
		return isOn(left.text)
	}
	return isOn(c.value(left.text))
}

func (c *condition) operand(arg argument) string {
	if _, defined := c.variable(arg.text); !arg.quoted && (defined || strings.HasPrefix(arg.text, "CMAKE_")) {
		return c.value(arg.text)
	}
	return arg.text
}

func (c *condition) compare(left argument, operator string, right argument) truth {
	a, b := c.operand(left), c.operand(right)
	if !isKnown(a + b) {
		return maybe
	}
	switch operator {
	case "STREQUAL", "PATH_EQUAL":
		return truthOf(a == b)
	case "IN_LIST":
		return truthOf(slices.Contains(items(b), a))
	case "MATCHES":
		if matches, err := regexp.MatchString(right.text, a); err == nil {
			return truthOf(matches)
		}
	}
	x, y := numbers(a), numbers(b)
	if x == nil || y == nil {
		return maybe
	}
	order := slices.Compare(x, y)
	return truthOf(order < 0 && strings.Contains(operator, "LESS") || order > 0 && strings.Contains(operator, "GREATER") || order == 0 && strings.Contains(operator, "EQUAL"))
}

// numbers reads a number or a version, and is nil for anything else.
func numbers(text string) (parts []int) {
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		parts = append(parts, number)
	}
	return parts
}
