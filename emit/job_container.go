package emit

import (
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
)

// withContainerSteps adds what a job needs where a cell runs in a container. In other cells these steps do nothing.
func (w workflow) withContainerSteps(job *ir.Job, steps []*tree.Node) []*tree.Node {
	if job.Container == nil {
		return steps
	}
	own := func(name, condition, command, does string) *tree.Node {
		return runnerStep(w.inWorkspace(mapping("name", name, "if", condition), job.Keys), command, remark(does, nil))
	}
	loaded := slices.IndexFunc(steps, func(step *tree.Node) bool { return step.Get("id").Str() == planStepID })
	if slices.ContainsFunc(steps, checksOut) {
		steps = slices.Insert(steps, loaded+1, own("Install git", "", "git", "installs git if the image lacks it, so that the checkout is a clone"))
	}

	// Once the runner's folder is in GITHUB_PATH, GitHub gives a container's steps the image's PATH and
	// not the job's. So each of the runner's steps is told the job's, and restores it for itself and the next.
	out := slices.Clone(steps[:loaded])
	for _, step := range steps[loaded:] {
		env, path := step.Get("env"), tree.String("${{ env.PATH }}")
		if env.Get("PATH") != nil {
			path = env.Get("PATH")
		}
		told, uses := tree.NewMap().Set("SPECC_PATH", path), step.Get("uses")
		switch {
		case uses == nil && !env.IsScalar():
			step = inOrder(step.Without().Set("env", tree.Merge(env, told)), "name", "id", "if", "env")
		case uses == nil || uses.Pos.File != "": // not one of specc's own actions
			condition := ""
			if checksStatus().MatchString(step.Get("if").Str()) {
				condition = afterAnyEnd
			}
			out = append(out, inOrder(own("Keep the job's PATH", condition, "path", "gives it to the next step").Set("env", told), "name", "if", "env"))
		}
		out = append(out, step)
	}
	return append(out, own("Hand the files back", "always() && steps."+planStepID+".outcome != 'skipped'", "hand-back", "gives what root wrote to the owner of the workspace"))
}

func checksOut(step *tree.Node) bool {
	action, _, _ := strings.Cut(step.Get("uses").Str(), "@")
	return strings.EqualFold(action, "actions/checkout")
}
