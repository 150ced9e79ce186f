// Package comment keeps one comment on a pull request for each workflow.
//
// A callable workflow has one for each workflow that calls it. When one run
// calls it several times, each call owns a section of that comment.
package comment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"example.com/specc/runner/internal/proc"
)

// The reasons for no comment that are nobody's fault.
var (
	ErrReadOnly   = errors.New("the token may not write comments: a fork's never may, and a callable workflow must be granted pull-requests: write")
	ErrSuperseded = errors.New("the pull request has a newer commit or run")
)

const (
	// author is who GITHUB_TOKEN acts as. No person can take the name.
	author = "github-actions[bot]"
	// settle is how long a call waits to see whether another overwrote it.
	settle     = 2 * time.Second
	mostWrites = 5
)

// Report is what a workflow has to say.
type Report struct {
	// File is the workflow's path.
	File string
	// Call tells the calls of a callable workflow apart, and is empty for any other.
	Call string
	// Quiet is for a report that is worth no new comment. It still replaces an old one.
	Quiet bool
	// Render gives the Markdown in at most limit bytes.
	Render func(limit int) string
}

// PullRequest is the pull request that a run is for.
type PullRequest struct {
	Number int
	Head   struct{ SHA string }
}

// ReadEvent returns the run's pull request, which has number 0 for other events.
func ReadEvent(env proc.Env) (PullRequest, error) {
	var event struct {
		PullRequest PullRequest `json:"pull_request"`
	}
	if !strings.HasPrefix(env["GITHUB_EVENT_NAME"], "pull_request") {
		return PullRequest{}, nil
	}
	data, err := os.ReadFile(env["GITHUB_EVENT_PATH"])
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	return event.PullRequest, err
}

// Keep writes the workflow's comment, or edits it in place.
func Keep(ctx context.Context, env proc.Env, pull PullRequest, report Report) error {
	return newKeeper(env, pull, report).keep(ctx)
}

type keeper struct {
	client
	pull   PullRequest
	report Report
	marker string
	run    int64
}

// posted is a comment as the API lists it.
type posted struct {
	ID   int64
	Body string
	User struct{ Login string }
}

func newKeeper(env proc.Env, pull PullRequest, report Report) *keeper {
	// In a called workflow these variables name the caller.
	caller, _, _ := strings.Cut(env["GITHUB_WORKFLOW_REF"], "@refs/")
	run, _ := strconv.ParseInt(env["GITHUB_RUN_ID"], 10, 64)
	return &keeper{
		client: newClient(env),
		pull:   pull, report: report, run: run,
		marker: marker(digest(report.File, cmp.Or(caller, env["GITHUB_WORKFLOW"]))),
	}
}

// keep reads, changes and writes. GitHub has no conditional write, so a call
// that shares the comment reads it again, until its section has stayed.
func (k *keeper) keep(ctx context.Context) error {
	for writes := 0; ; {
		comments, err := k.find(ctx)
		if err != nil || len(comments) == 0 && k.report.Quiet {
			return err
		}
		old := k.current(comments)
		if writes > 0 && len(comments) == 1 && k.sameRun(old) && old.has(digest(k.report.Call)) {
			return nil
		}
		if writes == mostWrites {
			return errors.New("other calls of the workflow kept overwriting it")
		}
		if k.superseded(ctx, old) {
			return ErrSuperseded
		}
		switch err := k.write(ctx, comments, k.revise(old)); {
		case refusedWith(err, http.StatusForbidden):
			return ErrReadOnly
		case err != nil && k.backOff(ctx, err):
			continue // a creation that seemed to fail may have worked, so look first
		case err != nil || k.report.Call == "":
			return err
		}
		writes++
		if err := k.sleep(ctx, settle); err != nil {
			return err
		}
	}
}

// find lists the workflow's comments, oldest first. There are several only
// when two jobs created one at the same moment.
func (k *keeper) find(ctx context.Context) (ours []posted, err error) {
	for page, more := 1, true; more; page++ {
		var comments []posted
		path := fmt.Sprintf("/issues/%d/comments?per_page=100&page=%d", k.pull.Number, page)
		if more, err = k.get(ctx, path, &comments); err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if comment.User.Login == author && strings.HasPrefix(comment.Body, k.marker) {
				ours = append(ours, comment)
			}
		}
	}
	return ours, nil
}

// current is what the comments say together: the latest run's sections.
func (k *keeper) current(comments []posted) (all body) {
	for i, comment := range comments {
		one := parse(k.marker, comment.Body)
		if i == 0 || one.Run > all.Run {
			all = one
			continue
		}
		for _, part := range one.Sections {
			if one.Run == all.Run && !all.has(part.Call) {
				all.Sections = append(all.Sections, part)
			}
		}
	}
	return all
}

func (k *keeper) sameRun(old body) bool { return old.Run == k.run && old.Commit == k.pull.Head.SHA }

// superseded asks the pull request for its head, since a force push can go back
// to an earlier commit. Failing that, and for one commit, run ids rise.
func (k *keeper) superseded(ctx context.Context, old body) bool {
	var now PullRequest
	// There is an answer without this call, so the retries are kept for the comment.
	_, err := k.send(ctx, http.MethodGet, fmt.Sprintf("/pulls/%d", k.pull.Number), nil, &now)
	switch own := k.pull.Head.SHA; {
	case err != nil || now.Head.SHA == "":
	case now.Head.SHA != own:
		return true
	case old.Commit != own:
		return false
	}
	return old.Run > k.run
}

func (k *keeper) revise(old body) string {
	if !k.sameRun(old) {
		old = body{Commit: k.pull.Head.SHA, Run: k.run}
	}
	longest := longestBody
	if k.report.Call != "" {
		longest = longestSharedSection
	}
	return old.with(k.marker, digest(k.report.Call), longest, k.report.Render).format(k.marker)
}

// write leaves exactly one comment.
func (k *keeper) write(ctx context.Context, comments []posted, text string) error {
	payload := map[string]string{"body": text}
	if len(comments) == 0 {
		_, err := k.send(ctx, http.MethodPost, fmt.Sprintf("/issues/%d/comments", k.pull.Number), payload, nil)
		return err
	}
	path := func(comment posted) string { return fmt.Sprintf("/issues/comments/%d", comment.ID) }
	if _, err := k.send(ctx, http.MethodPatch, path(comments[0]), payload, nil); err != nil {
		return err
	}
	for _, double := range comments[1:] {
		if _, err := k.send(ctx, http.MethodDelete, path(double), nil, nil); err != nil && !refusedWith(err, http.StatusNotFound) {
			return err
		}
	}
	return nil
}
