// Package parallel works through a list side by side.
package parallel

import "sync"

// Each calls work for every item, at most so many at once but at least one, and returns when all calls have.
func Each[T any](items []T, atOnce int, work func(index int, item T)) {
	slots := make(chan struct{}, max(1, atOnce))
	var running sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			work(i, item)
			<-slots
		})
	}
	running.Wait()
}
