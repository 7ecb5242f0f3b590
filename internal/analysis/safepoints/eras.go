package safepoints

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An Era is a stretch of execution in which nothing moves. It begins at the entry, after a
// collection, or at a block where two eras meet.
type Era int32

// Eras puts "the last collection" in SSA form, as if each collection assigned one variable.
// A collection then lies between a definition and its use just if the two are of different eras.
type Eras struct {
	f *ir.Func
	// before and after are by value, and opening is by block.
	before, after, opening []Era
	// witness has a collection that each era follows. That of a join lies below its immediate dominator.
	witness  []ir.Value
	joins    []ir.Block // of the last eras
	frontier ir.Frontier
	feeds    dense.Groups[Era, Era]
}

// NewEras returns the eras of f as it is now. They last until the next are made.
// The entry's is 0, and the reachable collections begin those from 1 on, in order.
func NewEras(f *ir.Func, collections []ir.Value) *Eras {
	e := ir.Scratch[Eras](f)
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
		era := e.opening[b]
		if era == 0 && b != f.Entry() {
			era = e.Closing(f.Dominators().Parent(b))
			e.opening[b] = era
		}
		for v := range f.Instrs(b) {
			e.before[v] = era
			if e.after[v] != 0 {
				era = e.after[v]
			}
			e.after[v] = era
		}
	}
	e.findWitnesses(joins)
	return e
}

func (e *Eras) begin(witness ir.Value) Era {
	e.witness = append(e.witness, witness)
	return Era(len(e.witness) - 1)
}

// Opening returns the era at the top of b.
func (e *Eras) Opening(b ir.Block) Era { return e.opening[b] }

// Closing returns the era on the edges out of b.
func (e *Eras) Closing(b ir.Block) Era { return e.after[e.f.Last(b)] }

func (e *Eras) findWitnesses(joins []ir.Block) {
	e.feeds.Reset()
	for _, b := range joins {
		above := e.Closing(e.f.Dominators().Parent(b))
		for _, pred := range e.f.Preds(b) {
			if era := e.Closing(pred); era != above {
				e.feeds.Add(era, e.opening[b])
			}
		}
	}
	e.feeds.Finish(len(e.witness))
	queue := make([]Era, 0, len(e.witness))
	for era := Era(1); int(era) < len(e.witness)-len(joins); era++ {
		queue = append(queue, era)
	}
	for i := 0; i < len(queue); i++ {
		for _, join := range e.feeds.Of(queue[i]) {
			if e.witness[join] == 0 {
				e.witness[join], queue = e.witness[queue[i]], append(queue, join)
			}
		}
	}
}

// Of returns the era in which a parameter or an instruction gets its value.
func (e *Eras) Of(v ir.Value) Era { return e.after[v] }

// At returns the era in which a use reads its operand. A phi reads on the edge, after an invoke.
func (e *Eras) At(use ir.Use) Era {
	if e.f.Op(use.User) == ir.OpPhi {
		return e.Closing(e.f.Targets(use.User)[use.Index])
	}
	return e.before[use.User]
}

// Witness returns a collection that an era follows, or 0 for the first.
func (e *Eras) Witness(era Era) ir.Value { return e.witness[era] }

// Crossed returns a collection that may run between a use and the definition of its operand, or 0 if none can.
func (e *Eras) Crossed(use ir.Use) ir.Value {
	operand, era := e.f.Arg(use.User, int(use.Index)), e.At(use)
	if !e.f.Op(operand).IsLocal() || e.Of(operand) == era {
		return 0
	}
	return e.witness[era]
}

// Before returns the era in which an instruction starts.
func (e *Eras) Before(v ir.Value) Era { return e.before[v] }

// Len returns a bound on the eras.
func (e *Eras) Len() int { return len(e.witness) }

// Join returns the block at whose top an era begins, or 0 if it begins otherwise.
func (e *Eras) Join(era Era) ir.Block {
	if i := int(era) - len(e.witness) + len(e.joins); i >= 0 {
		return e.joins[i]
	}
	return 0
}
