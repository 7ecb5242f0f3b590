package polls

// Back edges are split all at once, and each header's phis are then mended in
// one sweep, so that a header with many latches costs no more than its size.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type edgeSplitter struct {
	byHeader dense.Groups[ir.Block, splitEdge]
	// via has the new block on an edge: by header while splitting, by latch while mending.
	via     dense.Table[ir.Block, ir.Block]
	seen    dense.Set[ir.Block]
	headers []ir.Block
}

type splitEdge struct{ latch, via ir.Block }

// split gives the back edges of each latch a block of their own, and appends the places for their polls to sites.
func (s *edgeSplitter) split(f *ir.Func, loops *ir.Loops, latches []latch, sites []ir.Value) []ir.Value {
	s.byHeader.Reset()
	numBlocks := f.NumBlocks()
	s.via.Reset(numBlocks)
	for _, l := range latches {
		if s.findHeaders(f, loops, l.block) {
			sites = s.splitLatch(f, l.block, sites)
		} else {
			sites = append(sites, f.Last(l.block))
		}
	}
	s.byHeader.Finish(numBlocks)
	for header := range ir.Block(numBlocks) {
		if edges := s.byHeader.Of(header); len(edges) > 0 {
			s.mendPhis(f, header, edges)
		}
	}
	return sites
}

// findHeaders lists the targets of b's back edges, and reports whether all those edges can be split.
func (s *edgeSplitter) findHeaders(f *ir.Func, loops *ir.Loops, b ir.Block) bool {
	s.headers = s.headers[:0]
	s.seen.Reset(f.NumBlocks())
	for _, succ := range f.Succs(b) {
		if loops.IsBackEdge(b, succ) && s.seen.Add(succ) {
			s.headers = append(s.headers, succ)
		}
	}
	op := f.Op(f.Last(b))
	return op != ir.OpIndirectBr && op != ir.OpCallBr &&
		!slices.ContainsFunc(s.headers, func(header ir.Block) bool { return f.Op(f.FirstNonPhi(header)).IsPad() })
}

func (s *edgeSplitter) splitLatch(f *ir.Func, b ir.Block, sites []ir.Value) []ir.Value {
	branch := f.Last(b)
	loopID := f.Attachment(branch, "llvm.loop")
	for _, header := range s.headers {
		via := f.NewBlock()
		f.PlaceBlock(via, f.NextBlock(b), f.Pos(branch))
		if len(f.Targets(branch)) == 1 {
			f.NameBlockAfter(via, b, ".split")
		} else {
			f.NameBlockAfter(via, b, "."+f.BlockName(header)+"_crit_edge")
		}
		jump := f.AppendJump(via, header)
		f.CopyLocation(jump, branch)
		if loopID != "" {
			f.Attach(jump, ir.Attachment{Kind: "llvm.loop", Node: loopID})
		}
		s.via.Set(header, via)
		s.byHeader.Add(header, splitEdge{b, via})
		sites = append(sites, jump)
	}
	for i, target := range f.Targets(branch) {
		if via := s.via.Get(target); via != 0 {
			f.SetTarget(branch, i, via)
		}
	}
	for _, header := range s.headers {
		s.via.Set(header, 0)
	}
	return sites
}

func (s *edgeSplitter) mendPhis(f *ir.Func, header ir.Block, edges []splitEdge) {
	for _, edge := range edges {
		s.via.Set(edge.latch, edge.via)
	}
	for phi := range f.Phis(header) {
		s.seen.Reset(f.NumBlocks())
		f.FilterIncoming(phi, func(i int) bool {
			via := s.via.Get(f.Targets(phi)[i])
			if via == 0 {
				return true
			}
			f.SetTarget(phi, i, via)
			return s.seen.Add(via) // several edges of a switch have become one
		})
	}
	for _, edge := range edges {
		s.via.Set(edge.latch, 0)
	}
}
