package logtext

import (
	"runtime"
	"sync"
)

// inParts cuts the range from 0 to n into a part for each processor, calls work on
// them side by side, and returns the results in order. A short range is one part.
func inParts[T any](n int, work func(from, to int) T) []T {
	const shortestPart = 4096
	results := make([]T, max(min(runtime.GOMAXPROCS(0), n/shortestPart), 1))
	doPart := func(i int) { results[i] = work(i*n/len(results), (i+1)*n/len(results)) }
	var all sync.WaitGroup
	for i := 1; i < len(results); i++ {
		all.Go(func() { doPart(i) })
	}
	doPart(0)
	all.Wait()
	return results
}
