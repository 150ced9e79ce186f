package local

import "example.com/specc/runner/base/owned"

// lock needs to do nothing on Windows, where a second run cannot remove the first one's open log.
func lock(owned.Folder) (unlock func(), err error) { return func() {}, nil }
