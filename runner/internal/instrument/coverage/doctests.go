package coverage

import (
	"context"
	"encoding/json"
	"io"
	"regexp"
	"sync"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/say"
)

// ofDoctest matches the mangled name of a function whose own crate, the first in the name, is one that rustdoc made.
var ofDoctest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^_R(?:[^C]|C+[^Cs])*C+s[[:alnum:]]+_(?:8rust_out|\d+doctest_(?:bundle|runner))`)
})

// readDoctests adds what the programs of doctests ran. It goes by functions, because
// a doctest's own code claims lines of the file that holds it, and not quite the right ones.
func (c *collection) readDoctests(ctx context.Context, tools llvmTools, programs []string) error {
	var export struct {
		Data [1]struct {
			Functions []struct {
				Name      string
				Count     float64
				Filenames []string
				Branches  llvmBranches
				// Each is a first line and column, a last line and column, and a count.
				Regions [][5]float64
			}
		}
	}
	_, err := c.runLLVM(ctx, []string{tools.cov, "export", "-skip-expansions"}, c.exportArguments(programs), func(output io.Reader) error {
		return json.NewDecoder(output).Decode(&export)
	})
	if err != nil {
		return say.Errorf("reading the doctests: %w", err)
	}
	others := c.profile
	c.profile = lcov.Profile{}
	for _, function := range export.Data[0].Functions {
		if ofDoctest().MatchString(function.Name) || len(function.Regions) == 0 {
			continue
		}
		one := lcov.Profile{}
		file := one.File(function.Filenames[0])
		file.AddFunction(int(function.Regions[0][0]), function.Name, hits(function.Count))
		function.Branches.addTo(file)
		for _, region := range function.Regions {
			for line := int(region[0]); line <= int(region[2]); line++ {
				file.Lines[line] = max(file.Lines[line], hits(region[4]))
			}
		}
		c.add(one, c.Build.Path())
	}
	// Another program may have the same code, and then it has shown the same counts.
	for path, file := range others {
		own := c.profile.File(path)
		for branch, count := range file.Branches {
			own.Branches[branch] = max(own.Branches[branch], count)
		}
		for line, count := range file.Lines {
			own.Lines[line] = max(own.Lines[line], count)
		}
		for line, function := range file.Functions {
			own.Functions[line] = lcov.Function{Name: function.Name, Calls: max(function.Calls, own.Functions[line].Calls)}
		}
	}
	return nil
}
