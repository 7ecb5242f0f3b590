package safepoints

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An Epoch is a stretch of execution in which nothing moves. It begins at the entry, after a
// collection, or at a block where two epochs meet.
type Epoch int32

// Epochs puts "the last collection" in SSA form, as if each collection assigned one variable.
// A collection then lies between a definition and its use just if the two are of different epochs.
type Epochs struct {
	f *ir.Func
	// before and after are by value, and opening is by block.
	before, after, opening []Epoch
	// witness has a collection that each epoch follows. That of a join lies below its immediate dominator.
	witness  []ir.Value
	joins    []ir.Block // of the last epochs
	frontier ir.Frontier
	feeds    dense.Groups[Epoch, Epoch]
}

// NewEpochs returns the epochs of f as it is now. They last until the next are made.
// The entry's is 0, and the reachable collections begin those from 1 on, in order.
func NewEpochs(f *ir.Func, collections []ir.Value) *Epochs {
	e := ir.Scratch[Epochs](f)
	e.f, e.witness = f, append(e.witness[:0], 0)
	e.before, e.after = dense.Zeroed(e.before, f.NumValues()), dense.Zeroed(e.after, f.NumValues())
	e.opening = dense.Zeroed(e.opening, f.NumBlocks())
	var blocks []ir.Block
	for _, call := range collections {
		if b := f.BlockOf(call); f.IsReachable(b) {
			e.after[call], blocks = e.begin(call), append(blocks, b)
		}
	}
	e.frontier.Start(f, blocks)
	e.frontier.IncludeAll(f)
	joins := e.frontier.FindJoins(f, blocks)
	e.joins = append(e.joins[:0], joins...)
	for _, b := range joins {
		e.opening[b] = e.begin(0)
	}
	for _, b := range f.ReversePostorder() {
		epoch := e.opening[b]
		if epoch == 0 && b != f.Entry() {
			epoch = e.Closing(f.Dominators().Parent(b))
			e.opening[b] = epoch
		}
		for v := range f.Instrs(b) {
			e.before[v] = epoch
			if e.after[v] != 0 {
				epoch = e.after[v]
			}
			e.after[v] = epoch
		}
	}
	e.findWitnesses(joins)
	return e
}

func (e *Epochs) begin(witness ir.Value) Epoch {
	e.witness = append(e.witness, witness)
	return Epoch(len(e.witness) - 1)
}

// Opening returns the epoch at the top of b.
func (e *Epochs) Opening(b ir.Block) Epoch { return e.opening[b] }

// Closing returns the epoch on the edges out of b.
func (e *Epochs) Closing(b ir.Block) Epoch { return e.after[e.f.Last(b)] }

func (e *Epochs) findWitnesses(joins []ir.Block) {
	e.feeds.Reset()
	for _, b := range joins {
		above := e.Closing(e.f.Dominators().Parent(b))
		for _, pred := range e.f.Preds(b) {
			if epoch := e.Closing(pred); epoch != above {
				e.feeds.Add(epoch, e.opening[b])
			}
		}
	}
	e.feeds.Finish(len(e.witness))
	queue := make([]Epoch, 0, len(e.witness))
	for epoch := Epoch(1); int(epoch) < len(e.witness)-len(joins); epoch++ {
		queue = append(queue, epoch)
	}
	for i := 0; i < len(queue); i++ {
		for _, join := range e.feeds.Of(queue[i]) {
			if e.witness[join] == 0 {
				e.witness[join], queue = e.witness[queue[i]], append(queue, join)
			}
		}
	}
}

// Of returns the epoch in which a parameter or an instruction gets its value.
func (e *Epochs) Of(v ir.Value) Epoch { return e.after[v] }

// At returns the epoch in which a use reads its operand. A phi reads on the edge, after an invoke.
func (e *Epochs) At(use ir.Use) Epoch {
	if e.f.Op(use.User) == ir.OpPhi {
		return e.Closing(e.f.Targets(use.User)[use.Index])
	}
	return e.before[use.User]
}

// Witness returns a collection that an epoch follows, or 0 for the first.
func (e *Epochs) Witness(epoch Epoch) ir.Value { return e.witness[epoch] }

// Crossed returns a collection that may run between a use and the definition of its operand, or 0 if none can.
func (e *Epochs) Crossed(use ir.Use) ir.Value {
	operand, epoch := e.f.Arg(use.User, int(use.Index)), e.At(use)
	if !e.f.Op(operand).IsLocal() || e.Of(operand) == epoch {
		return 0
	}
	return e.witness[epoch]
}

// Before returns the epoch in which an instruction starts.
func (e *Epochs) Before(v ir.Value) Epoch { return e.before[v] }

// Len returns a bound on the epochs.
func (e *Epochs) Len() int { return len(e.witness) }

// Join returns the block at whose top an epoch begins, or 0 if it begins otherwise.
func (e *Epochs) Join(epoch Epoch) ir.Block {
	if i := int(epoch) - len(e.witness) + len(e.joins); i >= 0 {
		return e.joins[i]
	}
	return 0
}
