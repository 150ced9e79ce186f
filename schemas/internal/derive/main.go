// Derive writes the files that follow from the CUE in schemas/, which must be the working folder.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/syntax/shape"
)

func main() {
	files, err := derive(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		folder, name := owned.Beside(name)
		if err := folder.WriteFile(name, content); err != nil {
			log.Fatal(err)
		}
	}
}

// derive returns each file's content by its path from dir.
func derive(dir string) (map[string][]byte, error) {
	language, err := readLanguage(dir)
	if err != nil {
		return nil, err
	}
	catalog, err := exportCatalog(filepath.Join(dir, "catalog.cue"))
	if err != nil {
		return nil, err
	}
	if err := checkSystems(language, catalog); err != nil {
		return nil, err
	}
	types, err := goSource(language)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		"../internal/model/typed/keys.gen.go":           types,
		"../internal/base/facts/facts.json":             sharedFacts(catalog),
		"../internal/syntax/shape/rules.json":           ruleTable(language),
		"../internal/model/knownfile/known.schema.json": encode(jsonSchema(language, "Known"), "  "),
		"../docs/reference.md":                          reference(language),
		"spec.schema.json":                              encode(jsonSchema(language, "Spec"), "  "),
		"config.schema.json":                            encode(jsonSchema(language, "Config"), "  "),
		"catalog.json":                                  catalog,
	}, nil
}

// ruleTable puts each definition on a line of its own: quick to read, and still fit for a diff.
func ruleTable(language shape.Language) []byte {
	var lines [][]byte
	for _, name := range slices.Sorted(maps.Keys(language)) {
		lines = append(lines, fmt.Appendf(nil, "%q:%s", name, bytes.TrimSpace(encode(language[name], ""))))
	}
	return fmt.Appendf(nil, "{\n%s\n}\n", bytes.Join(lines, []byte(",\n")))
}

func exportCatalog(path string) ([]byte, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, err := cuecontext.New().CompileBytes(source, cue.Filename(path)).LookupPath(cue.ParsePath("catalog")).MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return encode(json.RawMessage(data), "  "), nil
}

// sharedFacts is the sections of the catalog that the runner reads too.
func sharedFacts(catalog []byte) []byte {
	var shared struct {
		Sanitizers json.RawMessage `json:"sanitizers"`
		Systems    json.RawMessage `json:"systems"`
	}
	if err := json.Unmarshal(catalog, &shared); err != nil {
		panic(err) // it has just been encoded
	}
	return encode(shared, "  ")
}

func encode(value any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // the values are plain data
	}
	return out.Bytes()
}
