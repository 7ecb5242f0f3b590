package pipeline

import (
	"context"
	"errors"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Unique ids count up from 1 in source order, passing over those that the module
// uses already. Where a function's ids start depends on all functions before it,
// so a dry run first counts the statepoints of each.

// allotIDs returns the ids for each function, by its position, or nil if config asks for none.
func allotIDs(ctx context.Context, source string, config Config) (map[diag.Pos][]uint64, error) {
	if !config.UniqueIDs {
		return nil, nil
	}
	config.Reader, config.SkipVerify, config.UniqueIDs = NativeReader, true, false
	config.Rewrite.Trace, config.Rewrite.Observe = nil, nil
	input, err := Load(source, &config)
	if err != nil {
		return nil, err
	}
	functions := input.Functions()
	demands := make([]idDemand, len(functions))
	// The real run reports what is wrong with a function, if it is asked for that function.
	_, err = Watch(ctx, input, &config, functions, func(*gc.Leaves) Watcher { return &idCounter{demands: demands} })
	if err != nil && !errors.Is(err, ErrFailed) {
		return nil, err
	}
	taken := map[uint64]bool{gc.DefaultStatepointID: true}
	for _, demand := range demands {
		for _, id := range demand.taken {
			taken[id] = true
		}
	}
	ids, next := map[diag.Pos][]uint64{}, uint64(1)
	for i, g := range functions {
		var own []uint64
		for ; len(own) < demands[i].wanted; next++ {
			if !taken[next] {
				own = append(own, next)
			}
		}
		ids[g.Pos] = own
	}
	return ids, nil
}

// An idDemand has the ids that a function uses, and counts those that it needs.
type idDemand struct {
	taken  []uint64
	wanted int
}

type idCounter struct {
	demands []idDemand
	current *idDemand
}

func (c *idCounter) Read(index int, f *ir.Func) {
	c.current = &c.demands[index]
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() {
			continue
		}
		if id, isOwn := gc.OwnStatepointID(f, v); isOwn {
			c.current.taken = append(c.current.taken, id)
		}
		if makesRecord(f, v) && len(f.CallArgs(v)) > 0 {
			id, _ := f.IntValue(f.Arg(v, 0))
			c.current.taken = append(c.current.taken, uint64(id))
		}
	}
}

// makesRecord reports whether a call puts a record in the stack map, under the id that is its first argument.
func makesRecord(f *ir.Func, call ir.Value) bool {
	intrinsic := f.Intrinsic(call)
	return intrinsic == ir.GCStatepoint || intrinsic == ir.Patchpoint ||
		intrinsic == ir.OtherIntrinsic && f.CalledFunction(call).Name == "llvm.experimental.stackmap"
}

func (c *idCounter) Trace(point rewrite.TracePoint, analysis *rewrite.Analysis) {
	if point != rewrite.LiveSetsFound {
		return
	}
	for _, site := range analysis.Sites {
		if _, isOwn := gc.OwnStatepointID(analysis.Func, site); !isOwn {
			c.current.wanted++
		}
	}
}

func (*idCounter) Rewriting(*ir.Func) {}
func (*idCounter) Done(*ir.Func)      {}
