package emulator

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// quietly runs a program that leaves others behind, which a pipe would wait for. They get no display.
func (w wine) quietly(ctx context.Context, env proc.Env, args ...string) error {
	log, err := w.Scratch.Create("wine.log", 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	err = proc.Command{Args: slices.Concat(w.steady, args), Dir: "/", Env: env.With("DISPLAY", "", "WAYLAND_DISPLAY", ""), Stdout: log, Stderr: log}.Run(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Program = say.Foreign(filepath.Base(args[0])) // and not setarch, which has become that program
	}
	if said := strings.TrimSpace(string(disk.Head(log.Name(), 500))); err != nil && said != "" {
		return say.Errorf("%w: %s", err, said)
	}
	return err
}

// lockTemplate waits until no other cell, of this run or another, has it.
func (w wine) lockTemplate(ctx context.Context) (unlock func(), err error) {
	for {
		if unlock, err = w.Template.Lock(); !errors.Is(err, owned.ErrLocked) {
			return unlock, err
		}
		if err := wait.For(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// makePrefix copies what a program may change, and links to the template for Windows' own files.
func (w wine) makePrefix(ctx context.Context) error {
	unlock, err := w.lockTemplate(ctx)
	if err != nil {
		return say.Errorf("%w; set XDG_CACHE_HOME to a folder with room for it", err)
	}
	defer unlock()
	if err := errors.Join(w.makeTemplate(ctx), w.Prefix.Discard()); err != nil {
		return err
	}
	if err := w.addLacking(ctx); err != nil {
		return err
	}
	top := w.Template.Path("prefix")
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, top+"/")
		switch folder := filepath.Dir(name); {
		case err != nil || path == top:
			return err
		case name == ".update-timestamp":
			return w.Prefix.WriteFile(name, []byte("disable\n"))
		case entry.Type().IsRegular():
			return w.Prefix.CopyIn(path, name, 0o600)
		case folder == "dosdevices":
			target, err := os.Readlink(path)
			return errors.Join(err, w.Prefix.Symlink(target, name))
		case folder == "drive_c/windows" && entry.Name() != "temp":
			if err := w.Prefix.Symlink(path, name); err != nil || !entry.IsDir() {
				return err
			}
			return fs.SkipDir
		}
		return w.Prefix.Sub(name).Make() // also for the links that lead Documents and its like to a home
	})
}

// makeTemplate takes seconds, and so happens once for each version of Wine.
func (w wine) makeTemplate(ctx context.Context) error {
	version, err := w.Command(w.Program, "--version").Output(ctx)
	if made, _ := os.ReadFile(w.Template.Path("version")); err != nil || string(made) == version+"\n" {
		return err
	}
	env := w.Env.With("WINEPREFIX", w.Template.Path("prefix"), "HOME", w.Template.Path(), "XDG_DATA_HOME", "", "XDG_CONFIG_HOME", "")
	if err := errors.Join(w.Template.Remove("version"), w.Template.RemoveAll("prefix")); err != nil {
		return err
	}
	if err := w.quietly(ctx, env, w.Program, "wineboot", "--init"); err != nil {
		return err
	}
	// The server writes the registry when it ends. It may have ended already.
	if err := w.quietly(ctx, env, w.Server, "-k"); ctx.Err() != nil {
		return err
	}
	if err := w.quietly(ctx, env, w.Server, "-w"); err != nil {
		return err
	}
	return w.Template.WriteFile("version", []byte(version+"\n"))
}

//go:embed assets/bcryptprimitives.c.in
var lackingSource string

// addLacking supplies the DLL without which no program of Go's or Rust's starts, and which Wine 8 lacks.
func (w wine) addLacking(ctx context.Context) error {
	library := w.Template.Path("prefix/drive_c/windows/system32/bcryptprimitives.dll")
	if disk.Exists(library) || !w.Uses(facts.Go) && !w.Uses(facts.Rust) {
		return nil
	}
	if err := host.Ensure(ctx, w.Workspace, w.gcc()[0]); err != nil {
		return say.Errorf("this Wine lacks bcryptprimitives.dll, which Go and Rust need, and specc cannot build one: %w", err)
	}
	compile := w.Command(append(w.gcc(), "-shared", "-Wl,--image-base=0x1a0000000,--disable-dynamicbase", "-x", "c", "-", "-ladvapi32", "-o", library)...)
	compile.Stdin = strings.NewReader(lackingSource)
	_, err := compile.Output(ctx)
	return err
}
