package spec

import (
	"path"
	"strings"

	"example.com/specc/internal/base/configfile"
)

// checkConfigName refuses a second configuration. Where the only one has the short
// name, it gives that to the messages: the schema knows the usual name alone.
func (l *loader) checkConfigName(files map[string][]byte) {
	if _, short := files[configfile.Short]; !short {
		return
	}
	if configfile.Among(files) == configfile.Usual {
		l.faults.Errorf(start(configfile.Short), "duplicate-config", "%s and %s are both the configuration", configfile.Usual, configfile.Short).
			Hint = "move the settings into one of them, and delete the other"
		return
	}
	rename := strings.NewReplacer(" in "+configfile.Usual, " in "+configfile.Short, " in "+path.Base(configfile.Usual), " in "+path.Base(configfile.Short))
	for _, fault := range l.faults {
		fault.Message, fault.Hint = rename.Replace(fault.Message), rename.Replace(fault.Hint)
	}
}
