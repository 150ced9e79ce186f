package harness

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"example.com/specc/internal/base/units"
	"example.com/specc/runner/internal/say"
)

type object = map[string]any

// objectsWith finds the JSON objects that have all the keys, at any depth and
// amid any other text: programs print what they like around their results.
func objectsWith(text []byte, keys ...string) []object {
	var found []object
	for start := bytes.IndexByte(text, '{'); start >= 0; start = bytes.IndexByte(text, '{') {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text[start:]))
		if decoder.Decode(&value) == nil {
			found = append(found, objectsIn(value, keys...)...)
		}
		text = text[start+max(1, int(decoder.InputOffset())):]
	}
	return found
}

func objectsIn(value any, keys ...string) (found []object) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, objectsIn(item, keys...)...)
		}
	case object:
		if !slices.ContainsFunc(keys, func(key string) bool { _, has := value[key]; return !has }) {
			return []object{value}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, objectsIn(value[key], keys...)...)
		}
	}
	return found
}

// parseJSON reads specc's own format, which is for any other harness.
func parseJSON(stdout []byte, _ string) ([]Reading, error) {
	var readings []Reading
	for _, row := range objectsWith(nonNumbersToNull(stdout), "name", "value") {
		name, _ := row["name"].(string)
		unit, _ := row["unit"].(string)
		amount, isNumber := row["value"].(float64)
		if name == "" || unit == "" || !isNumber {
			text, _ := json.Marshal(row) // it came from JSON
			return nil, say.Errorf("a result needs a name, a number as its value, and a unit: %.200s", text)
		}
		value := NewValue(amount, unit)
		switch better := row["better"]; better {
		case "higher", "lower":
			value.Better = units.Direction(better.(string))
		case nil:
		default:
			return nil, say.Errorf(`in the result %s, better must be "higher" or "lower", not %v`, name, better)
		}
		readings = append(readings, Reading{Name: name, Values: []Value{value}})
	}
	return readings, nil
}
