package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// An idSource hands out unique ids. They count up from 1 in source order, passing over
// those that the module uses already. So a function that asks for one waits until the
// managed functions above it are through their passes. Workers took those first, so they do finish.
type idSource struct {
	taken map[uint64]bool

	mu       sync.Mutex
	turnOver sync.Cond
	finished []bool // by function
	turn     int    // the first function that is not finished
	last     uint64
}

// newIDSource reads the bodies for the ids that they use.
func (r *run) newIDSource(ctx context.Context) (*idSource, error) {
	s := &idSource{taken: map[uint64]bool{gc.DefaultStatepointID: true}, finished: make([]bool, len(r.functions))}
	s.turnOver.L = &s.mu
	for i, g := range r.functions {
		if g.GC == "" {
			s.finish(i)
		}
	}
	used, err := extractAll(ctx, r, idsUsedIn)
	for _, id := range slices.Concat(used...) {
		s.taken[id] = true
	}
	return s, err
}

// next returns an id for a statepoint of a function.
func (s *idSource) next(function int) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.turn < function {
		s.turnOver.Wait()
	}
	s.last++
	for s.taken[s.last] {
		s.last++
	}
	return s.last
}

// finish says that a function needs no more ids.
func (s *idSource) finish(function int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished[function] = true
	for s.turn < len(s.finished) && s.finished[s.turn] {
		s.turn++
	}
	s.turnOver.Broadcast()
}

func idsUsedIn(f *ir.Func) (used []uint64) {
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() {
			continue
		}
		if id, isOwn := gc.OwnStatepointID(f, v); isOwn {
			used = append(used, id)
		}
		if makesRecord(f, v) && len(f.CallArgs(v)) > 0 {
			id, _ := f.IntValue(f.Arg(v, 0))
			used = append(used, uint64(id))
		}
	}
	return used
}

// makesRecord reports whether a call puts a record in the stack map, under the id that is its first argument.
func makesRecord(f *ir.Func, call ir.Value) bool {
	intrinsic := f.Intrinsic(call)
	return intrinsic == ir.GCStatepoint || intrinsic == ir.Patchpoint ||
		intrinsic == ir.OtherIntrinsic && f.CalledFunction(call).Name == "llvm.experimental.stackmap"
}
