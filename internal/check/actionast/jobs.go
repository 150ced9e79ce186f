package actionast

import (
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/tree"
)

func (w *Workflow) convertJob(key, n *tree.Node) *actionlint.Job {
	w.job = key.Text
	id := w.text(key)
	job := &actionlint.Job{
		ID: id, Pos: id.Pos, Name: w.text(n.Get("name")), Needs: w.texts(n.Get("needs")), If: w.text(n.Get("if")),
		RunsOn: w.runsOn(n.Get("runs-on")), Strategy: w.strategy(n.Get("strategy")), Container: w.container(n.Entry("container")),
		Env: w.env(n.Get("env")), Defaults: w.defaults(n.Get("defaults")), Concurrency: w.concurrency(n.Get("concurrency")),
		TimeoutMinutes: w.timeout(n), ContinueOnError: w.boolean(n.Get("continue-on-error")), WorkflowCall: w.call(n),
		Outputs: byName(w, n.Get("outputs"), "outputs", func(key, n *tree.Node) *actionlint.Output {
			return &actionlint.Output{Name: w.text(key), Value: w.text(n)}
		}),
	}
	if environment := n.Get("environment"); environment != nil {
		job.Environment = &actionlint.Environment{Name: w.short(environment, "name"), URL: w.text(environment.Get("url")), Deployment: w.boolean(environment.Get("deployment"))}
	}
	if snapshot := n.Get("snapshot"); snapshot != nil {
		job.Snapshot = &actionlint.Snapshot{ImageName: w.short(snapshot, "image-name"), Version: w.text(snapshot.Get("version")), If: w.text(snapshot.Get("if"))}
	}
	if services := n.Get("services"); isExpression(services) {
		job.Services = &actionlint.Services{Expression: w.text(services)}
	} else if services != nil {
		job.Services = &actionlint.Services{Value: byName(w, services, "services", func(key, n *tree.Node) *actionlint.Service {
			return &actionlint.Service{Name: w.text(key), Container: w.container(tree.Pair{Key: key, Value: n})}
		})}
	}
	for _, step := range n.Get("steps").Each() {
		job.Steps = append(job.Steps, w.step(step))
	}
	return job
}

// short is the value of a mapping's key, for which a scalar may stand alone.
func (w *Workflow) short(n *tree.Node, key string) *actionlint.String {
	if n.IsMap() {
		n = n.Get(key)
	}
	return w.text(n)
}

func (w *Workflow) step(n *tree.Node) *actionlint.Step {
	step := &actionlint.Step{
		ID: w.text(n.Get("id")), If: w.text(n.Get("if")), Name: w.text(n.Get("name")), Env: w.env(n.Get("env")),
		ContinueOnError: w.boolean(n.Get("continue-on-error")), TimeoutMinutes: w.timeout(n),
	}
	if run := w.text(n.Get("run")); run != nil {
		step.Exec = &actionlint.ExecRun{Run: run, RunPos: run.Pos, Shell: w.text(n.Get("shell")), WorkingDirectory: w.text(n.Get("working-directory"))}
	} else if uses := w.text(n.Get("uses")); uses != nil {
		action, with := &actionlint.ExecAction{Uses: uses}, n.Get("with")
		if strings.HasPrefix(uses.Value, "docker://") {
			action.Entrypoint, action.Args, with = w.text(with.Get("entrypoint")), w.text(with.Get("args")), with.Without("entrypoint", "args")
		}
		action.Inputs = byName(w, with, "with", func(key, n *tree.Node) *actionlint.Input {
			return &actionlint.Input{Name: w.text(key), Value: w.text(n)}
		})
		step.Exec = action
	}
	return step
}

func (w *Workflow) call(job *tree.Node) *actionlint.WorkflowCall {
	if job.Get("uses") == nil {
		return nil
	}
	return &actionlint.WorkflowCall{
		Uses: w.text(job.Get("uses")), InheritSecrets: job.Get("secrets").Str() == "inherit",
		Inputs: byName(w, job.Get("with"), "with", func(key, n *tree.Node) *actionlint.WorkflowCallInput {
			return &actionlint.WorkflowCallInput{Name: w.text(key), Value: w.text(n)}
		}),
		Secrets: byName(w, job.Get("secrets"), "secrets", func(key, n *tree.Node) *actionlint.WorkflowCallSecret {
			return &actionlint.WorkflowCallSecret{Name: w.text(key), Value: w.text(n)}
		}),
	}
}

func (w *Workflow) timeout(holder *tree.Node) *actionlint.Float {
	if expression := w.positive(holder, "timeout-minutes"); expression != nil {
		return &actionlint.Float{Expression: expression}
	}
	return nil
}

func (w *Workflow) env(n *tree.Node) *actionlint.Env {
	switch {
	case n == nil:
		return nil
	case !n.IsMap():
		return &actionlint.Env{Expression: w.expression(n, "a mapping of variables")}
	}
	return &actionlint.Env{Vars: byName(w, n, "env", func(key, n *tree.Node) *actionlint.EnvVar {
		return &actionlint.EnvVar{Name: w.text(key), Value: w.text(n)}
	})}
}

func (w *Workflow) defaults(n *tree.Node) *actionlint.Defaults {
	if n = n.Get("run"); n == nil {
		return nil
	}
	return &actionlint.Defaults{Run: &actionlint.DefaultsRun{Shell: w.text(n.Get("shell")), WorkingDirectory: w.text(n.Get("working-directory"))}}
}

func (w *Workflow) concurrency(n *tree.Node) *actionlint.Concurrency {
	if n == nil {
		return nil
	}
	return &actionlint.Concurrency{Group: w.short(n, "group"), CancelInProgress: w.boolean(n.Get("cancel-in-progress"))}
}

func (w *Workflow) runsOn(n *tree.Node) *actionlint.Runner {
	if n == nil {
		return nil
	}
	runner := &actionlint.Runner{Group: w.text(n.Get("group"))}
	if n.IsMap() {
		n = n.Get("labels")
	}
	if isExpression(n) {
		runner.LabelsExpr = w.text(n)
	} else {
		runner.Labels = w.texts(n)
	}
	return runner
}

func (w *Workflow) container(pair tree.Pair) *actionlint.Container {
	n := pair.Value
	if n == nil {
		return nil
	}
	container := &actionlint.Container{
		Image: w.short(n, "image"), Env: w.env(n.Get("env")), Ports: w.texts(n.Get("ports")), Volumes: w.texts(n.Get("volumes")), Options: w.text(n.Get("options")),
	}
	if container.Image == nil {
		w.faultf(pair.Key, `"image" is missing in %q`, pair.Key.Text)
	}
	switch credentials := n.Entry("credentials"); {
	case isExpression(credentials.Value):
		container.Credentials = &actionlint.Credentials{Expression: w.text(credentials.Value)}
	case credentials.Value.Get("username") != nil && credentials.Value.Get("password") != nil:
		container.Credentials = &actionlint.Credentials{Username: w.text(credentials.Value.Get("username")), Password: w.text(credentials.Value.Get("password"))}
	case credentials.Key != nil:
		w.faultf(credentials.Key, `both "username" and "password" must be specified in "credentials" section`)
	}
	return container
}
