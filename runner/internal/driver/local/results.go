package local

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/cell"
	"example.com/specc/runner/internal/result"
)

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (r Request) printResults(tasks []*task) error {
	cells, counts := make([]result.Cell, len(tasks)), map[result.Status]int{}
	style := result.Style{Color: isTerminal(r.Stdout, r.Env) && r.Env["NO_COLOR"] == ""}
	for i, t := range tasks {
		cells[i] = t.outcome.Result
		counts[t.status()]++
		style.IDWidth = max(style.IDWidth, len(t.cell.ID))
	}
	unseen := r.unseen(tasks)
	if r.JSON {
		all := map[string]any{"cells": cells}
		if unseen != nil {
			all["unseen"] = unseen
		}
		return printJSON(r.Stdout, all)
	}

	r.printExcerpts(tasks)
	for i, t := range tasks {
		if i > 0 && len(cells[i-1].Tallies()) > 0 {
			fmt.Fprintln(r.Stdout)
		}
		if !r.Trial { // its files are about to be removed
			style.Log = r.relative(t.log)
		}
		t.outcome.Result.Print(r.Stdout, style)
		if cells[i].Coverage[result.TotalSuite].Lines.Total > 0 {
			fmt.Fprintf(r.Stdout, "      coverage: %s\n", filepath.Join(filepath.Dir(style.Log), "coverage", "html", "index.html"))
		}
		for _, kind := range cell.Kinds() {
			if text := kind.Terminal(&cells[i], filepath.Dir(style.Log)); text != "" {
				fmt.Fprint(r.Stdout, "\n", text)
			}
		}
	}
	printUnseen(r.Stdout, unseen)
	var totals []string
	for _, status := range []result.Status{result.Passed, result.Failed, result.Skipped} {
		if counts[status] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	_, err := fmt.Fprintf(r.Stdout, "\n%s: %s\n", result.Count(len(tasks), "cell"), strings.Join(totals, ", "))
	return err
}

// printExcerpts shows why cells failed: each finding's report once, and
// otherwise the end of the log. Many cells mostly fail alike, so a few suffice.
func (r Request) printExcerpts(tasks []*task) {
	const most = 3
	shown := map[string]bool{}
	for _, t := range tasks {
		if t.status() != result.Failed || t.outcome.Lacking || r.Verbose || len(shown) == most {
			continue
		}
		key, excerpt := t.outcome.Result.Reason.String(), logEnd(t.log, t.afterFailure)
		if findings := t.outcome.Result.Findings; len(findings) > 0 && findings[0].Report != "" {
			key, excerpt = findings[0].Kind+findings[0].Place(), findings[0].Report
		}
		if !shown[key] && excerpt != "" {
			shown[key] = true
			fmt.Fprintf(r.Stderr, "\n%s%s\n", stepHeading, t.cell.ID)
			for line := range strings.Lines(strings.ReplaceAll(excerpt, r.Root+string(filepath.Separator), "")) {
				fmt.Fprintln(r.Stderr, result.Printable(strings.TrimRight(line, "\r\n")))
			}
		}
	}
	fmt.Fprintln(r.Stderr)
}

// logEnd is the end of the last step, leaving out a part that follows the one that failed.
func logEnd(path string, leftOut span) string {
	const mostBytes, mostLines = 8 << 10, 40
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var text string
	for _, part := range []span{{0, leftOut.from}, {leftOut.to, size(file)}} {
		from := max(part.from, part.to-mostBytes)
		end, _ := io.ReadAll(io.NewSectionReader(file, from, part.to-from))
		text += string(end)
	}
	if last := strings.LastIndex("\n"+text, "\n"+stepHeading); last >= 0 {
		_, text, _ = strings.Cut(text[last:], "\n")
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}

func (r Request) relative(path string) string {
	return strings.TrimPrefix(path, r.Root+string(filepath.Separator))
}
