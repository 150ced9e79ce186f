package wrapper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
)

// goSanitizerFlags keeps the overlay too, with which tests go on after a known race.
func goSanitizerFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return facts.GoSanitizer(flag) == "" && !strings.HasPrefix(flag, "-overlay=") })
}

// addGo wraps the go command, since `go test` leaves no program to examine.
func (in installer) addGo() {
	if path, err := in.w.Env.LookPath("go"); err == nil && in.w.Uses(facts.Go) {
		in.Shims["go"] = shim{Role: roleGo, Command: []string{path}}
		if in.Recorder != "" {
			in.Shims[goLinkerName] = shim{Role: roleGoLinker}
		}
	}
}

func (v invocation) golang(self shim, args []string) error {
	verb, at := goVerb(args)
	// A tool that is fetched by version is not the code under test.
	fetched := verb != "test" && slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "@") && arg[0] != '-' })
	if !slices.Contains([]string{"build", "test", "run", "install"}, verb) || fetched {
		return v.run(slices.Concat(self.Command, args))
	}
	on := goSanitizersOn(slices.Concat(strings.Fields(v.env["GOFLAGS"]), v.GoFlags, args))
	err := v.run(slices.Concat(self.Command, args[:at], v.goFlags(verb, args, on), args[at:]))
	return errors.Join(err, v.record(Compile{
		Language: facts.Go, Compiler: self.Command[0], Sanitizers: on,
		Command: argv.Quote(slices.Concat([]string{"go"}, args)...),
		Tests:   verb == "test",
	}))
}

// goFlags come before the command's own, which therefore win.
func (v invocation) goFlags(verb string, args, sanitizers []string) []string {
	flags := slices.Clone(v.GoFlags)
	if verb == "test" && len(sanitizers) > 0 {
		flags = append(flags, "-count=1") // a cached pass writes no report
	}
	usesDWARF := slices.ContainsFunc(sanitizers, func(name string) bool { return facts.SanitizerNamed(name).For(facts.Go).Cgo })
	if usesDWARF && !strings.Contains(v.env["GOFLAGS"], "-ldflags") {
		flags = append(flags, "-ldflags=-s=false -w=false") // go strips a program that it only runs
	}
	// Only a program with C code needs a linker beside Go's own.
	if linker := filepath.Join(v.shims, goLinkerName); verb == "test" && v.Recorder != "" && !usesDWARF && !slices.Contains(args, "-c") &&
		!strings.Contains(v.env["GOFLAGS"], "-ldflags") && !strings.ContainsAny(linker, `'"`) {
		flags = append(flags, `-ldflags=-extld "'`+linker+`'"`)
	}
	if verb == "test" && v.GoProfiles != "" && !slices.ContainsFunc(args, rulesOutProfile) {
		// Each call needs a file of its own, or it would overwrite the last one's.
		name := fmt.Sprintf("%d-%d.out", os.Getpid(), time.Now().UnixNano())
		flags = append(flags, "-coverprofile="+filepath.Join(v.GoProfiles, name))
	}
	return flags
}

func rulesOutProfile(arg string) bool {
	return arg == "-c" || strings.HasPrefix(arg, "-fuzz") || strings.HasPrefix(arg, "-coverprofile")
}

// goVerb finds the subcommand, and the place for flags, which is after any -C.
func goVerb(args []string) (verb string, flagsAt int) {
	for flagsAt < len(args) {
		switch arg := args[flagsAt]; {
		case arg == "-C":
			flagsAt++
		case strings.HasPrefix(arg, "-C="):
		case verb == "":
			verb = arg
		default:
			return verb, flagsAt
		}
		flagsAt++
	}
	return verb, len(args)
}

func goSanitizersOn(args []string) []string {
	var on []string
	for _, arg := range args {
		if arg == "-args" {
			break
		}
		flag, value, _ := strings.Cut(strings.Replace(arg, "--", "-", 1), "=")
		if name := facts.GoSanitizer(flag); name != "" {
			on = slices.DeleteFunc(on, func(other string) bool { return other == name })
			if value != "false" && value != "0" {
				on = append(on, name)
			}
		}
	}
	return on
}
