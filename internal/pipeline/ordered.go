package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// maxWaitingBytes bounds the results that wait for a slower, earlier one.
const maxWaitingBytes = 32 << 20

// A sized result knows how much memory it holds.
type sized interface{ size() int }

// ordered hands out the indices of a schedule to workers, and delivers their
// results in order. There is no goroutine for delivery: whichever worker
// finishes the next result delivers it and all that waited for it.
type ordered[R sized] struct {
	mu           sync.Mutex
	progress     sync.Cond
	untaken      schedule
	isTaken      []bool
	next         int
	waiting      map[int]R
	waitingBytes int
	delivering   bool
	stopped      bool
}

// inOrder runs one worker from newWorker on each of up to jobs goroutines, until
// all results are delivered, delivery fails or ctx ends. Deliveries do not overlap.
func inOrder[R sized](ctx context.Context, order schedule, jobs int, newWorker func(slot int) func(i int) R, deliver func(R) error) error {
	o := &ordered[R]{untaken: order, isTaken: make([]bool, len(order)), waiting: map[int]R{}}
	o.progress.L = &o.mu
	var group errgroup.Group
	loop := func(slot int) (err error) {
		defer diag.Catch(&err)
		defer o.stopWaiting()
		work := newWorker(slot)
		// An index that is taken is always worked on, since a later one may wait for it.
		for ctx.Err() == nil {
			i, ok := o.take()
			if !ok {
				return nil
			}
			if err := o.finish(i, work(i), deliver); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for slot := range min(jobs, len(order)) {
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

func (o *ordered[R]) take() (i int, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	// Waiting makes room only if the next result is on its way.
	for o.waitingBytes > maxWaitingBytes && o.isTaken[o.next] && !o.stopped {
		o.progress.Wait()
	}
	if o.stopped || len(o.untaken) == 0 {
		return 0, false
	}
	i, o.untaken = o.untaken[0], o.untaken[1:]
	o.isTaken[i] = true
	return i, true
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
		err := o.unlocked(deliver, result)
		if err != nil {
			return err // delivering stays set, so nothing more is delivered
		}
	}
}

func (o *ordered[R]) unlocked(deliver func(R) error, result R) error {
	o.mu.Unlock()
	defer o.mu.Lock()
	return deliver(result)
}
