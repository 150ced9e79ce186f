package buildfiles

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (m *meson) call(n *node, args []any, named map[string]any) any {
	first, _ := at(args, 0).(string)
	folder := path.Dir(m.file)
	relative := strings.TrimPrefix(folder, m.reader.Dir)
	switch n.text {
	case "project":
		m.beginProject(first, named["default_options"])
	case "option":
		m.option(first, n.line, named)
	case "get_option":
		return m.settings[first]
	case "set_variable":
		m.variables[first] = at(args, 1)
	case "get_variable":
		return m.variables[first]
	case "subdir":
		found := yes
		for _, needed := range asList(named["if_found"]) {
			if needed, ok := needed.(dependency); ok {
				found = min(found, truth(needed))
			}
		}
		m.addFolder(path.Join(folder, first), found)
	case "subproject":
		m.blind = true
	case "subdir_done":
		m.left = endFile
	case "test":
		m.addTest(first, relative)
	case "executable":
		m.addTarget(relative + "/" + first)
	case "benchmark":
		m.unwanted++
	case "error":
		m.refuse()
	case "assert":
		if at(args, 0) == false {
			m.refuse()
		}
	case "dependency", "find_program":
		return lookUp(named)
	case "disabler":
		return disabler{}
	}
	return nil
}

func (m *meson) addFolder(folder string, found truth) {
	enter := func() flow {
		if folder != path.Dir(m.file) && !m.include(path.Join(folder, "meson.build")) {
			m.addUnread(folder)
		}
		return onward
	}
	switch found {
	case yes:
		enter()
	case maybe:
		m.branch(enter)
	}
}

// beginProject reads the options. What the user gives wins over default_options, and that over an option's own value.
func (m *meson) beginProject(name string, defaults any) {
	m.project = name
	pairs := asList(defaults)
	if byName, ok := defaults.(map[string]any); ok {
		for key, value := range byName {
			pairs = append(pairs, fmt.Sprint(key, "=", value))
		}
	}
	for _, pair := range pairs {
		text, _ := pair.(string)
		key, value, _ := strings.Cut(text, "=")
		if _, given := m.given[strings.TrimSpace(key)]; !given {
			m.given[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	if !m.include(path.Join(path.Dir(m.file), "meson.options")) {
		m.include(path.Join(path.Dir(m.file), "meson_options.txt"))
	}
}

func (m *meson) option(name string, line int, named map[string]any) {
	o := option{name: name, file: m.file, line: line, on: maybe}
	o.help, _ = named["description"].(string)
	texts := func(value any) (list []string) {
		for _, item := range asList(value) {
			if item != nil {
				list = append(list, fmt.Sprint(item))
			}
		}
		return list
	}
	kind, choices := named["type"], texts(named["choices"])
	value, given := m.given[name]
	if _, has := named["value"]; !given && has {
		value = strings.Join(texts(named["value"]), ",")
	} else if !given {
		value = map[string]string{"boolean": "true", "feature": "auto", "combo": at(choices, 0), "array": strings.Join(choices, ",")}[fmt.Sprint(kind)]
	}
	if !isKnown(value) {
		m.declare(o)
		return
	}
	m.settings[name] = value
	switch kind {
	case "boolean":
		o.on, choices = truthOf(strings.EqualFold(value, "true")), []string{"true", "false"}
		m.settings[name] = o.on.value()
	case "feature":
		if all := m.given["auto_features"]; value == "auto" && all != "" {
			value = all
		}
		o.on, choices = map[string]truth{"disabled": no, "auto": maybe, "enabled": yes}[value], []string{"enabled", "disabled"}
		m.settings[name] = feature(value)
	case "array":
		list := []any{}
		for _, item := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("[]', ", r) }) {
			list = append(list, item)
		}
		m.settings[name] = list
	case "integer":
		number, _ := strconv.Atoi(value) // Meson refuses anything else
		m.settings[name], choices = number, []string{strconv.Itoa(number + 1)}
	}
	o.others = slices.DeleteFunc(choices, func(choice string) bool { return choice == value })
	m.declare(o)
}
