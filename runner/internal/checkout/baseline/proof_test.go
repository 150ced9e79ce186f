package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// Each turn is a script. $SHARED is on PATH, and so is the head's made/. The sides differ in tool.sh alone.
func TestWhoseCodeASideRuns(t *testing.T) {
	t.Parallel()
	const (
		library = `echo 'int f(void){return 0;}' | cc -xc -shared - -o $SHARED/libdep.so;`
		program = `echo 'int f(void); int main(void){return f();}' | cc -xc - -L$SHARED -Wl,-rpath,$SHARED -ldep -o $BUILD/main`
		install = "install tool.sh $SHARED/tool"
	)
	type turns = map[Author]string
	for name, c := range map[string]struct {
		turns     turns
		run, want string
	}{
		"a dependency that both install":       {turns{HeadBuild: library + program, BaseBuild: library + program}, "$BUILD/main", "^fine"},
		"a script that needed no new install":  {turns{HeadBuild: "install same.sh $SHARED/same"}, "same", "^fine"},
		"an installed program that is not run": {turns{HeadBuild: install, BaseBuild: install}, "# as tool does\nsh tool.sh --bin tool", "^fine"},
		"a tool in the checkout":               {turns{Unrepeated: "install -D /bin/sh made/loader", HeadBuild: "cp /bin/true $BUILD", BaseBuild: "cp /bin/false $BUILD/true"}, "loader -c : $BUILD/true", "^fine"},
		"a random input":                       {turns{HeadBuild: "echo $$ >$SHARED/in", BasePrepare: "echo $$ >$SHARED/in"}, "sh tool.sh $SHARED/in", "doubt: .*only input"},
		"a prepared copy of the code":          {turns{HeadBuild: "cp tool.sh $SHARED/in", BasePrepare: "cp tool.sh $SHARED/in"}, "sh $SHARED/in", "has overwritten"},
		"a program made once, with own input":  {turns{Unrepeated: install}, "tool input", "belongs to the code under test"},
		"an interpreter made once":             {turns{Unrepeated: "install /bin/true $SHARED/same"}, "same input", "^doubt"},
		"a link that both install":             {turns{HeadBuild: "ln -s $PWD/tool.sh $SHARED", BaseBuild: "ln -fs $PWD/tool.sh $SHARED"}, "sh $SHARED/tool.sh", "a link or a script"},
		"a program of another name, made once": {turns{Unrepeated: "echo 'int main(void){}' >main.c; cc -g main.c -o $SHARED/p", BaseBuild: "touch main.c"}, "p input", "belongs to the code under test"},
		"a module that both install":           {turns{HeadBuild: "cp tool.sh $SHARED/m.py", BaseBuild: "cp tool.sh $SHARED/m.py"}, "PYTHONPATH=$SHARED true", "has overwritten"},
		"a program from before the job":        {turns{Nobody: "install -D tool.sh made/tool"}, "tool", "belongs to the code under test"},
		"a release that the machine has":       {turns{HeadBuild: "cp /bin/true $BUILD/cat", BaseBuild: "cp /bin/true $BUILD/cat"}, "cat input", "doubt: .*/cat, which the baseline did not make"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := func(tool string) map[string]string {
				return map[string]string{"tool.sh": tool, "same.sh": ": same", "input": "1"}
			}
			head, base, shared := worktest.New(t, plan.Cell{}, files(": new")), worktest.New(t, plan.Cell{}, files(": old")), t.TempDir()
			path := strings.Join([]string{shared, head.Root + "/made", os.Getenv("PATH")}, ":")
			worktest.Setenv(&head, "PATH", path, "SHARED", shared, "BUILD", head.Build.Path())
			worktest.Setenv(&base, "PATH", path, "SHARED", shared, "BUILD", base.Build.Path())
			p := NewProof(head, nil)
			p.Base = base.Paths
			for _, author := range []Author{Nobody, Unrepeated, HeadBuild} {
				p.Begin(author)
				sh(t, head, c.turns[author])
			}
			require.NoError(t, p.Remember(t.Context(), Named(c.run, head.Root, head.Env.Copy())))
			for _, author := range []Author{BaseBuild, BasePrepare} {
				p.Begin(author)
				sh(t, base, c.turns[author])
			}
			for author, side := range map[Author]workspace.Workspace{HeadRun: head, BaseRun: base} {
				run, trace := side.Command("sh", "-c", c.run), t.TempDir()
				run.Env = Traced(run.Env, trace)
				p.Begin(author)
				require.NoError(t, run.Run(t.Context()))
				p.Use(author, append(Named(c.run, side.Root, side.Env.Copy()), Loaded(trace, run)...), false)
			}
			doubt, err := p.Check()
			got := "fine"
			if err != nil {
				got = "error: " + err.Error()
			} else if !doubt.IsZero() {
				got = "doubt: " + doubt.String()
			}
			assert.Regexp(t, c.want, got)
		})
	}
}

func TestAPackagedFileIsNotTheProjects(t *testing.T) {
	t.Parallel()
	shell, err := filepath.EvalSymlinks("/bin/sh")
	require.NoError(t, err)
	p := NewProof(worktest.New(t, plan.Cell{}, nil), []Turn{{time.Now(), Unrepeated}})
	assert.True(t, p.isPackaged(shell))
	p.turns[0].From = time.Time{}
	assert.False(t, p.isPackaged(shell), "a job that installs there gives its files a new date")
}
