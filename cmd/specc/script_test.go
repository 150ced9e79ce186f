package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/specc/runner"
)

var update = flag.Bool("update", false, "rewrite the files that the scripts compare with")

func TestMain(m *testing.M) {
	runner.Intercept()
	testscript.Main(m, map[string]func(){"specc": main})
}

// TestScript plays each file of testdata/script in a folder of its own. Beside
// testscript's commands there are:
//
//	commit              commits everything, in a new repository if need be
//	exits N COMMAND...  runs a command that must end with status N
//	json FILE WANT      FILE (or stdout) must hold WANT, which is JSON or a file of it
//	clean               git must see no change
//	github DIGIT        starts a loopback GitHub; see serveGitHub
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Defer(func() { checkWorkflows(t, env.WorkDir) })
			return errors.Join(shareTools(env), offerStandIns(env))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"commit": commit, "exits": exits, "json": holdsJSON, "clean": clean, "github": serveGitHub(t),
		},
	})
}

// shareTools lets a script, whose home is elsewhere, use this machine's toolchains and their caches.
func shareTools(env *testscript.Env) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	for name, fallback := range map[string]string{
		"GOCACHE": filepath.Join(cache, "go-build"), "GOPATH": filepath.Join(home, "go"),
		"RUSTUP_HOME": filepath.Join(home, ".rustup"), "CARGO_HOME": filepath.Join(home, ".cargo"),
	} {
		if value := os.Getenv(name); value != "" {
			fallback = value
		}
		env.Setenv(name, fallback)
	}
	env.Setenv("GOTOOLCHAIN", "local")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+role+"_NAME", "test")
		env.Setenv("GIT_"+role+"_EMAIL", "test@example.invalid")
	}
	return nil
}

// offerStandIns keeps a script from starting a real container, and tells it where the other stand-ins are.
func offerStandIns(env *testscript.Env) error {
	testdata, err := filepath.Abs("testdata")
	env.Setenv("TESTDATA", testdata)
	env.Setenv("PATH", filepath.Join(testdata, "no-engine")+string(os.PathListSeparator)+env.Getenv("PATH"))
	return err
}

func commit(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
		// The script's own temporary folder is inside the repository.
		ts.Check(os.MkdirAll(ts.MkAbs(".git/info"), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(".git/info/exclude"), []byte("/.tmp/\n"), 0o644))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Change"))
}

func clean(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "status", "--porcelain"))
	if changes := ts.ReadFile("stdout"); changes != "" {
		ts.Fatalf("the work tree changed:\n%s", changes)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Check(err)
		}
		status = exit.ExitCode()
	}
	if fmt.Sprint(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func holdsJSON(ts *testscript.TestScript, negated bool, args []string) {
	wanted := args[1]
	if !strings.HasPrefix(wanted, "{") {
		wanted = ts.ReadFile(wanted)
	}
	var got, want any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &got))
	ts.Check(json.Unmarshal([]byte(wanted), &want))
	if holds(got, want) == negated {
		ts.Fatalf("%s holds %s: %t", args[0], wanted, negated)
	}
}

// holds takes an object or a list as a subset, "~x" as a pattern, and an empty list as itself.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && holds(fields[key], value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		for _, wanted := range want {
			ok = ok && slices.ContainsFunc(items, func(item any) bool { return holds(item, wanted) })
		}
		return ok && (len(want) > 0 || len(items) == 0)
	case string:
		if pattern, ok := strings.CutPrefix(want, "~"); ok {
			return got != nil && regexp.MustCompile(pattern).MatchString(fmt.Sprint(got))
		}
	}
	return reflect.DeepEqual(got, want)
}
