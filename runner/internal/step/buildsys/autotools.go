package buildsys

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
)

type autotools struct{ *project }

func newAutotools(p *project) system { return autotools{p} }

func (a autotools) needs() []string {
	needs := words("make")
	if a.inMSYS2() {
		return append(needs, "sh")
	}
	if disk.Exists(a.source, "configure") {
		return needs
	}
	needs = append(needs, "autoreconf")
	script, _ := os.ReadFile(filepath.Join(a.source, "configure.ac")) // without one, autoreconf says what is wrong
	if bytes.Contains(script, []byte("AM_INIT_AUTOMAKE")) {
		needs = append(needs, "automake")
	}
	if (bytes.Contains(script, []byte("LT_INIT")) || bytes.Contains(script, []byte("_PROG_LIBTOOL"))) && !a.w.Env.Has("glibtoolize") {
		needs = append(needs, "libtoolize")
	}
	return needs
}

// inMSYS2: there the autotools are scripts, which Windows can neither find nor start.
func (a autotools) inMSYS2() bool { return a.w.Cell.Target.OS == "windows" }

// outdatedBy: the rules that regenerate these are off in many projects.
func (a autotools) outdatedBy(file string) bool {
	return isMakefile(file) || path.Base(file) == "configure" || hasExtension(file, ".ac", ".am", ".m4")
}

// overlooks: only Automake has the compiler list what it includes, and that can be turned off.
func (a autotools) overlooks(file string) bool {
	status, _ := os.ReadFile(filepath.Join(a.dir, "config.status")) // without it nothing has been built
	if bytes.Contains(status, []byte(`S["AMDEP_TRUE"]=""`)) {
		return a.project.overlooks(file)
	}
	return a.includes().mayHave(file)
}

// configureCommands starts with what writes configure, unless folder has one.
func (a autotools) configureCommands(folder string) ([]proc.Command, error) {
	var commands []proc.Command
	if !disk.Exists(folder, "configure") {
		generate := a.command(words("autoreconf", "--install"))
		if a.inMSYS2() {
			generate = a.command(words("sh", "-c", "autoreconf --install"))
		}
		for _, script := range words("bootstrap", "bootstrap.sh", "autogen.sh") {
			if info, err := os.Stat(filepath.Join(folder, script)); err == nil && !info.IsDir() {
				generate = a.command(a.script(folder, script))
				generate.Env = generate.Env.With("NOCONFIGURE", "1")
			}
		}
		commands = append(commands, generate)
	}
	args := a.script(folder, "configure")
	if cross := a.w.Cell.Target.Cross; cross != nil && !buildargs.Mentions(a.args, "--host") {
		args = append(args, "--host="+cross.Triple)
	}
	configure := a.command(args, a.args, a.defines)
	var err error
	configure.Env, err = a.typeFlags(configure.Env)
	return append(commands, configure), err
}

// script runs a file that may have lost its run bit, as archives and Windows make them do.
func (a autotools) script(folder, name string) []string {
	if info, err := os.Stat(filepath.Join(folder, name)); a.inMSYS2() || err == nil && info.Mode()&0o100 == 0 {
		return words("sh", "./"+name)
	}
	return words("./" + name)
}

func (a autotools) configure(ctx context.Context) error {
	// Refreshing the build folder takes this away when a setting changes.
	configured := filepath.Join(a.dir, configuredFile)
	if disk.Exists(configured) && disk.Exists(a.dir, "Makefile") {
		return nil
	}
	commands, err := a.configureCommands(a.dir)
	if err != nil {
		return err
	}
	if len(commands) > 1 {
		// autoreconf writes configure before Automake fails, and the next run would take it for complete.
		if err := a.run(ctx, commands[0]); err != nil {
			return errors.Join(err, a.w.Build.Remove(filepath.Join(a.dir, "configure")))
		}
	}
	if err := a.run(ctx, commands[len(commands)-1]); err != nil {
		return err
	}
	return a.w.Build.WriteFile(configured, nil)
}

func (a autotools) buildCommand(step buildStep) proc.Command {
	return a.command(words("make", "-j", a.jobs()), step.args, step.targets)
}

func (a autotools) buildCommands(step buildStep) []proc.Command {
	commands, _ := a.configureCommands(a.source) // configure reports a wrong type
	return append(commands, a.buildCommand(step))
}

func (a autotools) build(ctx context.Context, step buildStep) error {
	if err := a.run(ctx, a.buildCommand(step)); err != nil {
		return err
	}
	return a.exposeProducts()
}
