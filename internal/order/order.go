// Package order compares, filters and groups without depending on a map's order, so that equal input gives equal output.
package order

import (
	"slices"
	"time"
)

// TrueFirst compares two booleans for a sort that puts true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// NotAfter pulls back a remembered time that a clock which jumped has left in the future, where it would stay for ever.
func NotAfter(t, now time.Time) time.Time {
	if t.After(now) {
		return now
	}
	return t
}

// Filter returns a new slice of the items that match, in their order.
func Filter[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}

// GroupBy gathers the items that have one key. It keeps their order, between groups and within them.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	index := make(map[K]int, len(items))
	groups := make([][]T, 0, len(items))
	for at, item := range items {
		k := key(item)
		if i, ok := index[k]; ok {
			groups[i] = append(groups[i], item)
		} else {
			// Most groups stay this small, and need no slice of their own.
			index[k], groups = len(groups), append(groups, items[at:at+1:at+1])
		}
	}
	return groups
}

// Runs cuts items that are sorted by a key into the parts that share one. The parts are not copies.
func Runs[T any, K comparable](items []T, key func(T) K) (runs [][]T) {
	for start, end := 0, 0; start < len(items); start = end {
		for k := key(items[start]); end < len(items) && key(items[end]) == k; {
			end++
		}
		runs = append(runs, items[start:end:end])
	}
	return runs
}
