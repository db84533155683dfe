// Package parallel spreads independent jobs over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gocloc/gocloc/internal/mapped"
)

// For runs job(0) to job(n-1), starting them in order, and starts no more once one has failed.
// It returns the error of the lowest index, so the result does not depend on timing.
// A mapped input that shrinks under a job gives mapped.ErrShrank.
func For(n int, job func(i int) error) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		mutex   sync.Mutex
		failure error
		failed  = n
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := mapped.Guard(func() error { return job(i) }); err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if i < failed {
					failure, failed = err, i
				}
				mutex.Unlock()
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return failure
}

// Do is For over a few different jobs.
func Do(jobs ...func() error) error { return For(len(jobs), func(i int) error { return jobs[i]() }) }

// LongestFirst returns the numbers from 0 to n-1, those that cost most first, so that no long job is
// left for last while other processors idle. Equal ones keep their order.
func LongestFirst(n int, cost func(i int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cost(b), cost(a)) })
	return order
}
