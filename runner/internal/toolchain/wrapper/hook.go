package wrapper

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace"
)

const hookState = "wrapper-hook"

// SetHook makes the next Install link a C file into every program. The file
// is compiled with YIELD defined if the program has its own definition of a
// function whose name ends in _default_options.
func SetHook(w workspace.Workspace, source string, linkFlags ...string) error {
	path := w.Keep.Path(fmt.Sprintf("hook-%.8x.c", sha256.Sum256([]byte(source))))
	if err := errors.Join(w.Keep.WriteFile(path, []byte(source)), w.Keep.WriteFile(path+".flags", []byte(strings.Join(linkFlags, " ")))); err != nil {
		return err
	}
	return w.Save(hookState, path)
}

// hookFlags is the flags that SetHook was given. A link can do without them.
func (s *settings) hookFlags() []string {
	text, _ := os.ReadFile(s.Hook + ".flags") // the hook's own compile tells of a folder that is gone
	return strings.Fields(string(text))
}

func hookArguments(hook string, yield bool, ownDefaults ...string) []string {
	args := []string{hook}
	if yield || len(ownDefaults) > 0 {
		args = append(args, "-DYIELD")
	}
	// With gcc's LTO, even a weak definition beside the program's own leaves the runtime a null pointer.
	for _, name := range ownDefaults {
		args = append(args, "-D"+name+"=specc"+name)
	}
	return args
}

// defaultOptions lists the functions of that kind which a linker's complaint names.
func (a attempt) defaultOptions() []string {
	if a.err == nil {
		return nil
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(a.names())) {
		if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "san_default_options") {
			names = append(names, name)
		}
	}
	return names
}

// objectOf compiles a C file of specc's, which flags may follow, once for each compiler and ABI.
func (v invocation) objectOf(cc, source []string, complaints io.Writer) (string, error) {
	object := fmt.Sprintf("%s-%.8x.o", source[0], sha256.Sum256(fmt.Appendf(nil, "%q %q %d", cc, source, disk.Modified(cc[0]).UnixNano())))
	if disk.Exists(object) {
		return object, nil
	}
	// Links run side by side, and none may see half an object.
	partial := fmt.Sprintf("%s.%d", object, os.Getpid())
	compile := v.command(slices.Concat(cc, []string{"-w", "-fPIC", "-c", "-x", "c"}, source, []string{"-o", partial}), complaints)
	compile.Stdin = nil
	if err := compile.Run(); err != nil {
		return "", err
	}
	folder, name := owned.Beside(object)
	return object, folder.Rename(partial, name)
}
