// Package shape checks YAML against the language in schemas/.
//
// A Rule is one CUE expression, as `go generate ./schemas` wrote it into
// rules.json. A leaf is a rule that is neither a reference nor a disjunction.
package shape

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
)

// Type is what a leaf applies to, in JSON Schema's words.
type Type string

// The types.
const (
	Null    Type = "null"
	Boolean Type = "boolean"
	Number  Type = "number"
	String  Type = "string"
	Array   Type = "array"
	Object  Type = "object"
)

// Definitions that the checker treats specially.
const (
	anyExpression    = "Expr"
	matrixExpression = "MatrixExpr"
)

// Rule says which values are allowed.
type Rule struct {
	Ref  string  `json:"ref,omitempty"` // the name of a definition
	Any  []*Rule `json:"any,omitempty"`
	Type Type    `json:"type,omitempty"`

	Values   []string `json:"values,omitempty"`
	Match    string   `json:"match,omitempty"`
	NotMatch string   `json:"notMatch,omitempty"`
	NonEmpty bool     `json:"nonEmpty,omitempty"` // of a string or an array
	Integer  bool     `json:"integer,omitempty"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`

	Items  *Rule    `json:"items,omitempty"`
	Embeds []string `json:"embeds,omitempty"` // definitions whose fields are this rule's too
	Fields []Field  `json:"fields,omitempty"`
	Rest   *Rule    `json:"rest,omitempty"` // for the values of all other keys
	Keys   *Rule    `json:"keys,omitempty"` // for those keys themselves

	Expect  string `json:"expect,omitempty"`  // names the value in a message
	In      string `json:"in,omitempty"`      // names the mapping in a message
	Growing bool   `json:"growing,omitempty"` // GitHub adds to Values
	Doc     string `json:"-"`
	Go      string `json:"-"` // the body of @go, which says how it is typed

	target *Rule
	leaves []*Rule
	all    []Field
	needs  []string // the names of the required fields
}

// Field is a known key.
type Field struct {
	Name     string `json:"name"`
	Rule     *Rule  `json:"rule"`
	Required bool   `json:"required,omitempty"`
	Own      bool   `json:"own,omitempty"` // specc's key, not GitHub's
	Doc      string `json:"-"`
	Go       string `json:"-"` // the body of @go
	Home     string `json:"-"` // the definition that declares it
}

// Language is the definitions, by their names without the #.
type Language map[string]*Rule

//go:embed rules.json
var rulesJSON []byte

var language = sync.OnceValue(func() Language {
	var l Language
	if err := json.Unmarshal(rulesJSON, &l); err != nil {
		panic(err)
	}
	l.Link()
	return l
})

// Definition finds a rule of the language by its name without the #.
func Definition(name string) *Rule { return language()[name] }

// Link resolves references, after which the rules are only read.
func (l Language) Link() {
	for name, rule := range l {
		rule.walk(func(r *Rule) {
			for i := range r.Fields {
				r.Fields[i].Home = name
			}
		})
	}
	for _, rule := range l {
		rule.walk(func(r *Rule) {
			r.target, r.all = l[r.Ref], l.fields(r)
			r.needs = required(r)
		})
	}
	for _, rule := range l {
		rule.walk(func(r *Rule) { r.leaves = r.flatten() })
	}
}

func (l Language) fields(r *Rule) (all []Field) {
	for _, name := range r.Embeds {
		all = append(all, l.fields(l[name])...)
	}
	return append(all, r.Fields...)
}

func (r *Rule) walk(visit func(*Rule)) {
	if r == nil {
		return
	}
	visit(r)
	for _, child := range append([]*Rule{r.Items, r.Rest, r.Keys}, r.Any...) {
		child.walk(visit)
	}
	for _, field := range r.Fields {
		field.Rule.walk(visit)
	}
}

func (r *Rule) flatten() (leaves []*Rule) {
	if r.target != nil {
		return r.target.flatten()
	}
	if r.Any == nil {
		return []*Rule{r}
	}
	for _, alternative := range r.Any {
		leaves = append(leaves, alternative.flatten()...)
	}
	return leaves
}

// Leaves lists a rule's alternatives.
func (r *Rule) Leaves() []*Rule { return r.leaves }

// AllFields lists an object's fields, the embedded ones included.
func (r *Rule) AllFields() []Field { return r.all }

// resolved follows references to a rule that says something itself.
func (r *Rule) resolved() *Rule {
	for r.target != nil {
		r = r.target
	}
	return r
}

// Field finds a known key of an object, and is nil for any other.
func (r *Rule) Field(name string) *Field {
	for i := range r.all {
		if r.all[i].Name == name {
			return &r.all[i]
		}
	}
	return nil
}

// Under finds the rule for the value of an object's key. It is nil for an unknown key.
func (r *Rule) Under(key string) *Rule {
	if field := r.Field(key); field != nil {
		return field.Rule
	}
	return r.Rest
}

// Open reports whether GitHub, which adds keys, reads this object.
func (r *Rule) Open() bool {
	return len(r.all) == 0 || slices.ContainsFunc(r.all, func(field Field) bool { return !field.Own })
}

var patterns sync.Map

// matches compiles each pattern on first use, since a spec needs few of them.
func matches(pattern, text string) bool {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

// Keys lists the known keys of a definition.
func Keys(definition string) []string { return names(language()[definition].leaves) }

func names(rules []*Rule) (names []string) {
	for _, rule := range rules {
		for _, field := range rule.all {
			if !slices.Contains(names, field.Name) {
				names = append(names, field.Name)
			}
		}
	}
	return names
}
