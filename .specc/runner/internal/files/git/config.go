package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
)

// leftOut start the settings that name a place of the user's, or a layout that a copy does not have.
var leftOut = []string{
	"core.worktree", "lfs.storage", "include.", "includeif.",
	"extensions.worktreeconfig", "extensions.refstorage", "extensions.relativeworktrees",
}

// ownSettings follow the user's, and win. A copied file has the size and date
// of the original and no more, so with the first two the user's index holds for
// the copy. A sparse checkout would undo what Copy.Differs has marked. The rest
// keep git from the user's hooks, and from work in the background.
const ownSettings = `[core]
	checkStat = minimal
	trustCtime = false
	bare = false
	sparseCheckout = false
	untrackedCache = false
	hooksPath = .git/hooks
	fsmonitor = false
[index]
	sparse = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// NoPush is where a copy's pushes go, and so what git's refusal shows.
const NoPush = "/a cell's copy pushes nowhere"

func (s *Snapshot) readConfig(ctx context.Context, r Repository) error {
	entries, err := r.List(ctx, "config", "--list", "--includes", "--local")
	if file := filepath.Join(s.Store, "config.worktree"); err == nil && disk.Exists(file) {
		var more []string
		more, err = r.List(ctx, "config", "--list", "--includes", "--file", file)
		entries = append(entries, more...)
	}
	var config strings.Builder
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		remote, isURL := strings.CutSuffix(key, ".url")
		switch {
		case slices.ContainsFunc(leftOut, func(start string) bool { return strings.HasPrefix(key, start) }), strings.HasSuffix(key, ".pushurl"):
			continue
		case !hasValue:
			value = "true"
		case isURL && strings.HasPrefix(key, "remote."):
			config.WriteString(setting(remote+".pushurl", NoPush))
			if strings.HasPrefix(value, "../") {
				value = filepath.Join(r.Dir, value)
			}
		}
		config.WriteString(setting(key, value))
	}
	s.put("config", config.String()+ownSettings, time.Time{})
	return err
}

// setting writes SECTION.NAME or SECTION.SUBSECTION.NAME as a file of settings has it.
func setting(key, value string) string {
	last := strings.LastIndexByte(key, '.')
	if last < 0 {
		return "" // git warns of a key outside any section, and does not use it
	}
	section, subsection, nested := strings.Cut(key[:last], ".")
	if nested {
		section += " " + quote(subsection)
	}
	return fmt.Sprintf("[%s]\n\t%s = %s\n", section, key[last+1:], quote(value))
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}
