package local

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/base/scalar"
	"example.com/specc/runner/plan"
)

// declared lists the inputs of a spec under an event. A callable spec keeps its inputs under any event of its caller's.
func declared(p *plan.Plan, event string) []plan.Input {
	if !slices.Contains(p.Events, event) {
		event = "workflow_call"
	}
	return slices.DeleteFunc(slices.Clone(p.Inputs), func(input plan.Input) bool { return input.Event != event })
}

// givenInputs reads the --input flags, each of which some selected spec must declare.
func givenInputs(flags []string, picks []pick) (map[string]string, error) {
	var known []string
	for _, p := range picks {
		for _, input := range declared(p.plan, p.event) {
			known = append(known, input.Name)
		}
	}
	slices.Sort(known)
	given := map[string]string{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		switch {
		case !ok:
			return nil, fmt.Errorf("--input %s: write it as NAME=VALUE", flag)
		case len(known) == 0:
			return nil, fmt.Errorf("--input %s: no selected spec has inputs on this event", name)
		case !slices.Contains(known, name):
			return nil, fmt.Errorf("--input %s: no such input; there are %s", name, strings.Join(slices.Compact(known), ", "))
		}
		given[name] = value
	}
	return given, nil
}

// inputsOf is the `inputs` context, with GitHub's types and defaults.
func inputsOf(p pick, given map[string]string) (map[string]any, error) {
	inputs := map[string]any{}
	for _, input := range declared(p.plan, p.event) {
		text, ok := given[input.Name]
		if !ok {
			text = string(input.Default)
		}
		if text == "" && input.Type == "choice" && len(input.Options) > 0 {
			text = input.Options[0]
		}
		if text == "" && !ok && input.Required && input.Type != "boolean" {
			return nil, fmt.Errorf("%s needs --input %s=VALUE", p.plan.Spec, input.Name)
		}
		value, err := typed(input, text)
		if err != nil {
			return nil, fmt.Errorf("the input %s must be %w, not %q", input.Name, err, text)
		}
		inputs[input.Name] = value
	}
	return inputs, nil
}

// typed converts an input's text. Its error says what the text should have been.
func typed(input plan.Input, text string) (any, error) {
	switch {
	case strings.Contains(text, "${{") && text == string(input.Default):
		return "", nil // only GitHub knows what such a default comes to
	case input.Type == "boolean" && !slices.Contains([]string{"", "true", "false"}, text):
		return nil, errors.New("true or false")
	case input.Type == "boolean":
		return text == "true", nil
	case input.Type == "number" && text == "":
		return 0.0, nil
	case input.Type == "number":
		number, ok := scalar.Number(text)
		if !ok {
			return nil, errors.New("a number")
		}
		return number, nil
	case input.Type == "choice" && !slices.Contains(input.Options, text):
		return nil, fmt.Errorf("one of %s", strings.Join(input.Options, ", "))
	}
	return text, nil
}
