//go:build !linux

package owned

// Owner matters only in a job's container, and so only on Linux.
type Owner struct{}

// Owner is unknown here.
func (Folder) Owner() Owner { return Owner{} }

// GiveTo changes nothing here.
func (Folder) GiveTo(Owner) error { return nil }
