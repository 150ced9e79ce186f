package actionast

import "github.com/rhysd/actionlint"

// regroupMatrices keeps actionlint's typing of a matrix linear. It merges the
// mappings of one key from left to right and copies every key so far at each
// step, which takes minutes when thousands of them have keys of their own.
func regroupMatrices(workflow *actionlint.Workflow) {
	for _, job := range workflow.Jobs {
		if job.Strategy == nil || job.Strategy.Matrix == nil {
			continue
		}
		byKey := map[string][]actionlint.RawYAMLValue{}
		for key, row := range job.Strategy.Matrix.Rows {
			byKey[key] = append(byKey[key], row.Values...)
		}
		if include := job.Strategy.Matrix.Include; include != nil {
			for _, entry := range include.Combinations {
				for key, assign := range entry.Assigns {
					byKey[key] = append(byKey[key], assign.Value)
				}
			}
		}
		for _, values := range byKey {
			regroup(values)
		}
	}
}

// regroup moves each key's values, in their order, into the last of the
// mappings. The merged type is the same, every expression is still there to be
// checked, and no step copies more keys than it adds values.
func regroup(values []actionlint.RawYAMLValue) {
	var mappings []*actionlint.RawYAMLObject
	var items []actionlint.RawYAMLValue
	byKey := map[string][]actionlint.RawYAMLValue{}
	for _, value := range values {
		switch value := value.(type) {
		case *actionlint.RawYAMLArray:
			items = append(items, value.Elems...)
		case *actionlint.RawYAMLObject:
			for key, inner := range value.Props {
				byKey[key] = append(byKey[key], inner)
			}
			mappings, value.Props = append(mappings, value), map[string]actionlint.RawYAMLValue{}
		}
	}
	if len(items) > 0 {
		regroup(items)
	}
	for key, inner := range byKey {
		for i, value := range inner {
			mappings[len(mappings)-len(inner)+i].Props[key] = value
		}
		regroup(inner)
	}
}
