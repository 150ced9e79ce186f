// Package remote finds drift in repositories on GitHub, through its API and
// without cloning. What it downloads is compiled and compared, and never run.
package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/runner/stamp"
)

// GitHub allows 100 requests at once, and each repository makes up to downloadsAtOnce.
const (
	repositoriesAtOnce = 16
	downloadsAtOnce    = 4
)

// Scanner looks at the default branches of repositories.
type Scanner struct {
	Client   *github.Client
	Renderer *Renderer
	Diffs    bool
	Progress io.Writer

	blobs      blobCache
	actionsApp struct {
		sync.Mutex
		id int64
	}
}

func isName(text string) bool {
	ok, _ := regexp.MatchString(`^[\w.-]*[\w-][\w.-]*$`, text)
	return ok
}

// Repository scans OWNER/NAME.
func (s *Scanner) Repository(ctx context.Context, fullName string) (drift.Report, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	if !isName(owner) || !isName(name) {
		return drift.Report{}, fmt.Errorf("%q is no name: give --repo OWNER/NAME, or --org NAME", fullName)
	}
	found, _, err := s.Client.Repositories.Get(ctx, owner, name)
	if err != nil {
		return drift.Report{}, fmt.Errorf("cannot read %s: %s", fullName, githubapi.Explain(err))
	}
	repo := &repository{Scanner: s, owner: owner, name: name, branch: found.GetDefaultBranch()}
	if repo.scan(ctx); !repo.usesSpecc && repo.Unchecked == nil {
		fmt.Fprintf(s.Progress, "%s has no specs\n", fullName)
	}
	return repo.Report, nil
}

// Organisation scans every repository that is not archived.
func (s *Scanner) Organisation(ctx context.Context, org string) (drift.Report, error) {
	if !isName(org) {
		return drift.Report{}, fmt.Errorf("%q is not the name of an organisation", org)
	}
	listed, err := githubapi.Pages(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
		// In any other order a new repository would shift the pages.
		return s.Client.Repositories.ListByOrg(ctx, org, &github.RepositoryListByOrgOptions{Sort: "created", Direction: "asc", ListOptions: page})
	})
	if err != nil {
		return drift.Report{}, fmt.Errorf("cannot list the repositories of %s: %s", org, githubapi.Explain(err))
	}
	var repos []*repository
	for _, found := range listed {
		if !found.GetArchived() {
			repos = append(repos, &repository{Scanner: s, owner: org, name: found.GetName(), branch: found.GetDefaultBranch()})
		}
	}
	slices.SortFunc(repos, func(a, b *repository) int { return cmp.Compare(a.name, b.name) })
	fmt.Fprintf(s.Progress, "scanning the repositories of %s\n", org)
	s.scanAll(ctx, repos)

	var report drift.Report
	users := 0
	for _, repo := range repos {
		report.Drift = append(report.Drift, repo.Drift...)
		report.Unchecked = append(report.Unchecked, repo.Unchecked...)
		if repo.usesSpecc {
			users++
		}
	}
	fmt.Fprintf(s.Progress, "%d repositories: %d with specs, %d archived and passed over\n", len(listed), users, len(listed)-len(repos))
	return report, ctx.Err()
}

func (s *Scanner) scanAll(ctx context.Context, repos []*repository) {
	done := make(chan struct{})
	go func() {
		var scans errgroup.Group
		scans.SetLimit(repositoriesAtOnce)
		for _, repo := range repos {
			scans.Go(func() error {
				repo.scan(ctx)
				done <- struct{}{}
				return nil
			})
		}
	}()
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for count, shown := 0, 0; count < len(repos); {
		select {
		case <-done:
			count++
		case <-tick.C:
			if count > shown {
				fmt.Fprintf(s.Progress, "scanned %d of %d repositories\n", count, len(repos))
				shown = count
			}
		}
	}
}

// A repository is the scan of one.
type repository struct {
	*Scanner
	drift.Report
	owner, name, branch string
	usesSpecc           bool
}

func (r *repository) fullName() string { return r.owner + "/" + r.name }

func (r *repository) add(list ...drift.Drift) {
	for _, d := range list {
		d.Repo = r.fullName()
		r.Drift = append(r.Drift, d)
	}
}

// cannot records what was not checked, and reports whether there was an error.
func (r *repository) cannot(what string, err error) bool {
	if err != nil {
		r.Unchecked = append(r.Unchecked, drift.Unchecked{Repo: r.fullName(), Reason: what + ": " + githubapi.Explain(err)})
	}
	return err != nil
}

func (r *repository) scan(ctx context.Context) {
	entries, err := r.list(ctx)
	if r.cannot("its files", err) || entries == nil {
		return
	}
	r.usesSpecc = true
	inputs, err := r.download(ctx, entries, stamp.IsInput, nil)
	if r.cannot("its specs", err) {
		return
	}
	want, err := r.Renderer.render(ctx, inputs)
	compiled := !r.cannot("its generated files", err) && want.Faults == nil
	compared := func(file string) bool { return stamp.IsOutput(file) && !untracked.Is(file) }
	if !compiled {
		compared = stamp.IsWorkflow // which still show the release that wrote them, and report checks
	}
	have, err := r.download(ctx, entries, compared, want.Files)
	if r.cannot("its generated files", err) {
		return
	}
	r.add(drift.Invalid(want.Faults, have)...)
	if compiled {
		r.add(drift.List(drift.Compare(have, want.Files), r.Diffs)...)
	}
	r.checkSettings(ctx, have)
}
