package say

import "encoding/json"

// MarshalText writes the whole text.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.whole), nil }

// UnmarshalText takes all that it reads for foreign.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Foreign(string(text))
	return nil
}

// Stored is a Text that keeps its parts in JSON, from one step of a cell to the next.
type Stored Text

// MarshalJSON writes both forms.
func (s Stored) MarshalJSON() ([]byte, error) { return json.Marshal([2]string{s.whole, s.own}) }

// UnmarshalJSON reads both forms.
func (s *Stored) UnmarshalJSON(data []byte) error {
	var forms [2]string
	err := json.Unmarshal(data, &forms)
	s.whole, s.own = forms[0], forms[1]
	return err
}
