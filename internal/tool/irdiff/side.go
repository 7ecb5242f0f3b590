package irdiff

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A side is one of the two modules, and what is known of its current function.
type side struct {
	speller
	index  int
	name   string
	bodies *reader.BodyReader

	f             ir.Func
	order         []ir.Block
	blockPartners []ir.Block
	outlines      []uint64
	values        []valueFacts
	frames        frames
	operandPool   []ir.Value
	edges         []int
}

type valueFacts struct {
	role role
	// label is that of an instruction, or the symbol of a constant.
	label symbol
	// likeness is the label less its debug information.
	likeness   symbol
	start, end int32 // of its operands
	partner    ir.Value
	// place is the same on both sides for instructions that may be partners; 0 if none can be.
	place int32
	// origin is the value of the program before the rewrite that this one stands for.
	origin ir.Value
	// shape and usage are hashes of what an unpaired value is made from and is used by.
	shape, usage uint64
}

// walkOrder lists the reachable blocks in reverse postorder, and then the others.
func walkOrder(order []ir.Block, f *ir.Func) []ir.Block {
	order = append(order, f.ReversePostorder()...)
	for _, b := range f.Blocks() {
		if !f.IsReachable(b) {
			order = append(order, b)
		}
	}
	return order
}

func (s *side) read(g *ir.Global) error {
	if err := s.bodies.Read(g, &s.f); err != nil {
		return &ReadError{s.index, err}
	}
	upgrade(&s.f)
	s.order = walkOrder(s.order[:0], &s.f)
	s.blockPartners = dense.Zeroed(s.blockPartners, s.f.NumBlocks())
	s.values = dense.Zeroed(s.values, s.f.NumValues())
	s.findFrames()
	return nil
}

// takeApart finds the label and operands of every instruction.
func (s *side) takeApart() {
	s.operandPool = s.operandPool[:0]
	for v := range s.f.AllInstrs() {
		facts := &s.values[v]
		facts.role = s.roleOf(v)
		label := s.labelOf(v)
		facts.label = s.symbols.ofLabel(label)
		facts.likeness = facts.label
		if label.debug != "" {
			facts.likeness = s.symbols.ofLabel(label.withoutDebug())
		}
		facts.start = int32(len(s.operandPool))
		s.operandPool = s.appendOperands(s.operandPool, v)
		facts.end = int32(len(s.operandPool))
	}
}

func (s *side) operands(v ir.Value) []ir.Value {
	return s.operandPool[s.values[v].start:s.values[v].end]
}

func (s *side) partner(v ir.Value) ir.Value { return s.values[v].partner }

// id is equal on both sides for partners and for equal constants. It is 0 for an unpaired local.
func (s *side) id(v ir.Value) int32 {
	facts := &s.values[v]
	switch {
	case !s.f.Op(v).IsLocal():
		if facts.label == 0 {
			facts.label = s.constant(&s.f, v)
		}
		return -int32(facts.label)
	case s.index == 0 && facts.partner != 0:
		return int32(v)
	}
	return int32(facts.partner)
}

// blockID is to blocks what id is to values.
func (s *side) blockID(b ir.Block) int32 {
	if s.index == 0 && s.blockPartners[b] != 0 {
		return int32(b)
	}
	return int32(s.blockPartners[b])
}

// origin returns what v is a relocation, reload, clone or merged copy of; else v itself.
func (s *side) origin(v ir.Value) ir.Value {
	return cmp.Or(s.values[v].origin, v)
}

// maxOriginRounds bounds the work on deep nests of loops. Origins only guide
// matching and word messages, so stopping early hides no difference.
const maxOriginRounds = 8

// findOrigins numbers values optimistically, in rounds: a phi whose known inputs
// have one origin has that origin, and so have equal derivations of equal origins.
func (s *side) findOrigins() {
	derivations := map[uint64]ir.Value{}
	var ofPhis []ir.Value
	for round, changed := 0, true; changed && round < maxOriginRounds; round++ {
		changed = false
		clear(derivations)
		for _, b := range s.order {
			// The phis of a block change at once, so that their order does not matter.
			ofPhis = ofPhis[:0]
			for phi := range s.f.Phis(b) {
				ofPhis = append(ofPhis, s.originOfPhi(phi))
			}
			i := 0
			for v := range s.f.Instrs(b) {
				origin := v
				switch role := s.values[v].role; {
				case i < len(ofPhis):
					origin = ofPhis[i]
				case role == relocation:
					origin = s.origin(s.operands(v)[relocatedDerived])
				case role == reload && s.frames.stored[v] != 0:
					origin = s.origin(s.frames.stored[v])
				case role == derivation:
					origin = s.originOfDerivation(v, derivations)
				}
				changed = changed || s.values[v].origin != origin
				s.values[v].origin = origin
				i++
			}
		}
	}
}

func (s *side) originOfPhi(phi ir.Value) ir.Value {
	var common ir.Value
	for _, input := range s.operands(phi) {
		origin := s.origin(input)
		switch isUnseen := s.f.Op(input).IsInstruction() && s.values[input].origin == 0; {
		case isUnseen || origin == phi:
		case common != 0 && origin != common || !s.f.Op(origin).IsLocal():
			return phi
		default:
			common = origin
		}
	}
	return cmp.Or(common, phi)
}

func (s *side) originOfDerivation(v ir.Value, known map[uint64]ir.Value) ir.Value {
	key := uint64(s.values[v].label)
	for _, operand := range s.operands(v) {
		if s.f.Op(operand).IsLocal() {
			key = mix(key, uint64(s.origin(operand)))
		} else {
			key = mix(key, uint64(s.id(operand)))
		}
	}
	if first := known[key]; first != 0 && s.f.IsReachable(s.f.BlockOf(v)) && s.f.Dominators().Dominates(s.f.BlockOf(first), s.f.BlockOf(v)) {
		return first
	}
	known[key] = v
	return v
}

// mix folds x into a hash.
func mix(hash, x uint64) uint64 {
	hash = (hash*0x9E3779B97F4A7C15 ^ x) + 0x632BE59BD9B4E019
	hash = (hash ^ hash>>32) * 0xD6E8FEB86659FD93
	return hash ^ hash>>29
}
