package ir

import "github.com/rs4gc/rs4gc/internal/support/dense"

// PhiInputs lists, for each block, the phi operands that arrive from it: these
// are used at its end. Asking each phi instead would be quadratic in a large join.
type PhiInputs struct {
	firstEdge []int32 // by block; edges are numbered by source and then by slot
	slots     []int32 // by predecessor of the block at hand
	byEdge    dense.Groups[int32, Use]
}

// Compute finds the phi operands that wanted accepts.
func (p *PhiInputs) Compute(f *Func, wanted func(Value) bool) {
	p.firstEdge, p.slots = dense.Zeroed(p.firstEdge, f.NumBlocks()+1), dense.Zeroed(p.slots, f.NumBlocks())
	for b := range Block(f.NumBlocks()) {
		p.firstEdge[b+1] = p.firstEdge[b] + int32(len(f.Succs(b)))
	}
	p.byEdge.Reset()
	for _, b := range f.Blocks() {
		if f.Op(f.First(b)) != OpPhi {
			continue
		}
		slots := f.PredSlots(b)
		for i, pred := range f.Preds(b) {
			p.slots[pred] = slots[i] // the oldest edge comes last
		}
		for phi := range f.Phis(b) {
			args := f.Args(phi)
			for i, pred := range f.Targets(phi) {
				if wanted(args[i]) {
					p.byEdge.Add(p.firstEdge[pred]+p.slots[pred], Use{phi, int32(i)})
				}
			}
		}
	}
	p.byEdge.Finish(int(p.firstEdge[f.NumBlocks()]))
}

// From returns the operands that arrive from b, by successor and then by phi.
func (p *PhiInputs) From(b Block) []Use { return p.byEdge.Between(p.firstEdge[b], p.firstEdge[b+1]) }
