// Package pin decides how the lock and the specs change when actions are
// pinned, moved forward, or bumped by a bot. Package generate writes the result.
package pin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// Outcome is a change of pins that has not been written yet.
type Outcome struct {
	Edits stamp.Files // the new lock and specs
	// Adopted are the workflows whose bumps are in Edits, and which may now be overwritten.
	Adopted []string
	Changes []string // in words
	Faults  diag.List
}

// Resolve pins each action that has no pin, and drops the pins that nothing
// uses. With update it also moves the others forward.
func Resolve(ctx context.Context, client *github.Client, rendering *pipeline.Rendering, update bool) (*Outcome, error) {
	used := usedKeys(rendering)
	keys := slices.Sorted(maps.Keys(used))
	found, failures := make([]lock.Pin, len(keys)), make([]error, len(keys))
	var lookups errgroup.Group
	lookups.SetLimit(8)
	for i, key := range keys {
		lookups.Go(func() error {
			found[i], failures[i] = lookUp(ctx, client, key, rendering.Pins[key], update)
			return nil
		})
	}
	_ = lookups.Wait() // each failure has its own place

	outcome, pins := &Outcome{}, maps.Clone(rendering.Pins)
	maps.DeleteFunc(pins, func(key string, _ lock.Pin) bool { return used[key] == nil && !lock.Builtin(key) })
	for i, key := range keys {
		switch err := failures[i]; {
		case err == nil:
			pins[key] = found[i]
		case errors.Is(err, errNoRef):
			for _, at := range used[key] {
				outcome.Faults.Errorf(at, "unknown-ref", "GitHub has no tag or branch for %s", key).
					Hint = "check the spelling; for a private repository, set GITHUB_TOKEN to a token that can read it"
			}
		case lock.Builtin(key) && githubapi.Status(err) == http.StatusNotFound:
			outcome.Changes = append(outcome.Changes, fmt.Sprintf("kept %s: this host does not have it", key))
		default:
			return nil, fmt.Errorf("resolving %s: %s; no file was changed", key, githubapi.Explain(err))
		}
	}
	if err := outcome.pinPublished(ctx, client, rendering, pins, update); err != nil {
		return nil, err
	}
	outcome.setLock(rendering.Pins, pins)
	return outcome, nil
}

// usedKeys gives the places of the actions that a pin can hold, by key.
func usedKeys(rendering *pipeline.Rendering) map[string][]diag.Pos {
	used := map[string][]diag.Pos{}
	for _, workflow := range rendering.Workflows {
		for _, use := range workflow.Uses {
			key := lock.Key(use.Written.Text)
			if written, ok := stamp.ParseUse(use.Written.Text); lock.Builtin(key) || ok && !lock.IsCommit(strings.ToLower(written.Ref)) {
				used[key] = append(used[key], use.Written.Pos)
			}
		}
	}
	return used
}

func lookUp(ctx context.Context, client *github.Client, key string, current lock.Pin, update bool) (lock.Pin, error) {
	if current.Commit != "" && !update {
		return current, nil
	}
	_, ref, hasRef := strings.Cut(key, "@")
	if !hasRef {
		return repositoryOf(client, key).newest(ctx, current)
	}
	pin, err := repositoryOf(client, key).resolve(ctx, ref)
	if err == nil && pin.Commit == current.Commit {
		return current, nil // a bot may have given it a more exact tag
	}
	return pin, err
}

// setLock records the new lock, if it differs.
func (o *Outcome) setLock(before, after lock.Lock) {
	o.Changes = append(o.Changes, Describe(before, after)...)
	if o.Edits = (stamp.Files{}); !maps.Equal(before, after) {
		o.Edits[stamp.LockPath] = after.Marshal()
	}
}

// Describe words how a lock has changed.
func Describe(before, after lock.Lock) (changes []string) {
	describe := func(pin lock.Pin) string { return drift.DescribeRef(stamp.Use{Ref: pin.Commit, Comment: pin.Ref}) }
	for _, key := range slices.Sorted(maps.Keys(after)) {
		switch old, ok := before[key]; {
		case !ok && lock.IsPublished(key):
			changes = append(changes, fmt.Sprintf("pinned %s to %s", key, describe(after[key])))
		case !ok:
			changes = append(changes, fmt.Sprintf("pinned %s to %s", key, after[key].Commit))
		case old != after[key]:
			changes = append(changes, fmt.Sprintf("moved %s: %s → %s", key, describe(old), describe(after[key])))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		switch _, kept := after[key]; {
		case kept:
		case after[strings.TrimSuffix(key, lock.ToolMark)].Commit != "":
			changes = append(changes, fmt.Sprintf("dropped %s, since there is no tag %s; `specc publish --source` makes it", key, lock.ToolTag+version.Release))
		default:
			changes = append(changes, fmt.Sprintf("dropped %s, which nothing uses", key))
		}
	}
	return changes
}
