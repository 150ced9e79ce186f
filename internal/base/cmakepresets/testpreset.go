package cmakepresets

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Test is what a test preset says of which tests run and how, with its macros expanded.
type Test struct {
	Name, Configure string
	// BinaryDir is where ctest would look for the tests.
	BinaryDir string
	// Environment includes the configure preset's, unless the preset refuses that.
	Environment map[string]string
	Filter      Filter

	ownEnvironment bool
	index          any
	execution      execution
	overwrite      []string
}

// Filter chooses tests by regular expressions.
type Filter struct {
	Include Include
	Exclude struct {
		Name, Label string
		Fixtures    struct{ Any, Setup, Cleanup string }
	}
}

// Include is the part of a filter that names the tests to run.
type Include struct {
	Name, Label string
	UseUnion    bool
}

type execution struct {
	StopOnFailure, ScheduleRandom bool
	ResourceSpecFile              string
	NoTestsAction                 string
	Jobs, TestLoad, Timeout       any
	Repeat                        struct {
		Mode  string
		Count int
	}
}

// Tests lists the test presets that can be used here.
func (p *Presets) Tests() (usable []Test) {
	for _, written := range p.tests {
		whole, _ := inherited(p.tests, written.text("name"))
		configure, _ := inherited(p.configures, whole.text("configurePreset"))
		whole.fields["generator"] = configure.text("generator")
		own, _ := whole.fields["environment"].(map[string]any)
		environment := own
		if base, _ := configure.fields["environment"].(map[string]any); whole.fields["inheritConfigureEnvironment"] != false {
			environment = merged(own, base)
		}
		m := p.macros(whole, environment)
		var fields struct {
			Filter                     Filter
			Execution                  execution
			OverwriteConfigurationFile []string
		}
		var numbered struct {
			Filter struct{ Include struct{ Index any } }
		}
		data, _ := json.Marshal(m.expandAll(whole.fields)) // it came from JSON
		if json.Unmarshal(data, &fields) == nil && json.Unmarshal(data, &numbered) == nil && m.offers(whole) {
			usable = append(usable, Test{
				whole.text("name"), whole.text("configurePreset"), p.binaryDir(configure), m.values(environment), fields.Filter,
				len(own) > 0, numbered.Filter.Include.Index, fields.Execution, fields.OverwriteConfigurationFile,
			})
		}
	}
	return usable
}

func (m macros) expandAll(value any) any {
	switch value := value.(type) {
	case string:
		return m.expand(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = m.expandAll(item)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, item := range value {
			object[name] = m.expandAll(item)
		}
		return object
	}
	return value
}

// Matters reports whether the preset chooses tests or gives them variables.
func (t Test) Matters() bool { return t.ownEnvironment || t.Filter != Filter{} }

// NeedsTests reports whether ctest fails with the preset when it finds no test.
func (t Test) NeedsTests() bool { return t.execution.NoTestsAction == "error" }

// Args are ctest's options for all but the names and labels of the filter.
// What a preset says of the output and the configuration is left out.
func (t Test) Args() (args []string) {
	add := func(option string, value any) {
		switch value := value.(type) {
		case bool:
			if value {
				args = append(args, option)
			}
		case float64:
			args = append(args, option, strconv.FormatFloat(value, 'f', -1, 64))
		case string:
			if value != "" {
				args = append(args, option, value)
			}
		}
	}
	fixtures, e := t.Filter.Exclude.Fixtures, t.execution
	add("-I", positions(t.index))
	add("-FA", fixtures.Any)
	add("-FS", fixtures.Setup)
	add("-FC", fixtures.Cleanup)
	if t.Filter.Include.UseUnion {
		add("--union", "ON") // ctest swallows the next word
	}
	add("--stop-on-failure", e.StopOnFailure)
	add("--schedule-random", e.ScheduleRandom)
	add("--parallel", e.Jobs)
	add("--test-load", e.TestLoad)
	add("--timeout", e.Timeout)
	add("--resource-spec-file", e.ResourceSpecFile)
	if e.Repeat.Mode != "" {
		add("--repeat", e.Repeat.Mode+":"+strconv.Itoa(e.Repeat.Count))
	}
	for _, setting := range t.overwrite {
		add("--overwrite", setting)
	}
	return args
}

// positions is the value of -I: a file, or a start, an end, a stride and single tests.
func positions(index any) any {
	fields, isObject := index.(map[string]any)
	if !isObject {
		return index
	}
	single, _ := fields["specificTests"].([]any)
	var parts []string
	for _, number := range append([]any{fields["start"], fields["end"], fields["stride"]}, single...) {
		parts = append(parts, strings.TrimPrefix(fmt.Sprint(number), "<nil>"))
	}
	return strings.Join(parts, ",")
}
