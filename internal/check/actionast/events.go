package actionast

import (
	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
)

var (
	dispatchTypes = map[string]actionlint.WorkflowDispatchEventInputType{
		"string": actionlint.WorkflowDispatchEventInputTypeString, "number": actionlint.WorkflowDispatchEventInputTypeNumber,
		"boolean": actionlint.WorkflowDispatchEventInputTypeBoolean, "choice": actionlint.WorkflowDispatchEventInputTypeChoice,
		"environment": actionlint.WorkflowDispatchEventInputTypeEnvironment,
	}
	callTypes = map[string]actionlint.WorkflowCallEventInputType{
		"string": actionlint.WorkflowCallEventInputTypeString, "number": actionlint.WorkflowCallEventInputTypeNumber,
		"boolean": actionlint.WorkflowCallEventInputTypeBoolean,
	}
)

func (w *Workflow) events(on *tree.Node) (events []actionlint.Event) {
	for _, pair := range on.Entries() {
		events = append(events, w.event(pair.Key, pair.Value))
	}
	for _, name := range on.Each() {
		if name.IsScalar() {
			events = append(events, w.event(name, nil))
		}
	}
	return events
}

func (w *Workflow) event(key, n *tree.Node) actionlint.Event {
	name := w.text(key)
	switch key.Text {
	case "schedule":
		event := &actionlint.ScheduledEvent{Pos: name.Pos}
		for _, entry := range n.Each() {
			if entry.Get("cron").Str() != "" {
				event.Schedules = append(event.Schedules, &actionlint.ScheduleEntry{Cron: w.text(entry.Get("cron")), Timezone: w.text(entry.Get("timezone"))})
			}
		}
		return event
	case "workflow_dispatch":
		return &actionlint.WorkflowDispatchEvent{Pos: name.Pos, Inputs: byName(w, n.Get("inputs"), "inputs", w.dispatchInput)}
	case "workflow_call":
		return w.callEvent(name, n)
	case "repository_dispatch":
		return &actionlint.RepositoryDispatchEvent{Pos: name.Pos, Types: w.texts(n.Get("types"))}
	case "image_version":
		return &actionlint.ImageVersionEvent{Pos: name.Pos, Names: w.texts(n.Get("names")), Versions: w.texts(n.Get("versions"))}
	}
	filter := func(key string) *actionlint.WebhookEventFilter {
		if pair := n.Entry(key); pair.Key != nil {
			return &actionlint.WebhookEventFilter{Name: w.text(pair.Key), Values: w.texts(pair.Value)}
		}
		return nil
	}
	return &actionlint.WebhookEvent{
		Hook: name, Pos: name.Pos, Types: w.texts(n.Get("types")), Workflows: w.texts(n.Get("workflows")),
		Branches: filter("branches"), BranchesIgnore: filter("branches-ignore"),
		Tags: filter("tags"), TagsIgnore: filter("tags-ignore"),
		Paths: filter("paths"), PathsIgnore: filter("paths-ignore"),
	}
}

func (w *Workflow) dispatchInput(key, n *tree.Node) *actionlint.DispatchInput {
	return &actionlint.DispatchInput{
		Name: w.text(key), Description: w.text(n.Get("description")), Required: w.boolean(n.Get("required")),
		Default: w.text(n.Get("default")), Type: dispatchTypes[n.Get("type").Str()], Options: w.texts(n.Get("options")),
	}
}

func (w *Workflow) callEvent(name *actionlint.String, n *tree.Node) actionlint.Event {
	event := &actionlint.WorkflowCallEvent{Pos: name.Pos}
	for id, pair := range w.names(n.Get("inputs"), "inputs") {
		input := pair.Value
		event.Inputs = append(event.Inputs, &actionlint.WorkflowCallEventInput{
			ID: id, Name: w.text(pair.Key), Description: w.text(input.Get("description")), Required: w.boolean(input.Get("required")),
			Default: w.text(input.Get("default")), Type: callTypes[input.Get("type").Str()],
		})
	}
	event.Secrets = byName(w, n.Get("secrets"), "secrets", func(key, n *tree.Node) *actionlint.WorkflowCallEventSecret {
		return &actionlint.WorkflowCallEventSecret{Name: w.text(key), Description: w.text(n.Get("description")), Required: w.boolean(n.Get("required"))}
	})
	event.Outputs = byName(w, n.Get("outputs"), "outputs", func(key, n *tree.Node) *actionlint.WorkflowCallEventOutput {
		return &actionlint.WorkflowCallEventOutput{Name: w.text(key), Description: w.text(n.Get("description")), Value: w.text(n.Get("value"))}
	})
	return event
}
