package history

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
)

// Ref is where a repository keeps its history. No clone fetches it.
const Ref = "refs/specc/history"

const committer = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"

// Remote is the history on GitHub, as a job reaches it: through an empty repository of its own.
type Remote struct {
	url     string
	scratch owned.Folder
	repo    git.Repository
	// pause is about how long to wait before another push.
	pause time.Duration
}

// Open needs the variables of a job. Without GITHUB_TOKEN, only a public history can be read.
func Open(ctx context.Context, env proc.Env) (*Remote, error) {
	scratch, err := owned.Temporary("specc-history-")
	if err != nil {
		return nil, err
	}
	server := env["GITHUB_SERVER_URL"]
	env = env.With("GIT_TERMINAL_PROMPT", "0")
	if token := env["GITHUB_TOKEN"]; token != "" {
		// In variables, the token is in no file and on no command line.
		n, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
		header := "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
		env = env.With("GIT_CONFIG_COUNT", strconv.Itoa(n+1),
			"GIT_CONFIG_KEY_"+strconv.Itoa(n), "http."+server+"/.extraheader", "GIT_CONFIG_VALUE_"+strconv.Itoa(n), header)
	}
	r := &Remote{url: server + "/" + env["GITHUB_REPOSITORY"], scratch: scratch, repo: git.Repository{Dir: scratch.Path(), Env: env}, pause: time.Second}
	if _, err := r.repo.Run(ctx, "init", "--quiet", "--template="); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close removes what was fetched.
func (r *Remote) Close() error { return r.scratch.Discard() }

// Fetch copies a remote's history to a local ref, and gives its newest commit, or "" if there is no history.
func Fetch(ctx context.Context, repo git.Repository, remote, ref string, options ...string) (tip string, err error) {
	repo.Env = repo.Env.With("LC_ALL", "C")
	// With its filter, a partial clone would ask for each record in a fetch of its own.
	args := slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--no-filter"}, options, []string{"--", remote, "+" + Ref + ":" + ref})
	if _, err = repo.Run(ctx, args...); err == nil {
		if tip = repo.Ask(ctx, "rev-parse", "--verify", ref+"^{commit}"); tip == "" {
			return "", errors.New(Ref + " is no commit. To start again, run `git push origin :" + Ref + "`")
		}
		return tip, nil
	} else if strings.Contains(err.Error(), "couldn't find remote ref") {
		return "", nil
	}
	return "", err
}

// Recent gives the runs of the newest records, oldest first.
func (r *Remote) Recent(ctx context.Context, records int) ([]Run, []Damage, error) {
	tip, err := Fetch(ctx, r.repo, r.url, Ref, "--depth="+strconv.Itoa(records))
	if tip == "" {
		return nil, nil, err
	}
	return Read(ctx, r.repo, Ref)
}

// File reads one that was added with a run from Recent. It is nil if there is none.
func (r *Remote) File(ctx context.Context, run Run, name string) (data []byte, err error) {
	err = eachFile(ctx, r.repo, []string{run.record}, name, func(_ int, found file) { data = found.data })
	return data, err
}

// Add appends a record, whose files include RunFile. The push is never forced: when
// another run's comes first, the record is put on top of that one and pushed again.
func (r *Remote) Add(ctx context.Context, commit string, files map[string][]byte) (err error) {
	const mostRefusals, mostRaces = 3, 100
	// A job that ran into its own timeout would fail the run.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	tip, refusals := "", 0
	for try := range mostRaces {
		newest, failure := Fetch(ctx, r.repo, r.url, Ref, "--depth=1")
		if failure != nil || try > 0 && newest == tip {
			if refusals++; refusals == mostRefusals {
				return cmp.Or(failure, err)
			}
		}
		if failure == nil {
			tip = newest
			if err = r.push(ctx, tip, "Results of "+commit, files); err == nil {
				return nil
			}
		}
		if err := wait.For(ctx, r.pause/2+rand.N(r.pause)); err != nil {
			return err
		}
	}
	return err
}

func (r *Remote) push(ctx context.Context, parent, message string, files map[string][]byte) error {
	const next = "refs/specc/next"
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\ncommitter %s %d +0000\ndata %d\n%s\n", next, committer, time.Now().Unix(), len(message), message)
	if parent != "" {
		fmt.Fprintf(&script, "from %s\ndeleteall\n", parent)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&script, "M 100644 inline %q\ndata %d\n%s\n", name, len(files[name]), files[name])
	}
	if err := r.repo.Filter(ctx, &script, io.Discard, "fast-import", "--quiet", "--force"); err != nil {
		return err
	}
	if _, err := r.repo.Run(ctx, "push", "--quiet", "--no-verify", "--", r.url, next+":"+Ref); err != nil {
		return fmt.Errorf("%w\nThe job needs `contents: write`. The caller of a callable workflow must grant it", err)
	}
	return nil
}
