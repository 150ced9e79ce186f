package coverage

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/machine/hardware"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

var (
	//go:embed assets/view.css
	style []byte
	//go:embed assets/view.js
	script []byte
)

// ViewFolder holds the pages, in $SPECC_OUT.
const ViewFolder = folder + "/html"

// originOf names the commit, the machine and the date.
func originOf(ctx context.Context, w workspace.Workspace) string {
	repo := git.Repository{Dir: w.Root, Env: w.Env.Copy()}
	commit := "No commit"
	if id := cmp.Or(repo.Ask(ctx, "rev-parse", "--verify", "HEAD"), w.Env.Get("GITHUB_SHA")); id != "" {
		commit = fmt.Sprintf("Commit %.10s", id)
	}
	if repo.Ask(ctx, "status", "--porcelain", "--untracked-files=no") != "" {
		commit += ", with changes"
	}
	return commit + " · " + hardware.Name(ctx, w.Env.Copy()) + " · " + time.Now().UTC().Format("2006-01-02 15:04 UTC")
}

// writeView writes coverage/html: an index, and a page for each source file.
// The pages need no network, and a script only to sort and fold the index.
func writeView(w workspace.Workspace, origin string, total lcov.Profile, r record) error {
	// One shard's lines say nothing of what was lost.
	if w.Result.Comparison == nil {
		r.Base = nil
	}
	lost, origin := r.Base.lost(total), "<p>"+html.EscapeString(origin)+"</p>"
	dir := w.Out.Sub(ViewFolder)
	write := func(name, title, body string) error {
		return dir.WriteFile(name, fmt.Appendf(nil, `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>%s</title><link rel="stylesheet" href="view.css">
%s</html>
`, html.EscapeString(title), body))
	}
	id := html.EscapeString(w.Cell.ID)
	for source, file := range total {
		header := fmt.Sprintf("<header><p><a href=index.html>← %s</a></p><h1>%s</h1>%s%s%s</header>\n",
			id, html.EscapeString(source), origin, figures(file.Summary(), len(lost[source])), missedLinks(file))
		if err := write(pageName(source), source, header+sourceTable(sourceLines(w.Root, source), file, r.Changed[source], lost[source])); err != nil {
			return err
		}
	}
	allLost := 0
	if r.Base != nil {
		allLost = w.Result.Comparison.Lost
	}
	header := fmt.Sprintf("<header><p>Coverage</p><h1>%s</h1>%s%s</header>\n", id, origin, figures(w.Result.Coverage[result.TotalSuite], allLost))
	return errors.Join(
		write("index.html", "Coverage of "+w.Cell.ID, header+indexTables(w.Result.Coverage, total, r.Base)),
		dir.WriteFile("view.css", style), dir.WriteFile("view.js", script),
	)
}

func pageName(source string) string {
	sum := sha256.Sum256([]byte(source))
	return fmt.Sprintf("%s.%x.html", safeName(path.Base(source)), sum[:4])
}

func figures(sum result.Coverage, lost int) string {
	list := "<ul class=figures>"
	for i, ratio := range []result.Ratio{sum.Lines, sum.Branches, sum.Functions, sum.Patch} {
		if ratio.Total > 0 {
			noun := []string{"lines", "branches", "functions", "changed lines"}[i]
			list += fmt.Sprintf("<li><b>%s</b> %d of %d %s", ratio.Percent(), ratio.Covered, ratio.Total, noun)
		}
	}
	if change := sum.Lines.Change(sum.Base.Lines); change != "" {
		list += fmt.Sprintf("<li><b>%s</b> points from %s", change, sum.Base.Lines.Percent())
	}
	if lost > 0 {
		list += fmt.Sprintf("<li><b class=fell>%s</b> ran only in the base", result.Count(lost, "line"))
	}
	return list + "</ul>"
}

func sourceTable(source text, file *lcov.File, changed, lost []int) string {
	branches := map[int]result.Ratio{}
	for branch, count := range file.Branches {
		ratio := branches[branch.Line]
		ratio.Count(count > 0)
		branches[branch.Line] = ratio
	}
	var page strings.Builder
	page.WriteString("<main><table class=source><tr><th>Line<th>Runs<th>Branches<th>\n")
	for line := 1; line <= len(source); line++ {
		count, measured := file.Lines[line]
		class, runs, ways := "", "", ""
		if measured {
			class, runs = "hit", fmt.Sprint(count)
		}
		ratio := branches[line]
		if ratio.Total > 0 {
			ways = fmt.Sprintf("%d/%d", ratio.Covered, ratio.Total)
		}
		if measured && count == 0 {
			class = "missed"
		} else if ratio.Covered < ratio.Total {
			class = "partial"
		}
		if _, found := slices.BinarySearch(changed, line); found {
			class += " changed"
		} else if _, found := slices.BinarySearch(lost, line); found {
			class += " lost"
		}
		fmt.Fprintf(&page, "<tr id=L%d class=%q><td><a href=#L%[1]d>%[1]d</a><td>%[3]s<td>%s<td>%s</tr>\n",
			line, class, runs, ways, html.EscapeString(source.line(line)))
	}
	return page.String() + "</table></main>"
}

// missedLinks leads to each run of lines that never ran.
func missedLinks(file *lcov.File) string {
	const most = 60
	var runs [][2]int
	open := false
	for _, line := range slices.Sorted(maps.Keys(file.Lines)) {
		missed := file.Lines[line] == 0
		if missed && open {
			runs[len(runs)-1][1] = line
		} else if missed {
			runs = append(runs, [2]int{line, line})
		}
		open = missed
	}
	if len(runs) == 0 {
		return ""
	}
	links := "<nav>Never ran:"
	for _, run := range runs[:min(len(runs), most)] {
		label := fmt.Sprint(run[0])
		if run[1] > run[0] {
			label += fmt.Sprint("–", run[1])
		}
		links += fmt.Sprintf(" <a href=#L%d>%s</a>", run[0], label)
	}
	if len(runs) > most {
		links += fmt.Sprintf(" and %d more", len(runs)-most)
	}
	return links + "</nav>"
}
