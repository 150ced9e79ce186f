package coverage

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"html"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/view.css
var style []byte

// ViewFolder holds the pages, in $SPECC_OUT.
const ViewFolder = folder + "/html"

// writeView writes coverage/html: an index, and a page for each source file.
// The pages need no script and no network.
func writeView(w workspace.Workspace, total lcov.Profile, changed map[string][]int) error {
	dir := w.Out.Sub(ViewFolder)
	write := func(name, title, body string) error {
		return dir.WriteFile(name, fmt.Appendf(nil, `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>%s</title><link rel="stylesheet" href="view.css">
%s</html>
`, html.EscapeString(title), body))
	}
	for source, file := range total {
		if err := write(pageName(source), source, sourcePage(w.Cell.ID, source, sourceLines(w.Root, source), file, changed[source])); err != nil {
			return err
		}
	}
	if err := write("index.html", "Coverage of "+w.Cell.ID, indexPage(w.Cell.ID, w.Result.Coverage, total)); err != nil {
		return err
	}
	return dir.WriteFile("view.css", style)
}

func pageName(source string) string {
	sum := sha256.Sum256([]byte(source))
	return fmt.Sprintf("%s.%x.html", safeName(path.Base(source)), sum[:4])
}

func indexPage(id string, suites map[string]result.Coverage, total lcov.Profile) string {
	var page strings.Builder
	all := suites[result.TotalSuite]
	fmt.Fprintf(&page, "<header><p>Coverage</p><h1>%s</h1>%s</header>\n<main><table class=index>", html.EscapeString(id), figures(all))
	heading := func(title string) {
		fmt.Fprintf(&page, "<tr><th>%s<th colspan=3>Lines<th>Missed", title)
		if all.Branches.Total > 0 {
			page.WriteString("<th colspan=2>Branches")
		}
		if all.Functions.Total > 0 {
			page.WriteString("<th colspan=2>Functions")
		}
	}
	row := func(name string, sum result.Coverage) {
		fmt.Fprintf(&page, `<tr><td>%s<td><div class=bar><div style="width:%s"></div></div>%s<td>%d`,
			name, sum.Lines.Percent(), ratioColumns(sum.Lines), sum.Lines.Total-sum.Lines.Covered)
		if all.Branches.Total > 0 {
			page.WriteString(ratioColumns(sum.Branches))
		}
		if all.Functions.Total > 0 {
			page.WriteString(ratioColumns(sum.Functions))
		}
		page.WriteString("\n")
	}
	if len(suites) > 1 {
		heading("Suite")
	}
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		if name != result.TotalSuite {
			row(html.EscapeString(name), suites[name])
		}
	}
	heading("File")
	for _, source := range total.Paths() {
		dir, name := path.Split(source)
		link := html.EscapeString(url.PathEscape(pageName(source)))
		row(fmt.Sprintf(`<a href="%s"><span class=dim>%s</span>%s</a>`, link, html.EscapeString(dir), html.EscapeString(name)), total[source].Summary())
	}
	return page.String() + "</table></main>"
}

func ratioColumns(ratio result.Ratio) string {
	return fmt.Sprintf("<td>%s<td class=dim>%d/%d", ratio.Percent(), ratio.Covered, ratio.Total)
}

func figures(sum result.Coverage) string {
	list := "<ul class=figures>"
	for i, ratio := range []result.Ratio{sum.Lines, sum.Branches, sum.Functions, sum.Patch} {
		if ratio.Total > 0 {
			noun := []string{"lines", "branches", "functions", "changed lines"}[i]
			list += fmt.Sprintf("<li><b>%s</b> %d of %d %s", ratio.Percent(), ratio.Covered, ratio.Total, noun)
		}
	}
	return list + "</ul>"
}

func sourcePage(id, name string, source text, file *lcov.File, changed []int) string {
	branches := map[int]result.Ratio{}
	for branch, count := range file.Branches {
		ratio := branches[branch.Line]
		ratio.Count(count > 0)
		branches[branch.Line] = ratio
	}
	var page strings.Builder
	fmt.Fprintf(&page, "<header><p><a href=index.html>← %s</a></p><h1>%s</h1>%s%s</header>\n",
		html.EscapeString(id), html.EscapeString(name), figures(file.Summary()), missedLinks(file))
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
