package reader

// Most instructions are spelled like an earlier one but for the locals that they name.
// The spelling with those names cut out is a skeleton. Once the parser has read a skeleton
// twice it keeps the result as a form, and later instructions are copied from that
// without making tokens. Only what the parser has accepted can become a form.

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// The bounds on the memory of forms.
const (
	longestSkeleton = 1 << 10
	mostModelValues = 1 << 14
)

// A form is the instruction that a skeleton stands for.
type form struct {
	holes []hole
	// model is in forms.models, and recent is a copy in the body whose serial number is given.
	model, recent ir.Value
	body          uint32
}

// A hole is the place of a name: an operand of a type or, if that is nil, the next target.
type hole struct {
	typ     *ir.Type
	operand int
}

type forms struct {
	bySkeleton map[string]*form
	models     ir.Func
	seed       maphash.Seed
	seenOnce   [1 << 12]uint16 // hashes of skeletons
	body       uint32

	// The instruction at hand: its skeleton, its names, and where it ends, or 0 if it has no skeleton.
	skeleton []byte
	names    []extent
	end      int
}

type extent struct{ start, end int }

func (s *forms) startBody(m *ir.Module) {
	s.body++
	if s.bySkeleton == nil || s.models.NumValues() > mostModelValues {
		s.bySkeleton, s.seed = map[string]*form{}, maphash.MakeSeed()
		s.models.Reset(m, nil)
	}
}

// skeletonStop returns the offset of the first '%', '!' or control character from i on,
// or -1 if the end of text comes too soon. It tests eight bytes at a time.
func skeletonStop(text string, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		sigils := (word | ('%'^'!')*ones) ^ '%'*ones // zero in the bytes that are either
		if stops := ((sigils - ones) | (word - ' '*ones)) &^ word & tops; stops != 0 {
			return i + bits.TrailingZeros64(stops)/8
		}
	}
	return -1
}

// cutSkeleton takes apart the text from i to the end of the line or the first attachment.
func (p *parser) cutSkeleton(i int) {
	s := &p.body.forms
	skeleton, names, end := s.skeleton[:0], s.names[:0], 0
	for len(skeleton) < longestSkeleton {
		stop := skeletonStop(p.src[:min(i+longestSkeleton, len(p.src))], i)
		if stop < 0 {
			break
		}
		if p.src[stop] != '%' {
			end = stop
			if p.src[stop] == '!' {
				end = max(stop-len(", "), i)
			}
			skeleton = append(skeleton, p.src[i:end]...)
			break
		}
		skeleton = append(skeleton, p.src[i:stop+1]...)
		i = p.plainNameEnd(stop + 1)
		if i == stop+1 {
			break
		}
		names = append(names, extent{stop, i})
	}
	s.skeleton, s.names, s.end = skeleton, names, end
}

// copyForm reads the instruction whose opcode is at start, up to its attachments, if it has a known form.
// If not it returns 0, and consumes nothing.
func (p *parser) copyForm(start int) ir.Value {
	f, state, s := p.f, p.body, &p.body.forms
	p.cutSkeleton(start)
	if s.end == 0 {
		return 0
	}
	known := s.bySkeleton[string(s.skeleton)]
	if known == nil {
		return 0
	}
	from, model := f, known.recent
	if known.body != s.body {
		from, model = &s.models, known.model
	}
	before, args, targets := p.lexer, p.valueStack, state.targets
	for _, arg := range from.Args(model) {
		if from != f && arg != 0 {
			arg = f.ImportConstant(from, arg)
		}
		args = append(args, arg)
	}
	for i, hole := range known.holes {
		p.start, p.end = s.names[i].start, s.names[i].end
		if hole.typ == nil {
			targets = append(targets, p.currentBlock())
		} else {
			args[hole.operand] = p.currentLocal(hole.typ)
		}
	}
	p.valueStack, state.targets = args[:0], targets[:0]
	p.seek(s.end)
	if !p.isPastOperands() {
		p.lexer = before
		return 0
	}
	v := p.define(from.Op(model), from.Type(model), args...)
	f.CopyDetails(v, from, model)
	state.targets = targets
	known.recent, known.body = v, s.body
	return v
}

// isPastOperands reports whether the current token is one that no instruction can take as more of its operands.
func (p *parser) isPastOperands() bool {
	switch p.tok {
	case tokLocal, tokLocalNumber, tokLabel, tokDebugRecord, '}':
		return true
	case tokWord:
		return opNamed(p.text()) != ir.OpInvalid || flagNamed(p.text())&ir.TailKinds != 0
	case ',':
		return strings.HasPrefix(p.src[p.end:], " !") && classes[p.at(p.end+2)]&(wordByte|digit) == wordByte
	}
	return false
}

// learnForm is told of the instruction that was just parsed, up to its attachments, from the skeleton at hand.
func (p *parser) learnForm(v ir.Value) {
	f, s := p.f, &p.body.forms
	end := p.prevEnd
	if p.body.ateComma {
		end -= len(",")
	}
	// Whether a musttail call is valid depends on its function.
	if end != s.end || p.body.ateComma && p.src[s.end] != ',' || f.Flags(v)&ir.MustTail != 0 || !s.isRepeat() {
		return
	}
	// Any other name is that of a type, or lies in a string or a constant.
	holes, ok := holesOf(f, v, len(p.body.targets))
	if !ok || len(holes) != len(s.names) {
		return
	}
	args := make([]ir.Value, len(f.Args(v)))
	for i, arg := range f.Args(v) {
		if !isNamed(f.Op(arg)) {
			args[i] = s.models.ImportConstant(f, arg)
		}
	}
	s.bySkeleton[string(s.skeleton)] = &form{holes, s.models.Import(f, v, args...), v, s.body}
}

// isRepeat reports whether the skeleton at hand has probably been seen before, and is worth its memory.
func (s *forms) isRepeat() bool {
	hash := maphash.Bytes(s.seed, s.skeleton)
	entry, mark := &s.seenOnce[hash%uint64(len(s.seenOnce))], uint16(hash>>48)
	isRepeat := *entry == mark
	*entry = mark
	return isRepeat && s.models.NumValues() <= mostModelValues
}

// isNamed reports whether an operand of this kind is a local, which may be one that is defined further down.
func isNamed(op ir.Op) bool { return op.IsLocal() || op == ir.OpInvalid }

// holesOf returns the places of the locals of v in the order of its text. It fails if v has metadata for an operand.
func holesOf(f *ir.Func, v ir.Value, targets int) (holes []hole, ok bool) {
	for i, arg := range f.Args(v) {
		switch op := f.Op(arg); {
		case op == ir.OpMetadataText || f.Type(arg) == ir.Label:
			return nil, false
		case isNamed(op) && f.Op(v).IsCall() && i == len(f.Args(v))-1:
			holes = slices.Insert(holes, 0, hole{f.Type(arg), i})
		case isNamed(op):
			holes = append(holes, hole{f.Type(arg), i})
		}
		if f.Op(v) == ir.OpPhi {
			holes = append(holes, hole{})
			targets--
		}
	}
	return append(holes, make([]hole, targets)...), true
}
