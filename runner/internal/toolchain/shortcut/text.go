package shortcut

// These stand in for package strings, which starts only after fmt and all that waits for fmt.

func contains(text, part string) bool {
	for start := range len(text) - len(part) + 1 {
		if text[start:start+len(part)] == part {
			return true
		}
	}
	return false
}

// split gives the pieces that end in a separator, and what follows the last one.
func split(text string, separator byte) (pieces []string) {
	start := 0
	for i := range len(text) {
		if text[i] == separator {
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}

// quoted writes words as strings of JSON, with commas between them. They hold no control character.
func quoted(words ...string) string {
	var text []byte
	for _, word := range words {
		text = append(text, ',', '"')
		for _, b := range []byte(word) {
			if b == '"' || b == '\\' {
				text = append(text, '\\')
			}
			text = append(text, b)
		}
		text = append(text, '"')
	}
	return string(text[1:])
}
