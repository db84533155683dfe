package output

import (
	"slices"
	"sync"
)

// pending is the process's unfinished output. Steps that add or replace files share the gate; Abandon
// takes it for good, so that nothing is created after the clean-up.
var pending struct {
	gate  sync.RWMutex
	mutex sync.Mutex
	work  []*unfinished
}

// unfinished is an output that undo removes unless it is committed.
type unfinished struct{ undo func() }

func begin(undo func()) *unfinished {
	u := &unfinished{undo}
	pending.mutex.Lock()
	defer pending.mutex.Unlock()
	pending.work = append(pending.work, u)
	return u
}

func uninterrupted(step func() error) error {
	pending.gate.RLock()
	defer pending.gate.RUnlock()
	return step()
}

func (u *unfinished) commit(step func() error) error {
	return uninterrupted(func() error {
		err := step()
		if err == nil {
			u.forget()
		}
		return err
	})
}

func (u *unfinished) end() {
	pending.gate.RLock()
	defer pending.gate.RUnlock()
	if u.forget() {
		u.undo()
	}
}

// forget reports whether u was still pending.
func (u *unfinished) forget() bool {
	pending.mutex.Lock()
	defer pending.mutex.Unlock()
	i := slices.Index(pending.work, u)
	if i >= 0 {
		pending.work = slices.Delete(pending.work, i, i+1)
	}
	return i >= 0
}

// Abandon removes all unfinished output, after letting any replacement under way finish.
// Every later write blocks, so the caller must exit.
func Abandon() {
	pending.gate.Lock()
	pending.mutex.Lock()
	for _, u := range slices.Backward(pending.work) {
		u.undo()
	}
}
