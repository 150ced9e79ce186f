package wrapper

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
)

func TestInstrument(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ flags, args, want string }{
		{"-fsanitize=thread", "-c a.c", "-c a.c -fsanitize=thread -O1"},
		{"-fsanitize=thread", "-O2 -O0 -c a.c", "-O2 -O0 -c a.c -fsanitize=thread -O1"},
		{"-fsanitize=thread", "-O2 -c a.c", "-O2 -c a.c -fsanitize=thread"},
		{"-fsanitize=thread -O0", "-c a.c", "-c a.c -fsanitize=thread -O0"},
		{"-fsanitize=memory", "-fsanitize=address,undefined a.c", "-fsanitize=address,undefined a.c -fno-sanitize=address -fsanitize=memory"},
		{"-fsanitize=undefined", "-fno-sanitize=vptr,address -c a.c", "-fno-sanitize=vptr,address -c a.c -fsanitize=undefined -fno-sanitize=vptr"},
		{"-fsanitize=address", "-static a.o -Wl,--no-undefined", "a.o -Wl,--no-undefined -fsanitize=address"},
		{"-fsanitize=address", "-shared a.o -Wl,-z,defs,-z,now -z defs -Wl,--no-undefined", "-shared a.o -Wl,-z,now -fsanitize=address"},
		{"-fsanitize=address -g", "-x hip -c a.cpp", "-x hip -c a.cpp -Xarch_host -fsanitize=address -g"},
		{"-fsanitize=address", "-shared a.o -Wl,-z -Wl,defs -Xlinker --no-undefined", "-shared a.o -fsanitize=address"},
		{"-fsanitize=address", "-fcommon --param asan-stack=0 --param x=1 -c a.c", "--param x=1 -c a.c -fsanitize=address"},
		{"-fsanitize=undefined", "-fcommon -fsanitize-trap=all -c a.c", "-fcommon -c a.c -fsanitize=undefined"},
		{"--coverage", "-static a.o", "-static a.o --coverage"},
		{"-fprofile-instr-generate=p -fcoverage-mapping", "--coverage -c a.c", "--coverage -c a.c"},
	} {
		call := invocation{settings: &settings{Flags: strings.Fields(tt.flags)}}
		assert.Equal(t, tt.want, strings.Join(call.request(shim{}, strings.Fields(tt.args)).instrumented().args, " "))
	}
}

func TestDeviceASanReachesDeviceCode(t *testing.T) {
	t.Parallel()
	s := &settings{DeviceASan: true}
	assert.Equal(t, []string{"-fsanitize=address", "-Xarch_host", "-fsanitize=undefined"},
		s.forHIP([]string{"-fsanitize=address", "-fsanitize=undefined"}))
}

func TestCommandLines(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"-MT a.o -MF x.c -include b.c -c a.c -oa.o": "flags code a.c",
		"a.c b.o -lm":                  "flags code program a.c",
		"-x c - -o t":                  "flags code program -",
		"-shared a.o":                  "flags code",
		"-r a.o b.o -o c.o":            "code",
		"-c a.S":                       "code",
		"-E a.c":                       "flags a.c",
		"-x c++-header a.h -o a.h.gch": "flags",
		"x.h a.c -o t":                 "flags code program a.c",
		"-c m.pcm":                     "flags code m.pcm",
		"-nostdlib -Wl,-r a.o":         "code",
		"-Xlinker --relocatable a.o":   "code",
		"-L. -lmain -o t":              "flags code program",
		"--version":                    "code program",
	} {
		line := parseCC(strings.Fields(args))
		var got []string
		for i, holds := range []bool{line.takesFlags(), line.makesCode(), line.linksProgram()} {
			if holds {
				got = append(got, []string{"flags", "code", "program"}[i])
			}
		}
		assert.Equal(t, want, strings.Join(append(got, line.sources...), " "), args)
	}
}

func TestConfigureProbes(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "CMakeFiles", "meson-private")
	worktest.Write(t, root, map[string]string{"conftest.c": "", "configuring/conftest.c": "", "configuring/confdefs.h": ""})
	for command, isProbe := range map[string]bool{
		"/b/CMakeFiles/CMakeScratch/TryCompile-x -c /s/probe.c": true,
		"/b/x -o conftest conftest.c":                           true,
		"/b/meson-private/tmp1 testfile.c -o output.exe":        true,
		"/b -c /s/a.c -o CMakeFiles/t.dir/a.c.o":                false,
		"/b -c conftest_parser.c":                               false,
		root + " -o conftest conftest.c":                        false,
		root + "/configuring -o conftest conftest.c":            true,
		root + "/configuring -shared -v conftest.o":             true,
		root + " -o t conftest.o":                               false,
	} {
		words := strings.Fields(command)
		call := invocation{settings: &settings{Root: root, Build: "/b"}, dir: words[0]}
		assert.Equal(t, isProbe, call.isConfigureProbe(parseCC(words[1:])), command)
	}
}

func TestAgainCompilesOneSourceAndWritesNothingElse(t *testing.T) {
	t.Parallel()
	entry := Compile{Compiler: "cc", Dir: "/d", Args: strings.Fields("hook.o -O2 -MD -MF t.d a.c -x c++ b.in -x none c.o -o t -lm -Wl,-Map,t.map,--wrap,f -Wl,--wrap=g")}
	assert.Equal(t, "cc -O2 -x c++ b.in "+quietUnused+" -c -o side.o -g", strings.Join(entry.Again("/d/b.in", "side.o", "-g"), " "))
	assert.NotContains(t, strings.Join(Words(entry.Arguments()), " "), "map")
	assert.Equal(t, []string{"f", "g"}, entry.Wrapped())
}

func TestResponseFiles(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "args")
	require.NoError(t, os.WriteFile(file, []byte(`-c "my dir/a.c" b\ c.c -fsanitize=address @`+file), 0o644))
	line := parseCC([]string{"@" + file})
	assert.Equal(t, []string{"my dir/a.c", "b c.c"}, line.sources[:2])
	assert.Equal(t, []string{"asan"}, Sanitizers(line.args))
}

func TestSanitizers(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"-fsanitize=address,undefined -fno-sanitize=address": "ubsan",
		"-fsanitize=undefined -fno-sanitize=vptr":            "ubsan",
		"-fsanitize=thread -fno-sanitize=all":                "",
		"-fsanitize=shift -fsanitize-recover=address":        "ubsan",
		"-fsanitize=fuzzer":                                  "",
		"/fsanitize=address":                                 "asan",
	} {
		assert.Equal(t, want, strings.Join(Sanitizers(strings.Fields(args)), " "), args)
	}
}

func TestGoCommandLines(t *testing.T) {
	t.Parallel()
	verb, at := goVerb(strings.Fields("test -C dir -v ./..."))
	assert.Equal(t, []any{"test", 3}, []any{verb, at})
	assert.Empty(t, goSanitizersOn(strings.Fields("-race test --race=false -args -asan")))

	call := invocation{settings: &settings{GoFlags: []string{"-asan"}}}
	assert.Equal(t, []string{"-asan", "-count=1", "-ldflags=-s=false -w=false"}, call.goFlags("test", nil, []string{"asan"}))
}
