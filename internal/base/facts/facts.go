// Package facts is the part of schemas/catalog.cue that the runner needs too.
// That file documents each field, and `go generate ./schemas` writes facts.json.
// Beside it are the rules on which the compiler and the runner must agree, such as a cell's language.
package facts

import (
	_ "embed"
	"encoding/json"
	"sync"
)

//go:embed facts.json
var factsJSON []byte

type sections struct {
	Sanitizers []Sanitizer
	Systems    []System
}

var catalog = sync.OnceValue(func() (c sections) {
	if err := json.Unmarshal(factsJSON, &c); err != nil {
		panic(err) // it is part of specc itself
	}
	return c
})
