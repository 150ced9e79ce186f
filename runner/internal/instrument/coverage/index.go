package coverage

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
)

// index is the page of all suites, folders and files.
type index struct {
	strings.Builder
	all   result.Coverage
	total lcov.Profile
	// base is nil unless the cell was compared with one.
	base *base
}

func indexTables(suites map[string]result.Coverage, total lcov.Profile, compared *base) string {
	page := &index{all: suites[result.TotalSuite], total: total, base: compared}
	if len(suites) > 1 {
		page.heading("Suite")
		for _, name := range slices.Sorted(maps.Keys(suites)) {
			if name != result.TotalSuite {
				page.row(0, name, html.EscapeString(name), suites[name])
			}
		}
	}
	page.heading("File")
	page.folder(0, "", total.Paths())
	return "<main><table class=index>" + page.String() + "</table></main><script src=view.js></script>"
}

func (p *index) heading(title string) {
	p.WriteString("<tbody><tr>")
	column := func(name string, span int, shown bool) {
		if shown {
			fmt.Fprintf(p, "<th colspan=%d><button>%s</button>", span, name)
		}
	}
	column(title, 1, true)
	column("Lines", 3, true)
	column("Missed", 1, true)
	column("Change", 1, p.base != nil)
	column("Branches", 2, p.all.Branches.Total > 0)
	column("Functions", 2, p.all.Functions.Total > 0)
}

// folder writes the rows of the sorted paths that lie in dir: its folders, each with all below it, and then its files.
func (p *index) folder(depth int, dir string, paths []string) {
	var files []string
	for _, group := range result.GroupBy(paths, func(path string) string { return strings.SplitAfter(path[len(dir):], "/")[0] }) {
		below := sharedFolder(group[0], group[len(group)-1])
		if below == dir {
			files = append(files, group[0])
			continue
		}
		name := below[len(dir):]
		p.row(depth, name, "<button aria-expanded=true>"+html.EscapeString(name)+"</button>", p.sum(below, group))
		p.folder(depth+1, below, group)
	}
	for _, file := range files {
		link := fmt.Sprintf(`<a href="%s">%s</a>`, html.EscapeString(url.PathEscape(pageName(file))), html.EscapeString(file[len(dir):]))
		sum := p.total[file].Summary()
		if p.base != nil {
			sum.Base.Lines = p.base.Suites[result.TotalSuite][p.base.editOf(file).From].lines()
		}
		p.row(depth, file[len(dir):], link, sum)
	}
}

// sharedFolder ends with a slash, unless it is empty.
func sharedFolder(first, last string) string {
	dir := first[:strings.LastIndex(first, "/")+1]
	for !strings.HasPrefix(last, dir) {
		dir = dir[:strings.LastIndex(dir[:len(dir)-1], "/")+1]
	}
	return dir
}

// sum adds up a folder's files, and those that the base had there.
func (p *index) sum(dir string, paths []string) result.Coverage {
	files := lcov.Profile{}
	for _, path := range paths {
		files[path] = p.total[path]
	}
	sum := files.Summary()
	if p.base != nil {
		sum.Base.Lines = p.base.Suites.lines(result.TotalSuite, dir)
	}
	return sum
}

// row gives each column a key to be sorted by, unless it has no figure.
func (p *index) row(depth int, name, label string, sum result.Coverage) {
	ratio := func(r result.Ratio) {
		key := ""
		if r.Total > 0 {
			key = fmt.Sprintf("%.6f", float64(r.Covered)/float64(r.Total))
		}
		fmt.Fprintf(p, `<td data-key="%s">%s<td class=dim>%d/%d`, key, r.Percent(), r.Covered, r.Total)
	}
	fmt.Fprintf(p, `<tr data-depth=%d style="--depth:%[1]d"><td data-key="%s">%s<td><div class=bar><div style="width:%s"></div></div>`,
		depth, html.EscapeString(name), label, sum.Lines.Percent())
	ratio(sum.Lines)
	fmt.Fprintf(p, "<td data-key=%d>%[1]d", sum.Lines.Missed())
	if change := sum.Lines.Change(sum.Base.Lines); change == "" && p.base != nil {
		p.WriteString(`<td data-key="" class=dim>new`)
	} else if p.base != nil {
		class := map[byte]string{'-': "fell", '+': "rose"}[change[0]]
		fmt.Fprintf(p, "<td data-key=%.6f class=%s>%s", sum.Lines.Since(sum.Base.Lines), cmp.Or(class, "dim"), change)
	}
	if p.all.Branches.Total > 0 {
		ratio(sum.Branches)
	}
	if p.all.Functions.Total > 0 {
		ratio(sum.Functions)
	}
	p.WriteString("\n")
}
