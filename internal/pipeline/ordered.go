package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// maxWaitingBytes bounds the results that wait for a slower, earlier one.
const maxWaitingBytes = 32 << 20

// A sized result knows how much memory it holds.
type sized interface{ size() int }

// ordered hands out the indices below a bound to workers, and delivers their
// results in order. There is no goroutine for delivery: whichever worker
// finishes the next result delivers it and all that waited for it.
type ordered[R sized] struct {
	mu           sync.Mutex
	progress     sync.Cond
	taken, next  int
	waiting      map[int]R
	waitingBytes int
	delivering   bool
	stopped      bool
}

// inOrder runs one worker from newWorker on each of up to jobs goroutines, until
// all n results are delivered, delivery fails or ctx ends. Deliveries do not overlap.
func inOrder[R sized](ctx context.Context, n, jobs int, newWorker func(slot int) func(i int) R, deliver func(R) error) error {
	o := &ordered[R]{waiting: map[int]R{}}
	o.progress.L = &o.mu
	var group errgroup.Group
	loop := func(slot int) error {
		defer o.stopWaiting()
		work := newWorker(slot)
		// An index that is taken is always worked on, since a later one may wait for it.
		for ctx.Err() == nil {
			i := o.take(n)
			if i >= n {
				return nil
			}
			if err := o.finish(i, work(i), deliver); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for slot := range min(jobs, n) {
		group.Go(func() error { return loop(slot) })
	}
	return group.Wait()
}

// stopWaiting is called when a worker leaves: either nothing is left to take, or it failed.
func (o *ordered[R]) stopWaiting() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped = true
	o.progress.Broadcast()
}

func (o *ordered[R]) take(n int) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.waitingBytes > maxWaitingBytes && !o.stopped {
		o.progress.Wait()
	}
	if o.stopped {
		return n
	}
	o.taken++
	return o.taken - 1
}

func (o *ordered[R]) finish(i int, result R, deliver func(R) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting[i] = result
	o.waitingBytes += result.size()
	if o.delivering {
		return nil
	}
	o.delivering = true
	for {
		result, ready := o.waiting[o.next]
		if !ready {
			o.delivering = false
			return nil
		}
		delete(o.waiting, o.next)
		o.next++
		o.waitingBytes -= result.size()
		o.progress.Broadcast()
		o.mu.Unlock()
		err := deliver(result)
		o.mu.Lock()
		if err != nil {
			return err // delivering stays set, so nothing more is delivered
		}
	}
}
