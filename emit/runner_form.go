package emit

import (
	"path"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

func settingsOf(config *tree.Node) typed.Config { return typed.Reader{}.Config(typed.Of(config)) }

// A runnerForm is how the runner reaches a workflow. The zero one is `packed`.
type runnerForm struct {
	unpacked bool   // `source`
	path     string // a folder with specc's own source
	from     string // a repository with the binaries
}

func runnerFormOf(config *tree.Node) runnerForm {
	written := settingsOf(config).Runner
	form := runnerForm{unpacked: written.Form.Literal == "source", from: written.From.Literal}
	if written.Path.Given() {
		form.path = path.Clean(written.Path.Literal)
	}
	return form
}

func (f runnerForm) isBuilt() bool { return f.from == "" }

// module is the folder in which the runner's programs are built, as a step's key and as a word of the shell.
func (f runnerForm) module() (key, word string) {
	switch {
	case f.unpacked:
		return stamp.RunnerDir, stamp.RunnerDir
	case f.path != "":
		folder := path.Join(f.path, "runner")
		return folder, argv.Quote("./" + folder)
	}
	return "${{ runner.temp }}/specc-source", `"$RUNNER_TEMP/specc-source"`
}

// checkout fetches the given folders, and the runner's source where that is built.
func (f runnerForm) checkout(name string, folders ...string) *tree.Node {
	switch {
	case f.path == ".":
		folders = append(folders, "runner", "internal/base")
	case f.path != "":
		folders = append(folders, f.path)
	}
	list := folders[0]
	for _, folder := range folders[1:] {
		list += "\n" + folder
	}
	return mapping("name", name, "uses", "actions/checkout").Set("with", mapping("sparse-checkout", list).Set("persist-credentials", no()))
}

// fetchSource is the lines of a script that put the module in its place, or say why it is not there.
func (f runnerForm) fetchSource() string {
	_, module := f.module()
	require := func(file, remedy string) string {
		return "test -e " + file + ` || { echo "::error::The checkout lacks specc's runner. ` + remedy + "\"; exit 1; }\n"
	}
	const orPublish = " To call this workflow from another repository, use specc publish."
	switch {
	case f.unpacked:
		return require(module, "Run specc generate, and commit .specc/."+orPublish)
	case f.path == "":
		return require(archive.Path, "Run specc generate, and commit .specc/."+orPublish) +
			"rm -rf " + module + " && mkdir " + module + " &&\n  tar -xzf " + archive.Path + " -C " + module + " ||\n" +
			`  { echo "::error::` + archive.Path + ` cannot be unpacked. If it is damaged, specc generate --force writes it again."; exit 1; }` + "\n"
	}
	script := require(module+"/"+bundle.Runner, "runner.path must name a folder with specc's source."+orPublish)
	if f.path == "." {
		return script
	}
	// The checkout's own `submodules` would fetch all of them, and fail on a private one.
	return "test -e " + module + ` || git -c "url.$GITHUB_SERVER_URL/.insteadOf=git@github.com:" submodule update --init --depth 1 -- ` + argv.Quote(f.path) + " || true\n" + script
}

// The version is written out, so that a missing module gets its own message.
func setUpGo() *tree.Node {
	return mapping("name", "Set up Go", "uses", "actions/setup-go").Set("with", mapping("go-version", bundle.GoVersion).Set("cache", no()))
}

// action is the one step that a published runner needs.
func (f runnerForm) action() *tree.Node { return mapping("name", "Install the runner", "uses", f.from) }
