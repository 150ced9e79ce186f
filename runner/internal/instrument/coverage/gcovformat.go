package coverage

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/say"
)

// gcovObject is what gcov --json-format prints for one object.
type gcovObject struct {
	Data  string     `json:"data_file"`
	Dir   string     `json:"current_working_directory"`
	Files []gcovFile `json:"files"`
}

type gcovFile struct {
	File string `json:"file"`
	// Most files are system headers, which are not worth decoding.
	Lines     json.RawMessage `json:"lines"`
	Functions json.RawMessage `json:"functions"`
}

func (f gcovFile) decode() (lines []gcovLine, functions []gcovFunction, err error) {
	if err := errors.Join(json.Unmarshal(f.Lines, &lines), json.Unmarshal(f.Functions, &functions)); err != nil {
		return nil, nil, say.Errorf("gcov's output for %s: %w", f.File, err)
	}
	return lines, functions, nil
}

// gcovLine comes once for each function that has code on the line. Some
// versions print large counts with an exponent.
type gcovLine struct {
	Number   int     `json:"line_number"`
	Count    float64 `json:"count"`
	Branches []struct {
		Count float64 `json:"count"`
		Throw bool    `json:"throw"`
	} `json:"branches"`
}

type gcovFunction struct {
	Name  string  `json:"name"`
	Line  int     `json:"start_line"`
	End   int     `json:"end_line"`
	Calls float64 `json:"execution_count"`
}

func eachGcovObject(output io.Reader, take func(gcovObject) error) error {
	for decoder := json.NewDecoder(output); decoder.More(); {
		var object gcovObject
		if err := decoder.Decode(&object); err != nil {
			return say.Errorf("gcov's output: %w", err)
		}
		if err := take(object); err != nil {
			return err
		}
	}
	return nil
}

// counts decodes the files that are wanted.
func (o gcovObject) counts(wants func(name string) bool) (lcov.Profile, error) {
	profile := lcov.Profile{}
	for _, source := range o.Files {
		if !wants(source.File) {
			continue
		}
		lines, functions, err := source.decode()
		if err != nil {
			return nil, err
		}
		addGcovCounts(profile.File(source.File), lines, functions)
	}
	return profile, nil
}

func addGcovCounts(file *lcov.File, lines []gcovLine, functions []gcovFunction) {
	for _, line := range lines {
		file.Lines[line.Number] += hits(line.Count)
		index := 0
		for i, branch := range line.Branches {
			// A call that may throw has two ways out, and the normal one comes first.
			if branch.Throw || i+1 < len(line.Branches) && line.Branches[i+1].Throw {
				file.Branches[mayThrow(line.Number)] = 0
				continue
			}
			file.Branches[lcov.Branch{Line: line.Number, Index: index}] += hits(branch.Count)
			index++
		}
	}
	for _, function := range functions {
		file.AddFunction(function.Line, function.Name, hits(function.Calls))
	}
}

// hits bounds a count. gcov derives most counts from others, and fork or
// longjmp can make one negative.
func hits(count float64) uint64 { return uint64(min(max(count, 0), 1<<53)) }

// parseGcovText reads the intermediate format of llvm-cov gcov, and of gcov before 9.
func parseGcovText(output string) lcov.Profile {
	profile := lcov.Profile{}
	var file *lcov.File
	branch := 0
	for record := range strings.Lines(output) {
		kind, value, _ := strings.Cut(strings.TrimSpace(record), ":")
		fields := strings.Split(value, ",")
		line, _ := strconv.Atoi(fields[0])
		count := func(field int) uint64 {
			value, _ := strconv.ParseFloat(fields[field], 64)
			return hits(value)
		}
		switch {
		case kind == "file":
			file = profile.File(value)
		case file == nil || len(fields) < 2:
		case kind == "function":
			file.AddFunction(line, fields[len(fields)-1], count(len(fields)-2))
		case kind == "lcount":
			file.Lines[line] += count(1)
			branch = 0
		case kind == "branch":
			file.Branches[lcov.Branch{Line: line, Index: branch}] += map[string]uint64{"taken": 1}[fields[1]]
			branch++
		}
	}
	return profile
}
