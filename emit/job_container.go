package emit

import (
	"cmp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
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
	if slices.ContainsFunc(steps, ir.ChecksOut) {
		steps = slices.Insert(steps, loaded+1, own("Install git", "", "git", "installs git if the image lacks it, so that the checkout is a clone"))
	}

	if image, whole := expr.Whole(cmp.Or(job.Container.Get("image"), job.Container).Str()); whole && slices.ContainsFunc(job.Plan.Cells, mayHaveNoImage) {
		steps[loaded] = withVariable(steps[loaded], "SPECC_ON_HOST", tree.String(tree.Braces("!("+strings.TrimSpace(image)+")")), "the container's image may come out empty")
	}

	// Once the runner's folder is in GITHUB_PATH, GitHub gives a container's steps the image's PATH and not the job's.
	// The runner restores it. It must be told a PATH from an `env`, and one that an action may have exported.
	out, afterAction, why := slices.Clone(steps[:loaded]), false, "in a container, GitHub would drop this PATH"
	told := func(step, path *tree.Node) *tree.Node {
		step = withVariable(step, "SPECC_PATH", cmp.Or(path, tree.String("${{ env.PATH }}")), why)
		why = ""
		return step
	}
	for i, step := range steps[loaded:] {
		env, uses := step.Get("env"), step.Get("uses")
		mustTell := afterAction || env.Get("PATH") != nil || i == 0 && (maySetPath(w.root) || maySetPath(job.Keys))
		switch usersAction := uses != nil && uses.Pos.File != ""; {
		case usersAction || env.IsScalar() && afterAction:
			keep := own("Keep the job's PATH", "", "path", "gives it to the next step")
			if checksStatus().MatchString(step.Get("if").Str()) {
				keep = inOrder(keep.Set("if", tree.String(afterAnyEnd)), "name", "if")
			}
			if mustTell {
				keep = told(keep, env.Get("PATH"))
			}
			out, afterAction = append(out, keep), true
		case uses == nil && mustTell:
			step = told(step, env.Get("PATH"))
		}
		out = append(out, step)
	}
	return append(out, own("Hand the files back", "always() && steps."+planStepID+".outcome != 'skipped'", "hand-back", "gives what root wrote to the user of a self-hosted machine"))
}

func maySetPath(keys *tree.Node) bool {
	return keys.Get("env").IsScalar() || keys.Get("env", "PATH") != nil
}

func mayHaveNoImage(cell plan.Cell) bool {
	if cell.Target.Container == nil {
		return false
	}
	_, whole := expr.Whole(string(cell.Target.Container.Image))
	return whole
}

func withVariable(step *tree.Node, name string, value *tree.Node, comment string) *tree.Node {
	added := tree.NewMap().Set(name, value)
	added.Pairs[0].Key.Comment = comment
	return inOrder(step.Without().Set("env", tree.Merge(step.Get("env"), added)), "name", "id", "if", "env")
}
