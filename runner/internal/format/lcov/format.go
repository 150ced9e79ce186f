package lcov

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
)

// A mangled name can be very long.
const longestRecord = 16 << 20

// Read parses a tracefile as Write or llvm-cov writes it. The totals in it are ignored.
func Read(input io.Reader) (Profile, error) {
	reader := reader{profile: Profile{}}
	scanner := bufio.NewScanner(input)
	scanner.Buffer(nil, longestRecord)
	for number := 1; scanner.Scan(); number++ {
		if !reader.record(scanner.Text()) {
			return nil, fmt.Errorf("line %d is not LCOV: %.80q", number, scanner.Text())
		}
	}
	return reader.profile, scanner.Err()
}

// ReadFile is Read for a path.
func ReadFile(path string) (Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	profile, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return profile, nil
}

type reader struct {
	profile Profile
	file    *File
	// starts holds the first lines of the functions of each name, in the
	// order in which their counts follow.
	starts map[string][]int
}

func (r *reader) record(text string) (ok bool) {
	kind, value, _ := strings.Cut(text, ":")
	first, rest, _ := strings.Cut(value, ",")
	switch kind {
	case "SF":
		r.file, r.starts = r.profile.File(value), map[string][]int{}
		return true
	case "DA", "BRDA", "FN", "FNDA":
	default:
		return true
	}
	number, err := strconv.ParseUint(first, 10, 64)
	if err != nil || r.file == nil {
		return false
	}
	switch kind {
	case "DA":
		count, err := strconv.ParseUint(rest, 10, 64)
		r.file.Lines[int(number)] += count
		return err == nil
	case "BRDA":
		return r.branch(int(number), strings.Split(rest, ","))
	case "FN":
		r.starts[rest] = append(r.starts[rest], int(number))
	case "FNDA":
		starts := r.starts[rest]
		if len(starts) == 0 {
			return false
		}
		r.file.AddFunction(starts[0], rest, number)
		r.starts[rest] = starts[1:]
	}
	return true
}

func (r *reader) branch(line int, fields []string) (ok bool) {
	if len(fields) != 3 {
		return false
	}
	block, blockErr := strconv.Atoi(fields[0])
	index, indexErr := strconv.Atoi(fields[1])
	// A dash says that the condition itself never ran.
	count, countErr := strconv.ParseUint(strings.Replace(fields[2], "-", "0", 1), 10, 64)
	r.file.Branches[Branch{line, block, index}] += count
	return errors.Join(blockErr, indexErr, countErr) == nil
}

// WriteFile writes the profile as a tracefile, in a fixed order.
func (p Profile) WriteFile(folder owned.Folder, name string) error {
	file, err := folder.Create(name, 0o666)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, source := range p.Paths() {
		fmt.Fprintf(out, "TN:\nSF:%s\n", source)
		p[source].write(out)
		fmt.Fprintln(out, "end_of_record")
	}
	return errors.Join(out.Flush(), file.Close())
}

func (f *File) write(out io.Writer) {
	sum := f.Summary()
	starts := slices.Sorted(maps.Keys(f.Functions))
	for _, line := range starts {
		fmt.Fprintf(out, "FN:%d,%s\n", line, f.Functions[line].Name)
	}
	for _, line := range starts {
		fmt.Fprintf(out, "FNDA:%d,%s\n", f.Functions[line].Calls, f.Functions[line].Name)
	}
	fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", sum.Functions.Total, sum.Functions.Covered)
	for _, branch := range slices.SortedFunc(maps.Keys(f.Branches), CompareBranches) {
		taken := strconv.FormatUint(f.Branches[branch], 10)
		if taken == "0" && f.Lines[branch.Line] == 0 {
			taken = "-"
		}
		fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", branch.Line, branch.Block, branch.Index, taken)
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", sum.Branches.Total, sum.Branches.Covered)
	for _, line := range slices.Sorted(maps.Keys(f.Lines)) {
		fmt.Fprintf(out, "DA:%d,%d\n", line, f.Lines[line])
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\n", sum.Lines.Total, sum.Lines.Covered)
}

// CompareBranches orders them as they stand in the source.
func CompareBranches(a, b Branch) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index))
}
