//go:build unix

package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/testing/pwshtest"
)

// buildWithProgram has a build folder whose programs show their arguments, and fail when the first is "fail".
func buildWithProgram(t *testing.T) Env {
	build := filepath.Join(t.TempDir(), "it's a büild")
	require.NoError(t, os.Mkdir(build, 0o755))
	for _, name := range []string{"prog", "prog.exe", "launch"} {
		require.NoError(t, os.WriteFile(filepath.Join(build, name), []byte("#!/bin/sh\nprintf %s \"${0##*/}\"; for a; do printf '<%s>' \"$a\"; done; echo\n[ \"$1\" != fail ] || exit 3\n"), 0o755))
	}
	env := Environ(pwshtest.Environ(t)).With("SPECC_BUILD", build, "SPECC_FS_X", "/mnt/x y", "SPECC_SWEEP_NAME", "prog", "SPECC_SHARD_COUNT", "4", "SPECC_LAUNCHER", "")
	env.Prepend("PATH", build)
	return env
}

func runPowerShell(t *testing.T, script Script, env Env) (string, error) {
	script.Shell, script.Dir = "pwsh", t.TempDir()
	command, err := script.Command(env, owned.At(env["SPECC_BUILD"]))
	require.NoError(t, err)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	err = command.Run(t.Context())
	return strings.ReplaceAll(output.String(), env["SPECC_BUILD"], "B"), err
}

// runEach has one PowerShell, which is slow to start, run many scripts. It gives each one's output and status in a line.
func runEach(t *testing.T, env Env, scripts []string) []string {
	var calls strings.Builder
	for i, text := range scripts {
		file := filepath.Join(env["HOME"], fmt.Sprint(i, ".ps1"))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		fmt.Fprintf(&calls, "$global:LASTEXITCODE = 0; try { & '%s' } catch { \"error: $_\" }; \"=$global:LASTEXITCODE\"; '---'\n", file)
	}
	output, err := runPowerShell(t, Script{Text: calls.String() + "exit 0"}, env)
	require.NoError(t, err, output)
	results := strings.Split(strings.Join(strings.Fields(output), " "), "---")
	require.Len(t, results, len(scripts)+1, output)
	for i := range results {
		results[i] = strings.TrimSpace(results[i])
	}
	return results
}

