package gc

// This file has the layout of linked frames, as docs/linked-frames.md describes it.

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Chain says how code reaches the head of the chain of linked frames.
type Chain string

// The ways. The first three are LLVM's models of thread-local storage.
const (
	InitialExec    Chain = "initial-exec"
	LocalExec      Chain = "local-exec"
	GeneralDynamic Chain = "general-dynamic"
	ChainByCall    Chain = "call"
	GlobalChain    Chain = "global"
)

// ParseChain returns the way of this name, which may be empty.
func ParseChain(name string) (Chain, error) {
	if chain := Chain(name); slices.Contains([]Chain{"", InitialExec, LocalExec, GeneralDynamic, ChainByCall, GlobalChain}, chain) {
		return chain, nil
	}
	return "", fmt.Errorf("unknown model %q; the models are %s, %s, %s, %s and %s", name, InitialExec, LocalExec, GeneralDynamic, ChainByCall, GlobalChain)
}

// The symbols that a runtime defines: two variables, and a function that returns the address of the first.
const (
	ThreadHead  = "rs4gc_chain"
	GlobalHead  = "rs4gc_global_chain"
	HeadAddress = "rs4gc_chain_address"
)

// The words with which a linked frame starts. Its slots follow.
const (
	PreviousWord = iota
	LiveWord
	HeaderWords
)

// LinkedCallAttr marks the calls that a rewrite to linked frames has dealt with.
const LinkedCallAttr ir.Attr = `"rs4gc-linked"`

// IsLinkedCall reports whether a call has that mark.
func IsLinkedCall(f *ir.Func, call ir.Value) bool { return f.Call(call).FnAttrs.Has(ir.LinkedCall) }

// WordSize returns the size of the words of a linked frame, in bytes.
func WordSize(m *ir.Module) int64 { return int64(m.Layout.PointerBits(0) / 8) }

// IsHead reports whether v is the address of the chain's head.
func IsHead(f *ir.Func, v ir.Value) bool {
	if f.Op(v) == ir.OpCall {
		switch callee := f.CalledFunction(v); {
		case callee == nil:
			return false
		case callee.Name != "llvm.threadlocal.address.p0":
			return callee.Name == HeadAddress
		}
		v = f.Arg(v, 0)
	}
	g := f.GlobalOf(v)
	return g != nil && (g.Name == ThreadHead || g.Name == GlobalHead)
}

// SetsHead reports whether v is a store to the chain's head.
func SetsHead(f *ir.Func, v ir.Value) bool { return f.Op(v) == ir.OpStore && IsHead(f, f.Arg(v, 1)) }

// LinkedMemory returns the frames that f links, and the stack objects that their descriptors name, in no order.
func LinkedMemory(f *ir.Func) (memory []ir.Value) {
	isFrame := map[ir.Value]bool{}
	for v := range f.AllInstrs() {
		if SetsHead(f, v) && f.Op(f.Arg(v, 0)) == ir.OpAlloca && !isFrame[f.Arg(v, 0)] {
			isFrame[f.Arg(v, 0)], memory = true, append(memory, f.Arg(v, 0))
		}
	}
	if memory == nil {
		return nil
	}
	type word struct {
		frame  ir.Value
		offset int64
	}
	objectAt, isBase, isRead := map[word]ir.Value{}, map[word]bool{}, map[[2]ir.Value]bool{}
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpStore || !isFrame[f.ChainRoot(f.Arg(v, 1))] {
			continue
		}
		value, at := f.Arg(v, 0), word{frame: f.ChainRoot(f.Arg(v, 1))}
		if f.Op(f.Arg(v, 1)) == ir.OpGEP {
			at.offset, _ = f.ConstantOffset(f.Arg(v, 1))
		}
		if g := f.GlobalOf(value); g != nil && !isRead[[2]ir.Value{at.frame, value}] {
			isRead[[2]ir.Value{at.frame, value}] = true
			regions, _ := ReadDescriptor(g) // the checker reports a damaged one
			for _, r := range regions {
				isBase[word{at.frame, r.Base * WordSize(f.Module)}] = true
			}
		}
		objectAt[at] = value
	}
	for at, object := range objectAt {
		if isBase[at] && at.offset > 0 {
			memory = append(memory, object)
		}
	}
	return memory
}

// DescriptorVersion is the first field of a descriptor, which says what is live where a mask cannot.
const DescriptorVersion = 1

// AppendFields spells the region for a descriptor. Base is the word of the frame that has its Start, or 0 if that is the frame.
func (r Region) AppendFields(fields []uint32, base int64) []uint32 {
	fields = append(fields, uint32(base), uint32(r.Offset), uint32(r.Count), uint32(r.Stride), uint32(r.Words<<8|r.Size))
	for first := int64(0); first < r.Words; first += 32 {
		fields = append(fields, uint32(r.Live[first/maskBits]>>(first%maskBits)))
	}
	return fields
}

// A LinkedRegion is a region of a descriptor. It has a Base, as AppendFields takes it, and no Start.
type LinkedRegion struct {
	Region
	Base int64
}

var (
	descriptorText     = regexp.MustCompile(`\[\s*\d+\s+x\s+i32\s*\]\s*\[([^\]]*)\]`)
	descriptorField    = regexp.MustCompile(`i32\s+(-?\d+)`)
	errShortDescriptor = errors.New("it ends too soon")
)

// ReadDescriptor takes apart the initializer of a global.
func ReadDescriptor(g *ir.Global) (regions []LinkedRegion, err error) {
	list := descriptorText.FindStringSubmatch(g.Text)
	if list == nil || !g.IsConstant {
		return nil, errors.New("it is no constant array of i32")
	}
	fields, isWhole := descriptorField.FindAllStringSubmatch(list[1], -1), true
	next := func() int64 {
		if isWhole = isWhole && len(fields) > 0; !isWhole {
			return 0
		}
		field, _ := strconv.ParseInt(fields[0][1], 10, 64) // the reader has checked it
		fields = fields[1:]
		return int64(uint32(field))
	}
	if version := next(); version != DescriptorVersion {
		return nil, fmt.Errorf("it is of version %d, and this release knows version %d", version, DescriptorVersion)
	}
	for count := next(); count > 0 && isWhole; count-- {
		r := LinkedRegion{Base: next(), Region: Region{Offset: next(), Count: next(), Stride: next()}}
		shape := next()
		r.Words, r.Size = shape>>8, shape&0xff
		for first := int64(0); first < r.Words && isWhole; first += 32 {
			mask := uint64(next())
			if first+int64(bits.Len64(mask)) > r.Words {
				return nil, fmt.Errorf("a mask has bits beyond the %d words of its region", r.Words)
			}
			if first%maskBits == 0 {
				r.Live = append(r.Live, 0)
			}
			r.Live[first/maskBits] |= mask << (first % maskBits)
		}
		if isWhole && (r.Count < 1 || r.Count > 1 && r.Stride < r.Words*r.Size || r.Count*r.Stride>>48 != 0) {
			return nil, errors.New("a region has no repetition, too many, or repetitions that overlap")
		}
		regions = append(regions, r)
	}
	if !isWhole {
		return nil, errShortDescriptor
	}
	return regions, nil
}
