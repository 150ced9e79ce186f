package spec

import "example.com/specc/internal/syntax/tree"

const (
	// maxWorkflowBytes is GitHub's limit.
	maxWorkflowBytes = 500 << 10
	// The least that the compiler writes around a managed job, and around each of its scripts.
	managedJobBytes    = 1500
	managedScriptBytes = 64
)

// fitsGitHub refuses a spec whose workflow is sure to be too large, which takes
// far less time and memory than compiling it to find out.
func (l *loader) fitsGitHub(s *Spec) bool {
	least := leastBytes(s.Root.Without("jobs", "toolchains", "targets", "report"), 0)
	for _, job := range s.Jobs {
		if !job.Managed {
			least += leastBytes(job.Node, 4)
			continue
		}
		least += managedJobBytes
		for _, step := range job.Node.Get("steps").Each() {
			if step.Get("uses") != nil {
				least += leastBytes(step, 6)
			} else {
				least += managedScriptBytes + len(step.Get("run").Str())
			}
		}
	}
	if least > maxWorkflowBytes {
		l.faults.Errorf(start(s.Path), "limit", "the workflow would be at least %d KB, past GitHub's limit of 500 KB", least>>10).
			Hint = "split the spec, or move long scripts into files of their own"
	}
	return least <= maxWorkflowBytes
}

// leastBytes is a lower bound on a node's size as YAML, at some indentation.
func leastBytes(n *tree.Node, indent int) int {
	if n.Flow {
		indent = 0
	}
	least := len(n.Text)
	for _, item := range n.Items {
		least += len(", ") + leastBytes(item, indent)
	}
	for _, pair := range n.Pairs {
		least += indent + len(pair.Key.Text) + len(": \n") + leastBytes(pair.Value, indent)
	}
	return least
}
