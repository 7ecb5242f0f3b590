package check

// This file follows the chain of linked frames through a function. It is a forward analysis of what
// the head and the header words of each frame hold, which is a value that all paths agree on, or unknown:
//
//	                                              head       previous    live
//	%old = load @rs4gc_chain                      callers'   unknown     unknown
//	store %old, %frame                            callers'   callers'    unknown
//	store %frame, @rs4gc_chain                    %frame     callers'    unknown
//	store 0b101, (%frame + 8)                     %frame     callers'    0b101
//	call                                          the record: word 1 of the slots of %frame
//	landingpad                                    unknown    callers'    0b101
//
// At a call the head must lead, through frames of this function, to that of the callers, and at an exit it
// must be that. There are several frames where an optimizer has inlined one function into another.

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A cell is a word of an alloca. The zero cell is the head.
type cell struct {
	memory ir.Value
	offset int64
}

// high stands for all of a live word but its low byte, which code for x86 stores by itself.
func (at cell) high() cell { return cell{at.memory, at.offset + 1} }

// A word holds an address, a constant, or one of these.
const (
	unknownWord ir.Value = 0
	callersHead ir.Value = -1
)

// A chainState has the cells that are known.
type chainState map[cell]ir.Value

type chainFault struct {
	at  ir.Value
	err error
}

type chain struct {
	f *ir.Func
	// regionsAt has the record of each safepoint, in a function that uses the chain.
	regionsAt map[ir.Value][]gc.Region
	// isLink has the stores of an address into the head or a frame.
	isLink map[ir.Value]bool
	faults []chainFault

	wordSize int64
	isX86    bool
	// isFrame has the allocas that are given the head or are put there.
	isFrame map[ir.Value]bool
	frames  []ir.Value
	// results has what each load and phi gives, once it is reached.
	results     map[ir.Value]ir.Value
	descriptors map[*ir.Global][]gc.LinkedRegion
}

func (c *chain) follow(t *safepointir.Timeline) {
	f := t.Func
	*c = chain{f: f, wordSize: gc.WordSize(f.Module), isFrame: map[ir.Value]bool{}}
	if !c.findFrames() {
		return
	}
	c.regionsAt, c.isLink, c.results = map[ir.Value][]gc.Region{}, map[ir.Value]bool{}, map[ir.Value]ir.Value{}
	arch := facts.ParseTarget(f.Module.Triple).Arch()
	c.isX86 = arch == facts.X86_64 || arch == facts.X86
	c.descriptors = map[*ir.Global][]gc.LinkedRegion{}
	entries := c.solve(t)
	for _, call := range t.Safepoints {
		if f.Intrinsic(call) != ir.GCStatepoint && (len(c.isFrame) > 0 || gc.IsLinkedCall(f, call)) {
			c.regionsAt[call] = nil
		}
	}
	for _, b := range t.Live {
		c.transfer(b, maps.Clone(entries[b]), c.judge)
	}
}

// findFrames reports whether the function has to do with the chain.
func (c *chain) findFrames() (usesChain bool) {
	f := c.f
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() && gc.IsLinkedCall(f, v) {
			usesChain = true
		}
		if f.Op(v) != ir.OpStore {
			continue
		}
		frame := f.Arg(v, 0)
		if f.Op(frame) == ir.OpLoad && gc.IsHead(f, f.Arg(frame, 0)) {
			frame = f.Arg(v, 1)
		} else if !gc.SetsHead(f, v) {
			continue
		}
		if usesChain = true; f.Op(frame) == ir.OpAlloca && !c.isFrame[frame] {
			c.isFrame[frame], c.frames = true, append(c.frames, frame)
		}
	}
	return usesChain
}

