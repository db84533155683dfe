package parallel_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gocloc/gocloc/internal/parallel"
)

func TestEveryJobRunsOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		runs := make([]int, n)
		err := parallel.For(n, func(i int) error { runs[i]++; return nil })
		if err != nil || slices.ContainsFunc(runs, func(count int) bool { return count != 1 }) {
			t.Errorf("the runs are %v (%v)", runs, err)
		}
	}
}

func TestTheFirstErrorWins(t *testing.T) {
	for range 100 {
		err := parallel.For(100, func(i int) error {
			if i < 40 {
				return nil
			}
			return fmt.Errorf("job %d", i)
		})
		if err == nil || err.Error() != "job 40" {
			t.Fatalf("got %v", err)
		}
	}
}
