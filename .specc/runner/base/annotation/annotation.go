// Package annotation writes the workflow commands that GitHub shows at a line of a pull request.
package annotation

import (
	"strconv"
	"strings"
)

// Level is how grave an annotation is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// Property says where or how an annotation is shown. One whose value is empty or 0 is left out.
type Property struct{ name, value string }

// Title heads the message.
func Title(text string) Property { return Property{"title", text} }

// File is a path from the repository's root.
func File(path string) Property { return Property{"file", path} }

// Line is the first line, from 1.
func Line(line int) Property { return position("line", line) }

// EndLine is the last line.
func EndLine(line int) Property { return position("endLine", line) }

// Column is the first column, from 1.
func Column(column int) Property { return position("col", column) }

// EndColumn is where the marked text ends.
func EndColumn(column int) Property { return position("endColumn", column) }

func position(name string, number int) Property {
	if number < 1 {
		return Property{}
	}
	return Property{name, strconv.Itoa(number)}
}

// Command is one line of a log, with its end, whatever the texts hold.
func Command(level Level, message string, properties ...Property) string {
	inMessage := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty := strings.NewReplacer(":", "%3A", ",", "%2C")
	command, separator := "::"+string(level), " "
	for _, property := range properties {
		if property.value != "" {
			command += separator + property.name + "=" + inProperty.Replace(inMessage.Replace(property.value))
			separator = ","
		}
	}
	return command + "::" + inMessage.Replace(message) + "\n"
}
