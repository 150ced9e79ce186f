package drift

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// explain says what changes between two different contents of a file.
func explain(file, before, after string) []string {
	switch {
	case stamp.IsWorkflow(file):
		return explainWorkflow(parseWorkflow(before), parseWorkflow(after))
	case file == archive.Path:
		return explainArchive(before, after)
	}
	return []string{explainText(before, after)}
}

func explainText(before, after string) string {
	edits := udiff.Lines(before, after)
	return fmt.Sprintf("the text differs from line %d on", 1+strings.Count(before[:edits[0].Start], "\n"))
}

const sameMeaning = "only comments, layout, line numbers or the order of keys differ"

func explainWorkflow(before, after *tree.Node) []string {
	if before == nil || after == nil {
		return []string{"it is not valid YAML"}
	}
	d := differ{actions: map[[2]*tree.Node][]string{}}
	d.compare(nil, before, after)
	d.comparePlans()
	switch {
	case d.changes != nil:
		return foldCells(d.changes)
	case d.echoes != nil:
		return d.echoes
	}
	return []string{sameMeaning}
}

func parseWorkflow(text string) *tree.Node {
	root, faults := tree.Parse("", []byte(text))
	if faults.HasErrors() {
		return nil
	}
	return root
}

// foldCells says once what changed alike in several cells of a job.
func foldCells(changes []string) (folded []string) {
	type group struct{ index, cells int }
	groups := map[[2]string]*group{}
	for _, change := range changes {
		job, rest, inCell := strings.Cut(change, ": cell ")
		_, what, within := strings.Cut(rest, ": ")
		if g := groups[[2]string{job, what}]; g != nil {
			g.cells++
			folded[g.index] = fmt.Sprintf("%s: %d cells: %s", job, g.cells, what)
			continue
		}
		if inCell && within {
			groups[[2]string{job, what}] = &group{len(folded), 1}
		}
		folded = append(folded, change)
	}
	return folded
}
