package container

// ForeignFiles finds none where the engine writes files as the user.
func ForeignFiles(string) []string { return nil }