// solve returns the state at the top of each block. It passes over all until nothing changes, since a result may be used far away.
func (c *chain) solve(t *safepointir.Timeline) []chainState {
	f := c.f
	entries := make([]chainState, f.NumBlocks())
	entries[f.Entry()] = chainState{{}: callersHead}
	for isSettled := false; !isSettled; {
		isSettled = true
		for _, b := range t.Live {
			if entries[b] == nil {
				continue
			}
			exit := maps.Clone(entries[b])
			isSettled = !c.transfer(b, exit, nil) && isSettled
			for _, succ := range f.Succs(b) {
				switch known := len(entries[succ]); {
				case !t.IsLiveEdge(b, succ):
				case entries[succ] == nil:
					entries[succ], isSettled = maps.Clone(exit), false
				default:
					maps.DeleteFunc(entries[succ], func(at cell, word ir.Value) bool { return !c.isSame(exit[at], word) })
					isSettled = isSettled && len(entries[succ]) == known
				}
			}
		}
	}
	return entries
}

func (c *chain) isSame(a, b ir.Value) bool {
	if a == b || a <= 0 || b <= 0 {
		return a == b
	}
	x, isInteger := c.f.IntValue(a)
	y, areIntegers := c.f.IntValue(b)
	return isInteger && areIntegers && x == y || c.f.Same(a, b)
}

// transfer reports whether what some load or phi gives has changed.
func (c *chain) transfer(b ir.Block, s chainState, visit func(ir.Value, chainState)) (changed bool) {
	f := c.f
	give := func(v, word ir.Value) {
		old, isReached := c.results[v]
		if isReached && !c.isSame(old, word) {
			word = unknownWord
		}
		c.results[v], changed = word, changed || !isReached || old != unknownWord && word == unknownWord
	}
	if pred := f.UniquePred(b); pred != 0 && f.Op(f.Last(pred)) == ir.OpInvoke && gc.ReturnsTwice(f, f.Last(pred)) {
		c.forgetLive(s)
	}
	for v := range f.Instrs(b) {
		if visit != nil {
			visit(v, s)
		}
		switch op := f.Op(v); {
		case op == ir.OpPhi && f.Type(v).Kind == ir.PointerKind:
			for _, input := range f.Args(v) {
				if word, isReached := c.wordOf(input); isReached {
					give(v, word)
				}
			}
		case op == ir.OpLoad && f.Type(v).Kind == ir.PointerKind:
			if at, isCell := c.cellAt(f.Arg(v, 0)); isCell {
				give(v, s[at])
			} else {
				give(v, unknownWord)
			}
		case op == ir.OpStore:
			c.store(v, s)
		case op.IsPad():
			delete(s, cell{})
		case op == ir.OpCall && gc.ReturnsTwice(f, v):
			c.forgetLive(s)
		}
	}
	return changed
}

// forgetLive is for a second return, which may come from any later call.
func (c *chain) forgetLive(s chainState) {
	maps.DeleteFunc(s, func(at cell, _ ir.Value) bool { return at == cell{} || at.offset/c.wordSize == gc.LiveWord })
}

func (c *chain) wordOf(v ir.Value) (word ir.Value, isReached bool) {
	switch op := c.f.Op(v); {
	case (op == ir.OpLoad || op == ir.OpPhi) && c.f.Type(v).Kind == ir.PointerKind:
		word, isReached = c.results[v]
		return word, isReached
	case op == ir.OpAlloca || op == ir.OpParam || op.IsConstant():
		return v, true
	}
	return unknownWord, true
}

func (c *chain) cellAt(address ir.Value) (at cell, isCell bool) {
	f := c.f
	for f.Op(address) == ir.OpGEP {
		offset, isConstant := f.ConstantOffset(address)
		if !isConstant {
			return at, false
		}
		address, at.offset = f.Arg(address, 0), at.offset+offset
	}
	if gc.IsHead(f, address) {
		return at, at.offset == 0
	}
	at.memory = address
	return at, c.isFrame[address]
}

