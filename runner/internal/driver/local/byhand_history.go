package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/history/view"
)

// fetchedRef has another name than the history, so that a mirroring push cannot set that one back.
const fetchedRef = "refs/specc/fetched"

// History shows the last pushes that origin's history has, or all if last is 0. page names an HTML file to write, or is empty.
func History(ctx context.Context, r Request, page string, last int) error {
	repo := git.Repository{Dir: r.Root, Env: r.Env}
	ref, err := r.fetchHistory(ctx, repo)
	if err != nil {
		return err
	}
	var runs []history.Run
	var damaged []history.Damage
	if ref != "" {
		if runs, damaged, err = history.Read(ctx, repo, ref); err != nil {
			return fmt.Errorf("reading the history: %w", err)
		}
	}
	for _, line := range history.Describe(damaged) {
		fmt.Fprintln(r.Stderr, "specc:", line)
	}
	shown := view.New(runs, damaged, last)
	if len(runs)+len(damaged) == 0 {
		fmt.Fprintln(r.Stderr, "There is no history yet. With `report: {history: true}` in a spec, each push to the default branch adds to it.")
	} else if len(runs) > 0 && page != "" {
		folder, name := owned.Beside(page)
		if err := folder.WriteFile(name, shown.HTML()); err != nil {
			return err
		}
		fmt.Fprintln(r.Stderr, "wrote", page)
	}
	switch {
	case r.JSON:
		return json.NewEncoder(r.Stdout).Encode(shown)
	case len(runs) > 0 && page == "":
		_, err = io.WriteString(r.Stdout, shown.Text())
	}
	return err
}

// fetchHistory gives the local ref to read, or "" if there is no history.
func (r Request) fetchHistory(ctx context.Context, repo git.Repository) (string, error) {
	has := func(ref string) bool { return repo.Ask(ctx, "rev-parse", "--verify", ref+"^{commit}") != "" }
	if _, err := repo.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		return "", fmt.Errorf("the history is kept in git: %w", err)
	}
	if repo.Ask(ctx, "remote", "get-url", "origin") == "" {
		if has(history.Ref) {
			return history.Ref, nil
		}
		return "", errors.New("the history is fetched from the remote named origin, and this repository has none")
	}
	repo.Interactive = true
	switch tip, err := history.Fetch(ctx, repo, "origin", fetchedRef); {
	case err != nil && has(fetchedRef):
		fmt.Fprintf(r.Stderr, "specc: this is the history as it was last fetched: %v\n", err)
	case err != nil:
		return "", fmt.Errorf("fetching the history from origin: %w", err)
	case tip == "":
		return "", nil
	}
	return fetchedRef, nil
}
