package irdiff

// Frame roots are compared as relocates are. A frame record is taken for a live set
// of words, apart from the call's own id and deopt operands, and a load from a
// frame for a copy of the pointer that was stored there.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A frameWord is an offset in the region that starts at a value.
type frameWord struct {
	region ir.Value
	offset int64
}

// frames is what one function does with frame roots.
type frames struct {
	records   map[ir.Value]gc.Record // by statepoint; a damaged one is left as plain operands
	isRegion  map[ir.Value]bool
	relocates bool
	// stored has, by load from a region, the value last stored there in the order of the walk. It is a guess.
	stored map[ir.Value]ir.Value
}

func (s *side) findFrames() {
	f := &s.f
	s.frames = frames{records: map[ir.Value]gc.Record{}, isRegion: map[ir.Value]bool{}, stored: map[ir.Value]ir.Value{}}
	for v := range f.AllInstrs() {
		s.frames.relocates = s.frames.relocates || f.Intrinsic(v) == ir.GCRelocate
		if !gc.HasRecord(f, v) {
			continue
		}
		if record, err := gc.ReadRecord(f, v); err == nil {
			s.frames.records[v] = record
			for _, region := range record.Regions {
				s.frames.isRegion[region.Start] = true
			}
		}
	}
	if len(s.frames.records) == 0 {
		return
	}
	contents := map[frameWord]ir.Value{}
	for _, b := range s.order {
		for v := range f.Instrs(b) {
			word, isInFrame := s.accessedWord(v)
			if isInFrame && f.Op(v) == ir.OpStore {
				contents[word] = f.Arg(v, 0)
			} else if isInFrame {
				s.frames.stored[v] = contents[word]
			}
		}
	}
}

// accessedWord returns the word of a region that a plain load or store names outright.
func (s *side) accessedWord(v ir.Value) (frameWord, bool) {
	f := &s.f
	if op := f.Op(v); op != ir.OpLoad && op != ir.OpStore || f.Flags(v)&(ir.Volatile|ir.Atomic) != 0 {
		return frameWord{}, false
	}
	word, isConstant := frameWord{region: f.Arg(v, len(f.Args(v))-1)}, true
	if address := word.region; f.Op(address) == ir.OpGEP && s.frames.isRegion[f.Arg(address, 0)] {
		word.region = f.Arg(address, 0)
		word.offset, isConstant = f.ConstantOffset(address)
	}
	return word, isConstant && s.frames.isRegion[word.region]
}

// onlyFramedSide returns the side that has frame roots if the other has relocates alone, and otherwise nil.
func (c *comparison) onlyFramedSide() *side {
	for _, s := range [...]*side{c.a, c.b} {
		if other := c.other(s); len(s.frames.records) > 0 && len(other.frames.records) == 0 && other.frames.relocates {
			return s
		}
	}
	return nil
}

// checkRecords reports the words that only one of two statepoints has live.
func (c *comparison) checkRecords(x, y ir.Value) {
	if len(c.a.frames.records) > 0 || len(c.b.frames.records) > 0 {
		c.checkRegions(c.a, x, y)
		c.checkRegions(c.b, y, x)
	}
}

func (c *comparison) checkRegions(s *side, call, otherCall ir.Value) {
	other := c.other(s)
	type key struct {
		start                       int32
		size, offset, count, stride int64
	}
	others := map[key][]gc.Region{}
	for _, region := range other.frames.records[otherCall].Regions {
		if k := (key{other.id(region.Start), region.Size, region.Offset, region.Count, region.Stride}); k.start != 0 {
			others[k] = append(others[k], region)
		}
	}
	for _, region := range s.frames.records[call].Regions {
		k, name := key{s.id(region.Start), region.Size, region.Offset, region.Count, region.Stride}, s.f.Describe(region.Start)
		var counterpart gc.Region
		if len(others[k]) > 0 {
			counterpart, others[k] = others[k][0], others[k][1:]
		}
		if slices.Equal(region.Live, counterpart.Live) {
			continue
		}
		for i := range region.Live.All() {
			if !counterpart.Live.Has(i) {
				c.report(LiveSet, s, s.f.Pos(call), other.f.Pos(otherCall), "word %d of %s is live at %s only in %s", i, name, s.subject(call), s.name)
			}
		}
	}
}
