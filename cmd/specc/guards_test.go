package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// changing names what makes, removes or overwrites a file, by package.
var changing = map[string]string{
	"os": `Remove RemoveAll Rename WriteFile Create CreateTemp OpenFile OpenRoot Truncate CopyFS
		Mkdir MkdirAll MkdirTemp Symlink Link Chmod Chown Lchown Chtimes`,
	"syscall": `Unlink Unlinkat Rmdir Rename Renameat Open Openat Creat Truncate Ftruncate Mkdir Mkdirat Symlink Link
		Chmod Chown Utimes DeleteFile RemoveDirectory MoveFile CreateFile`,
	"io/ioutil": "WriteFile TempFile TempDir",
	"github.com/rogpeppe/go-internal/lockedfile": "Create Edit OpenFile Write Transform",
	"github.com/rogpeppe/go-internal/robustio":   "RemoveAll Rename",
	"golang.org/x/sys/unix":                      "Unlink Unlinkat Rmdir Rename Renameat Open Openat Creat Truncate",
}

// fileChanges lists a file's uses of those, called or not.
func fileChanges(file *ast.File) (found []ast.Node) {
	banned := map[string][]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if banned[name] = strings.Fields(changing[imported]); name == "." && changing[imported] != "" {
			found = append(found, spec)
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && selected(call.Fun) == "os.OpenFile" && selected(call.Args[1]) == "os.O_RDWR" && file.Name.Name == "hardware" {
			return false // it asks whether a GPU's device may be used
		}
		if from, name, ok := strings.Cut(selected(node), "."); ok && slices.Contains(banned[from], name) {
			found = append(found, node)
		}
		return true
	})
	return found
}

// looseFormats lists the messages whose format is no literal, since package say takes a format for specc's own words.
func looseFormats(file *ast.File) (found []ast.Node) {
	ast.Inspect(file, func(node ast.Node) bool {
		if function, ok := node.(*ast.FuncDecl); ok && (function.Name.Name == "Note" || function.Name.Name == "Warn") {
			return false // it hands its own format on
		}
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 0 && !isLiteral(call.Args[0]) {
			if callee, ok := call.Fun.(*ast.SelectorExpr); ok && (callee.Sel.Name == "Note" || callee.Sel.Name == "Warn" || slices.Contains([]string{"say.Sprintf", "say.Errorf"}, selected(callee))) {
				found = append(found, call)
			}
		}
		return true
	})
	return found
}

func isLiteral(node ast.Expr) bool {
	if sum, ok := node.(*ast.BinaryExpr); ok {
		return isLiteral(sum.X) && isLiteral(sum.Y)
	}
	_, ok := node.(*ast.BasicLit)
	return ok
}

func selected(node ast.Node) string {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		if from, ok := selector.X.(*ast.Ident); ok {
			return from.Name + "." + selector.Sel.Name
		}
	}
	return ""
}

// offences applies a check to the product's source for every system, less one folder.
func offences(t *testing.T, except string, check func(*ast.File) []ast.Node) (places []string) {
	module, positions, read := os.DirFS("../.."), token.NewFileSet(), 0
	require.NoError(t, fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (base[0] == '.' || name == except || name == "examples" || base == "testdata" || strings.HasSuffix(base, "test")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(module, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(positions, name, source, 0)
		require.NoError(t, err)
		for _, node := range check(file) {
			places = append(places, positions.Position(node.Pos()).String())
		}
		read++
		return nil
	}))
	require.Greater(t, read, 200)
	return places
}

func TestOnlyPackageOwnedChangesFiles(t *testing.T) {
	assert.Empty(t, offences(t, "internal/base/owned", fileChanges), "change files through an owned.Folder")
}

func TestMessagesHaveLiteralFormats(t *testing.T) {
	assert.Empty(t, offences(t, "", looseFormats), "pass the text as an argument")
}

func TestTheGuardsSeeWhatIsPlanted(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		import ("os"; system "syscall")
		var remove = os.RemoveAll
		func f(w W, name string) {
			defer system.Unlink(name)
			os.OpenFile(name, os.O_RDWR, 0)
			os.ReadFile(name)
			w.Note("a " + name)
			say.Errorf(name, 1)
			say.Errorf("%s" + "!", name)
		}`, 0)
	require.NoError(t, err)
	assert.Len(t, fileChanges(file), 3)
	assert.Len(t, looseFormats(file), 2)
}
