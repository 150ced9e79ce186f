package cmakepresets

import "path"

// Configure is a configure preset, with its macros expanded.
type Configure struct {
	Name, Generator        string
	Variables, Environment map[string]string
	// BinaryDir is empty if the preset names none.
	BinaryDir string
}

// Configures lists the configure presets that can be used here.
func (p *Presets) Configures() (usable []Configure) {
	for _, written := range p.configures {
		whole, _ := inherited(p.configures, written.text("name"))
		environment, _ := whole.fields["environment"].(map[string]any)
		variables, _ := whole.fields["cacheVariables"].(map[string]any)
		m := p.macros(whole, environment)
		preset := Configure{whole.text("name"), whole.text("generator"), m.values(variables), m.values(environment), p.binaryDir(whole)}
		if file := whole.text("toolchainFile"); file != "" {
			preset.Variables["CMAKE_TOOLCHAIN_FILE"] = m.expand(file)
		}
		if m.offers(whole) {
			usable = append(usable, preset)
		}
	}
	return usable
}

// binaryDir is the absolute folder in which a configure preset would build, if it names one.
func (p *Presets) binaryDir(configure preset) string {
	environment, _ := configure.fields["environment"].(map[string]any)
	m := p.macros(configure, environment)
	folder := m.expand(configure.text("binaryDir"))
	if folder == "" {
		return ""
	}
	if hasDrive := len(folder) > 1 && folder[1] == ':'; !path.IsAbs(folder) && !hasDrive {
		folder = m.named["sourceDir"] + "/" + folder
	}
	return path.Clean(folder)
}
