// Package schemas holds the language of specs and the catalog, both in CUE,
// and what is derived from them.
//
// A spec is checked twice. CUE's errors do not name one cause, so a table of
// rules that is derived from the CUE comes first, and words the diagnostics.
// Then CUE itself gives the last verdict on what specc's own keys say.
//
// `go generate ./schemas` derives those rules, the Go types of a spec, a JSON
// Schema for editors, the catalog as JSON, and docs/reference.md. It refuses
// CUE that it cannot translate exactly. Tests keep the derived files current.
package schemas

import (
	_ "embed"
	"strings"
)

//go:generate go run ./internal/derive

var (
	//go:embed specc.cue
	speccCUE string
	//go:embed workflow.cue
	workflowCUE string
	//go:embed events.cue
	eventsCUE string
	//go:embed spec.schema.json
	specSchema string
	//go:embed config.schema.json
	configSchema string
	//go:embed catalog.json
	catalog string
)

// CUE is the language as one file. #Spec is a spec, #Config is specc.yaml, and #Known is specc-known.yaml.
func CUE() []byte {
	const clause = "package schemas\n"
	return []byte(speccCUE + "\n" + strings.ReplaceAll(workflowCUE+"\n"+eventsCUE, clause, ""))
}

// JSON is the JSON Schema of a spec.
func JSON() []byte { return []byte(specSchema) }

// ConfigJSON is the JSON Schema of specc.yaml.
func ConfigJSON() []byte { return []byte(configSchema) }

// Catalog is the built-in toolchains, sanitizers and targets, as JSON.
func Catalog() []byte { return []byte(catalog) }