func (c *chain) store(v ir.Value, s chainState) {
	f, value := c.f, c.f.Arg(v, 0)
	at, isCell := c.cellAt(f.Arg(v, 1))
	if !isCell {
		return
	}
	size := int64(f.Module.Layout.StoreSize(f.Type(value)))
	word, _ := c.wordOf(value)
	n, isInteger := f.IntValue(value)
	isLive := isInteger && at.offset == gc.LiveWord*c.wordSize && c.isX86
	if high := s[at.high()]; isLive && size == 1 && high != unknownWord {
		rest, _ := f.IntValue(high)
		s[at] = f.Int(ir.I64, rest|n&0xff)
		return
	}
	for offset := at.offset - at.offset%c.wordSize; offset < at.offset+size && len(s) > 0; offset += c.wordSize {
		delete(s, cell{at.memory, offset})
		delete(s, cell{at.memory, offset}.high())
	}
	if isLive && size == c.wordSize {
		s[at.high()] = f.Int(ir.I64, n&^0xff)
	}
	_, isOwn := staticSize(f, max(word, unknownWord))
	if c.isLink[v] = isOwn; word != unknownWord && size == c.wordSize && (isOwn || at.offset < gc.HeaderWords*c.wordSize) {
		s[at] = word
	}
}

var errLiveUnknown = errors.New("its live word is not sure to hold one odd mask or one descriptor; store it before the call")

var errHeadUnknown = errors.New("what the chain's head holds is not known here; set it after each landing pad and each call like setjmp, and to the same frame on every path")

func (c *chain) judge(v ir.Value, s chainState) {
	var err error
	_, isDescribed := c.regionsAt[v]
	switch head := s[cell{}]; {
	case isDescribed:
		c.regionsAt[v], err = c.readRecord(s)
	case head == callersHead || !gc.LeavesFunction(c.f, v):
	case head == unknownWord:
		err = errHeadUnknown
	default:
		err = fmt.Errorf("%s is still on the chain when control leaves the function; store the previous head first", c.f.Describe(head))
	}
	if err != nil {
		c.faults = append(c.faults, chainFault{v, err})
	}
}

func (c *chain) readRecord(s chainState) (regions []gc.Region, err error) {
	f, frame := c.f, s[cell{}]
	if frame == unknownWord {
		return nil, errHeadUnknown
	}
	for passed := 0; frame != callersHead; passed++ {
		if !c.isFrame[frame] || passed == len(c.isFrame) {
			return nil, errors.New("the chain does not lead to the frames of the callers here; store the old head in the first word of a frame before linking it")
		}
		if regions, err = c.appendLive(regions, frame, s); err != nil {
			return nil, fmt.Errorf("the linked frame %s is damaged at this call: %w", f.Describe(frame), err)
		}
		frame = s[cell{frame, gc.PreviousWord}]
	}
	return regions, nil
}

func (c *chain) appendLive(regions []gc.Region, frame ir.Value, s chainState) (_ []gc.Region, err error) {
	f, live := c.f, max(s[cell{frame, gc.LiveWord * c.wordSize}], unknownWord)
	if n, isInteger := f.IntValue(live); isInteger && n&1 != 0 {
		mask := uint64(n) << (64 - 8*c.wordSize) >> (65 - 8*c.wordSize)
		if mask == 0 {
			return regions, nil
		}
		words := int64(bits.Len64(mask))
		return append(regions, gc.Region{Start: frame, Offset: gc.HeaderWords * c.wordSize, Count: 1, Words: words, Size: c.wordSize, Live: gc.Mask{mask}}), nil
	}
	g := f.GlobalOf(live)
	if g == nil {
		return nil, errLiveUnknown
	}
	if c.descriptors[g] == nil {
		if c.descriptors[g], err = gc.ReadDescriptor(g); err != nil {
			return nil, fmt.Errorf("%s is no descriptor, since %w", g.Ref, err)
		}
	}
	for _, r := range c.descriptors[g] {
		if r.Start = frame; r.Base != 0 {
			r.Start = s[cell{frame, r.Base * c.wordSize}]
		}
		if r.Start <= 0 {
			return nil, fmt.Errorf("its word %d is not sure to hold the address of a stack object", r.Base)
		}
		regions = append(regions, r.Region)
	}
	return regions, nil
}

// checkChain reports the first fault alone, since it spoils all that follows.
func (c *Checker) checkChain() (isSound bool) {
	if len(c.chain.faults) == 0 {
		return true
	}
	fault, name := c.chain.faults[0], diag.NoName
	if errors.Is(fault.err, errLiveUnknown) { // as when an optimizer has merged two calls
		name = diag.DoubtfulFrame
	}
	c.report(name, fault.at, fault.err.Error)
	return false
}
