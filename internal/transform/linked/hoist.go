package linked

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A hoister finds the loops all of whose calls have one live word, which can then be stored once, above the loop.
type hoister struct {
	// words has, by loop, what its calls agree on, and runs how often they run.
	words []ir.Value
	runs  []float64
	// atEnd has the word to store at the end of a block.
	atEnd dense.Table[ir.Block, ir.Value]
}

func (l *linker) hoist() {
	f, h, frequencies := l.f, &l.hoister, l.placer.frequencies
	h.atEnd.Reset(f.NumBlocks())
	loops := frequencies.Loops()
	h.words, h.runs = dense.Zeroed(h.words, loops.Len()), dense.Zeroed(h.runs, loops.Len())
	for loop := ir.Loop(loops.Len() - 1); loop > 0; loop-- {
		for _, b := range loops.OwnBlocks(loop) {
			for _, e := range l.events.Of(b) {
				if e.kind == rootedCall || e.kind == rootlessCall && l.placer.atTop.Has(b) && l.placer.atEnd.Has(b) {
					h.words[loop], h.runs[loop] = meet(h.words[loop], e.live), h.runs[loop]+frequencies.Of(b)
				}
			}
		}
		parent := loops.Parent(loop)
		h.words[parent], h.runs[parent] = meet(h.words[parent], h.words[loop]), h.runs[parent]+h.runs[loop]
		if h.words[loop] <= unreached {
			continue
		}
		above := f.Dominators().Parent(loops.Header(loop))
		if f.Op(f.Last(above)) == ir.OpBr && !loops.Contains(loop, above) && frequencies.Of(above) < h.runs[loop] {
			h.atEnd.Set(above, h.words[loop])
		}
	}
}
