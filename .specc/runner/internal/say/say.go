// Package say composes messages that know which of their words are specc's.
//
// A reason or a note may quote a program, and a program may print a secret.
// The type of each part decides: a format, a number, an Own and the own parts of
// another Text are specc's. Everything else is foreign, so a part that no one
// has thought about is withheld.
package say

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Own is text from specc's source, from the spec as it is written, or the path
// of a file in the repository. A value that a run has filled in is not.
type Own string

// gap stands for a foreign part.
const gap = "[…]"

// Text is a message. As a string, and in JSON, it is whole.
type Text struct{ whole, own string }

// Composed is a value, such as an error, that has a Text.
type Composed interface{ Text() Text }

// Plain is a Text that quotes nothing.
func Plain(text Own) Text { return Text{string(text), string(text)} }

// Foreign is a Text of which nothing is specc's.
func Foreign(text string) Text {
	if text == "" {
		return Text{}
	}
	return Text{text, gap}
}

// Sprintf is fmt's. The format must be a literal.
func Sprintf(format string, args ...any) Text {
	return Text{fmt.Sprintf(format, args...), fmt.Sprintf(format, ownParts(args)...)}
}

// Join is strings.Join.
func Join(texts []Text, separator Own) Text {
	var own []string
	for _, text := range texts {
		own = append(own, text.own)
	}
	return Text{strings.Join(Strings(texts), string(separator)), strings.Join(own, string(separator))}
}

// Strings gives each text whole.
func Strings(texts []Text) (whole []string) {
	for _, text := range texts {
		whole = append(whole, text.whole)
	}
	return whole
}

// Of is an error's message, and empty for no error.
func Of(err error) Text {
	if err == nil {
		return Text{}
	}
	var text Text
	switch known := err.(type) { //nolint:errorlint // a wrapper may have added foreign words
	case Composed:
		text = known.Text()
	case interface{ Unwrap() []error }:
		var parts []Text
		for _, part := range known.Unwrap() {
			parts = append(parts, Of(part))
		}
		text = Join(parts, "\n")
	}
	if text.whole != err.Error() {
		return Foreign(err.Error())
	}
	return text
}

func (t Text) String() string { return t.whole }

// IsZero reports whether the text is empty.
func (t Text) IsZero() bool { return t.whole == "" }

// Withheld is the text with a gap in the place of each foreign part.
func (t Text) Withheld() Text { return Text{t.own, t.own} }

// Introduced puts some words before what is left of the text if any of it is withheld.
func (t Text) Introduced(words Text) Text {
	if t.own != t.whole {
		t.own = words.own + t.own
	}
	return t
}

func ownParts(args []any) []any {
	parts := make([]any, len(args))
	for i, arg := range args {
		switch known := arg.(type) {
		case Own:
			parts[i] = known
		case Text:
			parts[i] = part(known.own)
		case error:
			parts[i] = part(Of(known).own)
		case Composed:
			parts[i] = part(known.Text().own)
		case string:
			parts[i] = part(Foreign(known).own)
		default:
			if value := reflect.ValueOf(arg); value.CanInt() || value.CanUint() || value.CanFloat() {
				parts[i] = arg
			} else {
				parts[i] = part(gap)
			}
		}
	}
	return parts
}

// A part is printed as it is by any verb, %w too.
type part string

func (p part) Format(out fmt.State, _ rune) { fmt.Fprint(out, string(p)) }
func (p part) Error() string                { return string(p) }

type composedError struct {
	text    Text
	wrapped error
}

func (e *composedError) Error() string { return e.text.whole }
func (e *composedError) Text() Text    { return e.text }
func (e *composedError) Unwrap() error { return e.wrapped }

// Error is errors.New.
func Error(text Own) error { return Plain(text).Err() }

// Errorf is fmt's. The format must be a literal.
func Errorf(format string, args ...any) error {
	wrapped := fmt.Errorf(format, args...)
	return &composedError{Text{wrapped.Error(), fmt.Errorf(format, ownParts(args)...).Error()}, wrapped}
}

// Err makes an error of the text.
func (t Text) Err() error { return &composedError{t, errors.New(t.whole)} }