func TestTheManualsFormsWorkInPowerShell(t *testing.T) {
	t.Parallel()
	env := buildWithProgram(t)
	launched := env.With("SPECC_LAUNCHER", env["SPECC_BUILD"]+"/launch -q")
	cases := []struct {
		text, want string
		env        Env
	}{
		{text: `$SPECC_BUILD/prog`, want: "prog =0"},
		{text: `$SPECC_BUILD/prog a --size "${SPECC_SHARD_COUNT}" # why`, want: "prog<a><--size><4> =0"},
		{text: `${SPECC_BUILD}/prog a; $env:SPECC_BUILD\prog b`, want: "prog<a> prog<b> =0"},
		{text: `"$SPECC_BUILD/prog" "$SPECC_FS_X"`, want: "prog</mnt/x y> =0"},
		{text: `"$SPECC_BUILD"/prog a; $SPECC_BUILD/"${SPECC_SWEEP_NAME}" b; "$SPECC_BUILD/prog" -f "c"`, want: "prog<a> prog<b> prog<-f><c> =0"},
		{text: "\"$SPECC_BUILD/prog\"\r\n\"$SPECC_BUILD/prog.exe\" 2>&1\r\n", want: "prog prog.exe =0"},
		{text: `"$SPECC_BUILD/prog" > out; cat out; "$SPECC_BUILD/prog" | tr p P`, want: "prog Prog =0"},
		{text: `prog a && $SPECC_BUILD/prog b && "$SPECC_BUILD/prog"; true | "$SPECC_BUILD/prog"`, want: "prog<a> prog<b> prog prog =0"},
		{text: "foreach ($n in 1, 2) {\n  $SPECC_BUILD/prog $n\n}\nif ($n) { \"$SPECC_BUILD/prog\" }", want: "prog<1> prog<2> prog =0"},
		{text: "$said = $SPECC_BUILD/prog a `\n  b\n\"$said $($SPECC_BUILD/prog c)\"", want: "prog<a><b> prog<c> =0"},
		{text: `$SPECC_LAUNCHER prog a; $SPECC_LAUNCHER "$SPECC_BUILD/prog"`, want: "prog<a> prog =0"},
		{text: `$SPECC_LAUNCHER $SPECC_BUILD/prog a`, want: "launch<-q><B/prog><a> =0", env: launched},
		{text: `prog "${SPECC_SWEEP_NAME}".txt -n"${SPECC_SWEEP_NAME}" 'a "$b '"${SPECC_SWEEP_NAME}"' c' "$SPECC_FS_X"/f`, want: `prog<prog.txt><-nprog><a "$b prog c></mnt/x y/f> =0`},
		{text: `$CC a.c`, want: "prog<-m32><a.c> =0", env: env.With("CC", "prog -m32")},

		{text: "$SPECC_BUILD/prog fail\nprog b", want: "prog<fail> =3"},
		{text: "prog fail # it's over\nprog b", want: "prog<fail> =3"},
		{text: "prog fail; prog b", want: "prog<fail> =3"},
		{text: "prog fail | Out-Null\nprog b", want: "=3"},
		{text: "true |\n  prog fail\nprog b", want: "prog<fail> =3"},
		{text: "$said = prog fail\nprog b", want: "=3"},
		{text: "prog a && prog fail\nprog b", want: "prog<a> prog<fail> =3"},
		{text: "try { foreach ($a in 'fail', 'b') { prog $a } } finally { Write-Host clean }", want: "prog<fail> clean =3"},
		{text: "function check { prog fail }\ncheck\nprog b", want: "prog<fail> =3"},
		{text: "switch (1) { 1 { prog fail } default { prog a } }\nprog b", want: "prog<fail> =3"},
		{text: "prog fail || prog a\nprog b", want: "prog<fail> prog<a> prog<b> =0"},
		{text: "prog fail\n# expected\nif ($LASTEXITCODE -ne 3) { throw }\necho a\nprog b", want: "prog<fail> a prog<b> =0"},
		{text: "prog fail; if ($?) { throw }; prog b", want: "prog<fail> prog<b> =0"},
	}
	var scripts []string
	for _, c := range cases {
		if c.env == nil {
			c.env = env
		}
		scripts = append(scripts, shell{extension: ".ps1"}.wrap(Script{Text: c.text, Strict: true}, c.env))
	}
	for i, got := range runEach(t, env, scripts)[:len(cases)] {
		assert.Equal(t, cases[i].want, got, scripts[i])
	}
}

func TestValidPowerShellKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	env := buildWithProgram(t)
	valid := []string{
		`$p = "$SPECC_BUILD/prog"; $p; & $p a; & "$SPECC_BUILD/prog" b; $SPECC_SHARD_COUNT/2; $SPECC_BUILD`,
		"$text = @\"\n$SPECC_BUILD/prog a\nit's \"here\n\"@\n$text\necho @'\n$SPECC_BUILD/prog\n'@\necho 'a;\n$SPECC_BUILD/prog ''b'''",
		"<#\n$SPECC_BUILD/prog '\n#>\n# $SPECC_BUILD/prog \"\necho a#b \"c`\"; $(echo \"d;\")\"",
		`"$SPECC_BUILD/prog" + "x"; "$SPECC_BUILD/prog".EndsWith("g"); "$SPECC_BUILD/prog" -replace 'og'; "$SPECC_BUILD/{0}" -f 1; "$SPECC_BUILD/prog"[-1]`,
		`"$SPECC_BUILD/prog" | Split-Path -Leaf; "$SPECC_BUILD/prog" | % { $_ }; "$SPECC_BUILD/a.txt"; "$SPECC_BUILD/prog is built"`,
		`$env:LIST = "list"; "$SPECC_BUILD/prog" > $env:LIST; Get-Content list`,
		"@(\n\"$SPECC_BUILD/prog\"\n\"$SPECC_BUILD/prog.exe\"\n)\n\"$SPECC_BUILD/a\",\n\"$SPECC_BUILD/prog\"\n'a' +\n\"$SPECC_BUILD/prog\"",
		"function where { \"$SPECC_BUILD/prog\" }\n& (Get-Command where -Type Function)\n$p = if (0) { 1 }\nelse { \"$SPECC_BUILD/prog\" }\n$p",
		"$h = @{\n  a = Get-Item .\n  \"$SPECC_BUILD/prog\" = 2\n}\n$h[\"$SPECC_BUILD/prog\"]\nswitch -Wildcard ('x')\n{\n  \"$SPECC_BUILD/prog\" { 1 }\n  default { echo 2 }\n}",
		"enum Kind { A\n B }\nclass Box {\n hidden [int] $n\n Box() { echo a }\n static [string] Name() { return 'box' }\n}\n[Box]::Name(); [Kind]::B",
		"function f {\n [CmdletBinding()]\n param([Parameter(Mandatory = $true)] $a)\n begin { echo b }\n process { echo $a }\n}\nf 1\ndo { echo d }\nwhile (0)",
		"echo 1,\n 2\necho 3\n | ForEach-Object { echo $_ }\nprog a &&\n prog b\nprog --% c; d\nprog [e] f=g\nfor ($i = echo 0; $i -lt 1; $i++) { echo $i }",
		`if ($SPECC_LAUNCHER -eq '') { 'none' }; $SPECC_LAUNCHER = 'x'; $SPECC_LAUNCHER | echo; $CC = 'prog'; & $CC a`,
	}
	var scripts []string
	for _, text := range valid {
		assert.Equal(t, text, adaptToPowerShell(text, env, false))
		scripts = append(scripts, shell{extension: ".ps1"}.wrap(Script{Text: text}, env), shell{extension: ".ps1"}.wrap(Script{Text: text, Strict: true}, env))
	}
	results := runEach(t, env, scripts)
	for i := 0; i < len(scripts); i += 2 {
		assert.NotContains(t, results[i], "error:", scripts[i])
		assert.Equal(t, results[i], results[i+1], scripts[i+1])
	}
}

func TestPowerShellEndsWithAStatus(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script      Script
		output, err string
	}{
		"a plain run goes on, as on GitHub": {Script{Text: "$SPECC_BUILD/prog fail\nprog ü"}, "prog<fail>\nprog<ü>\n", "<nil>"},
		"a program's own":                   {Script{Text: "prog fail\nprog b", Strict: true}, "prog<fail>\n", "pwsh exited with status 3"},
		"a missing program":                 {Script{Text: `"$SPECC_BUILD/gone"`, Strict: true}, "gone", "pwsh exited with status 1"},
		"a syntax error":                    {Script{Text: "prog )", Strict: true}, "Unexpected token", "pwsh exited with status 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, err := runPowerShell(t, c.script, buildWithProgram(t))
			assert.Contains(t, output, c.output)
			assert.Equal(t, c.err, fmt.Sprint(err))
		})
	}
}

func TestPowerShellRunsItsFinallyAtACancel(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(asInARun(t))
	defer cancel()
	folder := t.TempDir()
	command, err := Script{Text: "try { echo begun; Start-Sleep 600 } finally { New-Item clean }", Shell: "pwsh", Dir: folder}.Command(Environ(pwshtest.Environ(t)), owned.At(folder))
	require.NoError(t, err)
	command.Stdout = NewLines(func([]byte) { cancel() })
	assert.ErrorIs(t, command.Run(ctx), context.Canceled)
	assert.FileExists(t, filepath.Join(folder, "clean"))
}

func FuzzAdaptToPowerShell(f *testing.F) {
	for _, seed := range []string{`"$SPECC_BUILD/a"`, "a `", `"$(`, "@'\n", "$SPECC_LAUNCHER \"$SPECC_BUILD\"/a", "a |", "<#", "]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if adapted := adaptToPowerShell(text, nil, true); !strings.Contains(text, "SPECC_") && !strings.Contains(text, failIfItFailed) {
			assert.Equal(t, text, strings.ReplaceAll(adapted, failIfItFailed, ""))
		}
	})
}
