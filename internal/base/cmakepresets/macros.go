package cmakepresets

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// macros expands the texts of one preset.
type macros struct {
	named       map[string]string
	environment map[string]any
	parent      map[string]string
	// open holds the variables that are being expanded, since they may form a cycle.
	open map[string]bool
}

func (p *Presets) macros(of preset, environment map[string]any) macros {
	source := path.Join("/", p.dir)
	if p.place.Root != "" {
		source = path.Join(p.place.Root, p.dir)
	}
	system, separator := "Linux", ":"
	switch p.place.OS {
	case "darwin":
		system = "Darwin"
	case "windows":
		system, separator = "Windows", ";"
	}
	return macros{map[string]string{
		"sourceDir": source, "sourceParentDir": path.Dir(source), "sourceDirName": path.Base(source),
		"presetName": of.text("name"), "generator": of.text("generator"), "fileDir": path.Dir(p.place.Root + "/" + of.file),
		"hostSystemName": system, "pathListSep": separator, "dollar": "$",
	}, environment, p.place.Env, map[string]bool{}}
}

// locate finds an included file among the files.
func (p *Presets) locate(included, from string) string {
	if inside, ok := strings.CutPrefix(included, p.place.Root+"/"); ok {
		return path.Clean(inside)
	}
	return path.Join(path.Dir(from), included)
}

func (m macros) expand(text string) (expanded string) {
	for {
		before, after, found := strings.Cut(text, "$")
		if expanded += before; !found {
			return expanded
		}
		space, rest, opens := strings.Cut(after, "{")
		name, rest, closes := strings.Cut(rest, "}")
		switch own, set := m.environment[name].(string); {
		case !opens || !closes || space != "" && space != "env" && space != "penv":
			expanded, rest = expanded+"$", after
		case space == "":
			expanded += m.named[name]
		case space == "env" && set && !m.open[name]:
			m.open[name] = true
			expanded += m.expand(own)
			delete(m.open, name)
		default:
			expanded += m.parent[name]
		}
		text = rest
	}
}

// values expands an object of variables, and leaves out those that are null.
func (m macros) values(object map[string]any) map[string]string {
	values := map[string]string{}
	for name, value := range object {
		if typed, ok := value.(map[string]any); ok {
			value = typed["value"]
		}
		switch value := value.(type) {
		case string:
			values[name] = m.expand(value)
		case bool:
			values[name] = map[bool]string{false: "FALSE", true: "TRUE"}[value]
		}
	}
	return values
}

// holds judges a preset's condition. One that is absent holds.
func (m macros) holds(condition any) bool {
	fields, isObject := condition.(map[string]any)
	if !isObject {
		return condition != false
	}
	text := func(value any) string {
		written, _ := value.(string)
		return m.expand(written)
	}
	list, _ := fields["list"].([]any)
	conditions, _ := fields["conditions"].([]any)
	switch kind := text(fields["type"]); kind {
	case "const":
		return fields["value"] == true
	case "equals", "notEquals":
		return (text(fields["lhs"]) == text(fields["rhs"])) == (kind == "equals")
	case "inList", "notInList":
		return slices.ContainsFunc(list, func(item any) bool { return text(item) == text(fields["string"]) }) == (kind == "inList")
	case "matches", "notMatches":
		matches, err := regexp.MatchString(text(fields["regex"]), text(fields["string"]))
		return err == nil && matches == (kind == "matches")
	case "anyOf":
		return slices.ContainsFunc(conditions, m.holds)
	case "allOf":
		return !slices.ContainsFunc(conditions, func(inner any) bool { return !m.holds(inner) })
	case "not":
		return !m.holds(fields["condition"])
	}
	return false
}

func (m macros) offers(p preset) bool {
	return p.fields["hidden"] != true && m.holds(p.fields["condition"])
}
