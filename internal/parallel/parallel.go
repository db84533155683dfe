// Package parallel spreads independent jobs over the processors.
package parallel

import (
	"runtime"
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
