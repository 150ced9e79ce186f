package history

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
)

// server is a folder that stands for GitHub, with one empty repository.
type server struct {
	env  proc.Env
	repo git.Repository
}

func newServer(t testing.TB) server {
	top := t.TempDir()
	env := proc.Environ(os.Environ()).With("GITHUB_SERVER_URL", "file://"+top, "GITHUB_REPOSITORY", "o/r", "GITHUB_TOKEN", "", "GIT_CONFIG_GLOBAL", os.DevNull)
	_, err := git.Repository{Dir: top, Env: env}.Run(t.Context(), "init", "--bare", "o/r")
	require.NoError(t, err)
	return server{env, git.Repository{Dir: filepath.Join(top, "o/r"), Env: env}}
}

func (s server) add(t testing.TB, files map[string][]byte) error {
	remote, err := Open(t.Context(), s.env)
	if err != nil {
		return err
	}
	defer func() { assert.NoError(t, remote.Close()) }()
	remote.pause = 10 * time.Millisecond
	return remote.Add(t.Context(), "abc", files)
}

func record(t testing.TB, run Run) map[string][]byte {
	data, err := run.Encode()
	assert.NoError(t, err)
	return map[string][]byte{RunFile: data}
}

func push(n int) Run { return Run{Commit: fmt.Sprint("c", n), Spec: "ci", ID: int64(n)} }

func commits(runs []Run) (names []string) {
	for _, run := range runs {
		names = append(names, run.Commit)
	}
	return names
}

func TestRunsThatEndAtOnceAreAllKept(t *testing.T) {
	s := newServer(t)
	var jobs sync.WaitGroup
	for _, n := range []int{3, 1, 4, 2, 5} {
		jobs.Go(func() { assert.NoError(t, s.add(t, record(t, push(n)))) })
	}
	jobs.Wait()
	require.NoError(t, s.add(t, record(t, push(2))), "only the history's job is run again")
	runs, damaged, err := Read(t.Context(), s.repo, Ref)
	require.NoError(t, err)
	assert.Empty(t, damaged)
	assert.Equal(t, []string{"c1", "c2", "c3", "c4", "c5"}, commits(runs))
}

