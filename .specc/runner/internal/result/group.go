package result

import "slices"

// GroupBy gathers the items that have the same key, in the order of each key's first item.
func GroupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		at, known := index[key(item)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			index[key(item)] = at
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// AppendNew appends the items that the list does not hold yet.
func AppendNew[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
