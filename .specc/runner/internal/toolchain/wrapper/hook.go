package wrapper

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace"
)

const hookState = "wrapper-hook"

// SetHook makes the next Install link a C file into every program. The file
// is compiled with YIELD defined if the program has its own definition of a
// function whose name ends in _default_options.
func SetHook(w workspace.Workspace, source string) error {
	path := w.Keep.Path(fmt.Sprintf("hook-%.8x.c", sha256.Sum256([]byte(source))))
	if err := w.Keep.WriteFile(path, []byte(source)); err != nil {
		return err
	}
	return w.Save(hookState, path)
}

// linkWithHook runs the command that link returns for the hook's object, or
// for none. A command that reads standard input is not repeatable.
func (v invocation) linkWithHook(cc []string, repeatable bool, link func(hook ...string) []string) error {
	if v.Hook == "" || len(cc) == 0 {
		return v.run(link())
	}
	yielding := func() error {
		object, err := v.hookObject(slices.Concat(cc, []string{"-DYIELD"}))
		if err != nil {
			return err
		}
		return v.run(link(object))
	}
	if !repeatable {
		return yielding()
	}
	// Weak definitions would not do: those in clang's runtime come first, and win.
	object, err := v.hookObject(cc)
	if err != nil {
		return err
	}
	return v.runOrElse(link(object), []string{"_default_options"}, yielding)
}

// hookObject compiles the hook, once for each compiler and ABI.
func (v invocation) hookObject(cc []string) (string, error) {
	object := fmt.Sprintf("%s-%.8x.o", v.Hook, sha256.Sum256(fmt.Appendf(nil, "%q %d", cc, disk.Modified(cc[0]).UnixNano())))
	if disk.Exists(object) {
		return object, nil
	}
	// Links run side by side, and none may see half an object.
	partial := fmt.Sprintf("%s.%d", object, os.Getpid())
	compile := v.command(slices.Concat(cc, []string{"-w", "-fPIC", "-c", "-x", "c", v.Hook, "-o", partial}), os.Stderr)
	compile.Stdin = nil
	if err := compile.Run(); err != nil {
		return "", err
	}
	folder, name := owned.Beside(object)
	return object, folder.Rename(partial, name)
}