func TestPushesAreInTheBranchsOrder(t *testing.T) {
	// Each run is its base and its commit, in the order of their numbers.
	for numbered, want := range map[string]string{
		"ab cd bc de":    "ab bc cd de",
		"ab bc cd ab":    "ab ab bc cd",
		"ab bc cb bd":    "ab bc cb bd",
		"ab bc ca ad":    "ab bc ca ad",
		"ab de cd":       "ab cd de",
		"de ab bc cd aa": "aa ab bc cd de",
	} {
		var runs []Run
		for n, push := range strings.Fields(numbered) {
			runs = slices.Insert(runs, 0, Run{Before: push[:1], Commit: push[1:], ID: int64(n)})
		}
		var got []string
		for _, run := range inOrder(runs) {
			got = append(got, run.Before+run.Commit)
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestARefThatIsNoCommitIsNamed(t *testing.T) {
	s := newServer(t)
	_, err := s.repo.Run(t.Context(), "update-ref", Ref, s.repo.Ask(t.Context(), "hash-object", "-w", "HEAD"))
	require.NoError(t, err)
	assert.ErrorContains(t, s.add(t, record(t, push(1))), "is no commit")
}

func TestARefusedPushGivesTheServersReason(t *testing.T) {
	s := newServer(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.repo.Dir, "hooks/pre-receive"), []byte("#!/bin/sh\necho no writes today >&2; exit 1\n"), 0o755))
	assert.ErrorContains(t, s.add(t, record(t, push(1))), "no writes today")
}

func TestADamagedRecordIsNamedAndPassedOver(t *testing.T) {
	s := newServer(t)
	for _, files := range []map[string][]byte{
		record(t, push(1)),
		{RunFile: []byte(`{"version": 1, "commit": "c`)},
		{"other": nil},
		{RunFile: []byte(`{"version": 2, "commit": 7}`)},
		{RunFile: []byte(`{"version": 1, "commit": "c", "spec": "ci", "cells": [{"bench": [{"name": "b", "pairs": "gA=="}]}]}`)},
		{RunFile: nil},
		{RunFile: make([]byte, LargestRecord+1)},
		{RunFile: []byte(`{"cells": [{}` + strings.Repeat(",{}", 200_000) + "]}")},
		record(t, push(2)),
	} {
		require.NoError(t, s.add(t, files))
	}
	runs, damaged, err := Read(t.Context(), s.repo, Ref)
	require.NoError(t, err)
	assert.Equal(t, []string{"c1", "c2"}, commits(runs))
	require.Len(t, damaged, 7)
	for i, why := range []string{"unexpected end", "it has no run.json", "needs a newer specc", `the pairs of "b"`, "unexpected end", "20 MB", "200,000"} {
		assert.ErrorContains(t, damaged[i].Why, why)
		assert.Equal(t, s.repo.Ask(t.Context(), "rev-parse", fmt.Sprint(Ref, "~", 7-i)), damaged[i].Record)
	}
	assert.Contains(t, Describe(slices.Repeat(damaged, 3))[10], "11 more")
}

func TestAJobReadsTheNewestRecordsWithItsToken(t *testing.T) {
	s := newServer(t)
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + strings.TrimSuffix(s.repo.Dir, "/o/r"), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=job"}}
	private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, token, _ := r.BasicAuth(); user != "x-access-token" || token != "sesame" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer private.Close()
	s.env = s.env.With("GITHUB_SERVER_URL", private.URL, "no_proxy", "127.0.0.1")
	require.Error(t, s.add(t, record(t, push(1))))

	s.env = s.env.With("GITHUB_TOKEN", "sesame")
	remote, err := Open(t.Context(), s.env)
	require.NoError(t, err)
	defer remote.Close()
	runs, _, err := remote.Recent(t.Context(), 2)
	require.NoError(t, err)
	assert.Empty(t, runs)
	for n := range 3 {
		files := record(t, push(n))
		files[fmt.Sprint("more/file ", n)] = []byte("text\n")
		require.NoError(t, s.add(t, files))
	}
	runs, _, err = remote.Recent(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, []string{"c1", "c2"}, commits(runs))
	for name, want := range map[string]string{"more/file 1": "text\n", "more/file 0": ""} {
		data, err := remote.File(t.Context(), runs[0], name)
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
	}
}

func TestARecordKeepsFiguresAndNoOutput(t *testing.T) {
	cell := result.New("ci/test", "specc run ci/test")
	cell.Notes, cell.Machine = []say.Text{say.Plain("output")}, "a machine"
	cell.Findings = []result.Finding{{Tool: "asan", Kind: "double-free", File: "a.c", Line: 3, Count: 1, Report: "output", Message: "output"}}
	cell.Tests = result.Tests{Failed: 1, Failures: []result.TestFailure{{Name: "parse", Message: "output", Report: "output"}}}
	cell.Bench = []result.Bench{
		{Name: "a", Median: 1234567, Change: new(0.0412345), Against: "before", Ratios: []float64{0.001, 1.04, 1000}},
		{Name: "b", Change: new(0.0), Against: "tagged", Tag: "v1"},
		{Name: "c", New: true},
	}
	data := record(t, Run{Commit: "c", Before: "before", Spec: "ci", Cells: []result.Cell{cell}})[RunFile]
	assert.NotContains(t, string(data), "output")
	run, err := Decode(data)
	require.NoError(t, err)
	got := run.Cells[0]
	assert.Equal(t, "a machine", got.Machine)
	assert.Equal(t, []result.Finding{{Tool: "asan", Kind: "double-free", File: "a.c", Line: 3, Count: 1}}, got.Findings)
	assert.Equal(t, []result.TestFailure{{Name: "parse"}}, got.Tests.Failures)
	assert.Equal(t, []float64{1234567, 0.0412}, []float64{got.Bench[0].Median, *got.Bench[0].Change})
	assert.InEpsilonSlice(t, cell.Bench[0].Ratios, got.Bench[0].Ratios, 1e-4)
	assert.Equal(t, []string{"before", "tagged", ""}, []string{got.Bench[0].Against, got.Bench[1].Against, got.Bench[2].Against})
}

func TestEveryFieldOfABenchmarkIsStored(t *testing.T) {
	var row, got result.Bench
	for field, value := range reflect.ValueOf(&row).Elem().Fields() {
		samples := []any{"text", 3, 1.5, new(2.5), true, [2]float64{1, 2}, []float64{1}, map[string]string{"size": "64"}}
		value.Set(reflect.ValueOf(samples[slices.IndexFunc(samples, func(sample any) bool { return reflect.TypeOf(sample) == field.Type })]))
	}
	require.NoError(t, Run{}.unpack(new(Run{}.pack(row)), &got))
	assert.Equal(t, row, got)
	assert.Error(t, Run{}.unpack(&storedBench{Figures: "NaN"}, &got))
}

func TestOnlyAPushToTheDefaultBranchIsKept(t *testing.T) {
	payload := filepath.Join(t.TempDir(), "event.json")
	require.NoError(t, os.WriteFile(payload, []byte(`{"before": "0000", "head_commit": {"message": "Mend it\n\nWhy."}, "repository": {"default_branch": "main"}}`), 0o644))
	env := proc.Env{"GITHUB_EVENT_PATH": payload, "GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/main", "GITHUB_SHA": "abc", "GITHUB_RUN_ID": "7"}
	run, ok := ThisPush(env)
	require.True(t, ok)
	assert.Equal(t, []any{"abc", "", "Mend it", int64(7)}, []any{run.Commit, run.Before, run.Subject, run.ID})
	for _, other := range [][]string{{"GITHUB_REF", "refs/heads/Main"}, {"GITHUB_REF", "refs/tags/main"}, {"GITHUB_EVENT_NAME", "pull_request_target"}} {
		_, ok := ThisPush(env.With(other...))
		assert.False(t, ok, other)
	}
}
