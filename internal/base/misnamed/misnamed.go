// Package misnamed recognises a file that was meant for a spec, a policy or the
// configuration, and that specc would pass over for its name.
package misnamed

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/configfile"
)

// Check refuses a file among the specs whose name is nearly right. A backup,
// such as ci.yaml.orig or ci.yaml~, is not: it was put out of use on purpose.
func Check(file string) error {
	if name := path.Base(file); !strings.HasPrefix(name, ".") {
		if meant := meantName(name); meant != "" && meant != name {
			return fmt.Errorf("specc does not read %q, because of how its name ends; rename it to %s, or move it out of %s", file, meant, path.Dir(file))
		}
	}
	return nil
}

// CheckConfig refuses a file beside the configuration whose name is nearly that of one, or of the known findings.
func CheckConfig(file string) error {
	meant := path.Join(path.Dir(file), strings.ToLower(meantName(path.Base(file))))
	if strings.NewReplacer("_", "-", ".known", "-known", ".yml", ".yaml").Replace(meant) == configfile.Known {
		meant = configfile.Known
	}
	if (configfile.Is(meant) || meant == configfile.Known) && meant != file {
		return fmt.Errorf("specc does not read %q, because of how its name is spelt; rename it to %s, or move it out of %s", file, path.Base(meant), path.Dir(file))
	}
	return nil
}

// Resembles reports whether a file could be what became of a spec that is gone:
// it has the spec's name, with at most a few other characters for an ending.
func Resembles(file, spec string) bool {
	ending, named := strings.CutPrefix(path.Base(file), strings.TrimSuffix(path.Base(spec), path.Ext(spec)))
	putAside := slices.Contains([]string{".md", ".sh", ".bak", ".old", ".off", ".orig"}, ending) || strings.HasSuffix(ending, "~")
	return named && len(ending) <= len(".yaml") && !putAside
}

func meantName(name string) string {
	name = strings.TrimRight(name, ". \t\r\n\u00a0")
	if strings.EqualFold(path.Ext(name), ".txt") { // as Notepad and browsers save it
		name = name[:len(name)-len(".txt")]
	}
	ending := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case slices.Contains([]string{"yaml", "yml", "cue"}, ending):
		return stem + "." + ending
	case len(ending) > 2 && len(ending) < 6 && strings.Contains(ending, "y") && strings.Trim(ending, "yaml") == "":
		return stem + ".yaml"
	}
	return ""
}
