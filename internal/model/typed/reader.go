package typed

import (
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/scalar"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// Reader types the nodes that the schema has passed. It has a method for each type.
type Reader struct {
	// Faults takes what the schema cannot see, such as a number that is too large. It may be nil.
	Faults *diag.List
	// Resolved says that a cell's values stand where the expressions of the matrix stood.
	Resolved bool
}

func (r Reader) refuse(at *tree.Node, code, hint, format string, args ...any) {
	if r.Faults != nil {
		r.Faults.Errorf(at.Pos, code, format, args...).Hint = hint
	}
}

func holdsExpression(node *tree.Node) bool { return strings.Contains(node.Str(), "${{") }

// Raw leaves a value as it is.
func (r Reader) Raw(at Place) Raw { return at }

// Text reads any scalar as it was typed.
func (r Reader) Text(at Place) Text {
	v := Text{Place: at, text: at.Node.Str(), Expression: holdsExpression(at.Node)}
	if !v.Expression {
		v.Literal = v.text
	}
	return v
}

// Switch reads true or false.
func (r Reader) Switch(at Place) Switch {
	v := Switch{Place: at, text: at.Node.Str(), Expression: holdsExpression(at.Node)}
	if v.Known() {
		v.Literal = scalar.Switch(v.text)
		v.text = strconv.FormatBool(v.Literal)
	}
	return v
}

// Count reads a whole number.
func (r Reader) Count(at Place) Count { return numeric(r, at, scalar.Count) }

// Number reads any number.
func (r Reader) Number(at Place) Number { return numeric(r, at, scalar.Number) }

// Percent reads 80 or 2.5%.
func (r Reader) Percent(at Place) Percent { return numeric(r, at, scalar.Percent) }

// Duration reads 30s or 5m.
func (r Reader) Duration(at Place) Duration { return numeric(r, at, scalar.Duration) }

// Size reads 500M or 2G.
func (r Reader) Size(at Place) Size {
	return numeric(r, at, func(text string) (int64, bool) {
		bytes, ok := scalar.Size(text)
		return bytes, ok || bytes == 0 && strings.HasPrefix(text, "0") // to ccache, no limit
	})
}

func numeric[T any](r Reader, at Place, parse func(string) (T, bool)) Value[T] {
	v := Value[T]{Place: at, text: at.Node.Str(), Expression: holdsExpression(at.Node)}
	if !v.Known() {
		return v
	}
	literal, ok := parse(v.text)
	if !ok {
		r.refuse(at.Node, "bad-value", "", "%.60s is out of range for %q", v.text, at.Key.Text)
		return Value[T]{}
	}
	v.Literal = literal
	if number, plain := scalar.Number(v.text); plain {
		v.text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return v
}

// Words reads a list, or splits a scalar as a shell would.
func (r Reader) Words(at Place) Words { return r.Split(at, argv.Shell) }

// Split is Words for any syntax. Variables stay for the runner to expand, and an expression is never split.
func (r Reader) Split(at Place, syntax argv.Syntax) Words {
	if !at.Node.IsScalar() {
		return list(at, r.Text)
	}
	splitter := argv.Splitter{Syntax: syntax}
	for _, part := range expr.Split(at.Node.Text) {
		if part.Expression {
			splitter.Add(tree.Braces(part.Text))
		} else {
			splitter.Read(part.Text)
		}
	}
	words, unclosed := splitter.End()
	if unclosed != 0 && r.Resolved {
		r.refuse(at.Node, "unclosed-quote", "close it, or write the words as a list", "the quote %c is never closed", unclosed)
	}
	split := Words{Place: at}
	for _, word := range words {
		split.Items = append(split.Items, r.Text(Place{at.Key, &tree.Node{Text: word, Pos: at.Node.Pos}}))
	}
	return split
}

// RefuseRunTime reports a mapping of specc's that is an expression, since the plan must know its keys.
func (r Reader) RefuseRunTime(at Place) {
	if r.Resolved && holdsExpression(at.Node) {
		r.refuse(at.Node, "run-time-mapping", "write its keys out; each value may be an expression", "this mapping must be known when compiling")
	}
}

func list[T any](at Place, read func(Place) T) List[T] {
	all := List[T]{Place: at}
	for _, item := range at.Node.Each() {
		all.Items = append(all.Items, read(Place{at.Key, item}))
	}
	return all
}

// mapping reads all entries but the known ones.
func mapping[T any](at Place, read func(Place) T, known ...string) Map[T] {
	all := Map[T]{Place: at}
	for _, pair := range at.Node.Entries() {
		if !slices.Contains(known, pair.Key.Text) {
			all.Items = append(all.Items, read(placeOf(pair)))
		}
	}
	return all
}

// settled is the place of a mapping that has no other form.
func (r Reader) settled(at Place) Place {
	r.RefuseRunTime(at)
	return at
}

// short is the place of a key whose value may stand for the whole mapping, as in `project: cmake`.
func short(at Place, key string) Place {
	if at.Node.IsMap() {
		return at.At(key)
	}
	return at
}
