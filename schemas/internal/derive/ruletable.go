package main

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/shape"
)

// ruleTable writes the rules as Go's data, a definition on each line. Unlike JSON, that needs no decoding in each command.
func ruleTable(language shape.Language) ([]byte, error) {
	w := goWriter{bytes.NewBufferString(generatedBy)}
	w.linef("package shape\n\nvar definitions = []definition{")
	for _, name := range slices.Sorted(maps.Keys(language)) {
		w.linef("{%q, %s},", name, goLiteral(reflect.ValueOf(language[name])))
	}
	w.linef("}")
	return format.Source(w.Bytes())
}

// goLiteral writes what JSON would of a value, for the package shape.
func goLiteral(value reflect.Value) string {
	typeName := strings.ReplaceAll(value.Type().String(), "shape.", "")
	var parts []string
	switch value.Kind() {
	case reflect.Pointer:
		if value.Elem().Kind() != reflect.Struct {
			return fmt.Sprintf("new(%s(%s))", value.Elem().Type(), goLiteral(value.Elem()))
		}
		return "&" + goLiteral(value.Elem())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			parts = append(parts, strings.TrimPrefix(goLiteral(item), strings.Replace(typeName[len("[]"):], "*", "&", 1)))
		}
	case reflect.Struct:
		for field, part := range value.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" && !part.IsZero() {
				parts = append(parts, field.Name+": "+goLiteral(part))
			}
		}
	default:
		return fmt.Sprintf("%#v", value)
	}
	return typeName + "{" + strings.Join(parts, ", ") + "}"
}
