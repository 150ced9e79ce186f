package actions

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/specc/runner/base/owned"
)

// Append adds text to a file such as $GITHUB_STEP_SUMMARY.
func Append(path, text string) error {
	folder, name := owned.Beside(path)
	return folder.Append(name, []byte(text))
}

// Set adds a name and its value to $GITHUB_ENV or $GITHUB_OUTPUT.
func Set(path, name, value string) error {
	delimiter := rand.Text()
	return Append(path, fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, delimiter, value))
}

// ReadPairs reads $GITHUB_ENV or $GITHUB_OUTPUT as GitHub does.
func ReadPairs(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pairs := map[string]string{}
	lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	for len(lines) > 0 {
		line := lines[0]
		lines = lines[1:]
		name, value, isPair := strings.Cut(line, "=")
		head, delimiter, _ := strings.Cut(line, "<<")
		switch {
		case line == "":
		case strings.Contains(name, "<<") && delimiter != "":
			name = head
			end := slices.Index(lines, delimiter)
			if end < 0 {
				return nil, fmt.Errorf("the value of %s never ends with %q", name, delimiter)
			}
			pairs[name], lines = strings.Join(lines[:end], "\n"), lines[end+1:]
		case isPair:
			pairs[name] = value
		default:
			return nil, fmt.Errorf("%q is neither NAME=VALUE nor NAME<<DELIMITER", line)
		}
	}
	return pairs, nil
}
