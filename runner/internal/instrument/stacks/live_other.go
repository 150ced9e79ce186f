//go:build !linux || !(amd64 || arm64)

package stacks

import "errors"

// Follow can do nothing here.
func (w *Watch) Follow(int) { w.sampleAll(0) }

func (w *Watch) sampleAll(int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.refused = errors.ErrUnsupported
}
