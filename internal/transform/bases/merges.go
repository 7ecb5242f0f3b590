package bases

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Merges feed each other in cycles, so all the open ones behind a pointer are solved together:
//
//  1. Collect them, depth first.
//  2. A merge whose inputs are all bases is its own base. That may free others.
//  3. The rest rise through the lattice unknown < one base < conflict.
//  4. Each conflict gets a base merge that merges the bases of its inputs.

type mergeSolver struct {
	nodes []mergeNode
	index dense.Table[ir.Value, int32] // into nodes, plus one
	users dense.Groups[int32, int32]
	stack []int32
}

type mergeNode struct {
	value ir.Value
	// base and conflict are the state in the lattice. With neither set it is unknown.
	base     ir.Value
	conflict bool
	// unproved counts the inputs that are not known to be bases.
	unproved int32
}

// solveMerges solves start and all open merges behind it. Base merges of raw merges get the type gcPointer.
func (b *Finder) solveMerges(start ir.Value, gcPointer *ir.Type) {
	m := &b.merges
	b.collectMerges(start)
	b.settleOwnBases()
	b.raiseLattice()
	for i := range m.nodes {
		node := &m.nodes[i]
		if node.conflict {
			node.base = b.makeBaseMerge(node.value, gcPointer)
		}
		b.solved.Set(node.value, node.base)
		m.index.Set(node.value, 0)
	}
	for _, node := range m.nodes {
		if node.conflict {
			b.fillBaseMerge(node.value, node.base)
		}
	}
}

// inputs yields the pointers that a merge comes from, with their indices in its base merge.
func (b *Finder) inputs(merge ir.Value) iter.Seq2[int, ir.Value] {
	return func(yield func(int, ir.Value) bool) {
		f := b.f
		kind, sources := provenance.FlowOf(f.Func, merge)
		first := 0
		if f.Op(merge) == ir.OpSelect {
			first = 1
		} else if kind == provenance.Blends {
			first = 2
		}
		for i, source := range sources {
			if (kind != provenance.Shuffles || f.Type(source).HasPointerLanes()) && !yield(first+i, source) {
				return
			}
		}
	}
}

// inputBase is resolve for the input of a merge. A native pointer that meets views of objects stands for itself.
func (b *Finder) inputBase(input ir.Value) ir.Value {
	base := b.resolve(input)
	if base != constantBase && !b.f.IsGCPointer(base) && !b.isMerge(base) {
		return b.f.Resolve(input)
	}
	return base
}

func (b *Finder) collectMerges(start ir.Value) {
	m := &b.merges
	m.nodes, m.stack = append(m.nodes[:0], mergeNode{value: start}), append(m.stack[:0], 0)
	m.index.Set(start, 1)
	m.users.Reset()
	for len(m.stack) > 0 {
		user := dense.Pop(&m.stack)
		merge := m.nodes[user].value
		b.defineLanes(merge)
		var unproved int32
		if !b.f.IsGCPointer(merge) { // a raw pointer is not relocated, so it is no base
			unproved++
		}
		for _, input := range b.inputs(merge) {
			defined, base := b.define(input), b.inputBase(input)
			if defined.offset && !b.handsBack(input, merge) || base != defined.value {
				unproved++
			}
			if !b.isOpenMerge(base) || base == merge {
				continue
			}
			if m.index.Get(base) == 0 {
				m.stack, m.nodes = append(m.stack, int32(len(m.nodes))), append(m.nodes, mergeNode{value: base})
				m.index.Set(base, int32(len(m.nodes)))
			}
			m.users.Add(m.index.Get(base)-1, user)
			unproved++
		}
		m.nodes[user].unproved = unproved
	}
	m.users.Finish(len(m.nodes))
}

// handsBack reports a call that returns the merge that it feeds, which LLVM takes for the merge itself.
func (b *Finder) handsBack(input, merge ir.Value) bool {
	kind, sources := provenance.FlowOf(b.f.Func, input)
	return kind == provenance.Repeats && b.f.Resolve(sources[0]) == merge
}

// defineLanes gives lane 0 to the lanes that a shuffle leaves to chance, since the collector is shown them all.
func (b *Finder) defineLanes(merge ir.Value) {
	f := b.f
	if !provenance.HasUndefinedLanes(f.Func, merge) {
		return
	}
	mask := f.Arg(merge, 2)
	if f.Op(mask) != ir.OpAggregate {
		f.SetArg(merge, 2, f.Zero(f.Type(mask)))
		return
	}
	lanes, spelled := slices.Clone(f.Args(mask)), make([]string, len(f.Args(mask)))
	for i, lane := range lanes {
		if f.Op(lane).IsUndefined() {
			lanes[i] = f.Index(0)
		}
		spelled[i] = "i32 " + f.Literal(lanes[i])
	}
	f.SetArg(merge, 2, f.Const(ir.OpAggregate, f.Type(mask), "<"+strings.Join(spelled, ", ")+">", lanes...))
}

func (b *Finder) settleOwnBases() {
	m := &b.merges
	for i, node := range m.nodes {
		if node.unproved == 0 {
			m.stack = append(m.stack, int32(i))
		}
	}
	for len(m.stack) > 0 {
		i := dense.Pop(&m.stack)
		m.nodes[i].base = m.nodes[i].value
		for _, user := range m.users.Of(i) {
			m.nodes[user].unproved--
			if m.nodes[user].unproved == 0 {
				m.stack = append(m.stack, user)
			}
		}
	}
}

// raiseLattice visits each edge at most twice, since a node can rise only twice.
func (b *Finder) raiseLattice() {
	m := &b.merges
	for i := range m.nodes {
		node := &m.nodes[i]
		if node.unproved > 0 {
			// Lanes have bases of their own, which only the same operation can arrange.
			kind, _ := provenance.FlowOf(b.f.Func, node.value)
			node.conflict = kind >= provenance.Shuffles
			for _, input := range b.inputs(node.value) {
				if base := b.inputBase(input); base == constantBase || m.index.Get(base) == 0 {
					node.meet(mergeNode{base: base})
				}
			}
		}
		m.stack = append(m.stack, int32(i))
	}
	for len(m.stack) > 0 {
		i := dense.Pop(&m.stack)
		for _, user := range m.users.Of(i) {
			if node := &m.nodes[user]; node.unproved > 0 && node.meet(m.nodes[i]) {
				m.stack = append(m.stack, user)
			}
		}
	}
}

// meet raises n by the state of an input, and reports whether that changed n.
func (n *mergeNode) meet(input mergeNode) bool {
	switch {
	case n.conflict || !input.conflict && (input.base == 0 || input.base == n.base):
		return false
	case input.conflict || n.base != 0:
		n.conflict = true
	default:
		n.base = input.base
	}
	return true
}

func (b *Finder) makeBaseMerge(merge ir.Value, gcPointer *ir.Type) ir.Value {
	f, typ := b.f, b.f.Type(merge)
	if !f.IsGCPointer(merge) {
		typ = f.Module.Types.ShapedLike(typ, gcPointer)
	}
	var baseMerge ir.Value
	switch kind, _ := provenance.FlowOf(f.Func, merge); {
	case kind == provenance.Blends: // the lanes from memory are bases already
		mask := f.CallArgs(merge)[len(f.CallArgs(merge))-2]
		baseMerge = f.Emit(f.Next(merge), ir.OpSelect, typ, mask, merge, merge)
	case kind == provenance.Repeats: // a copy that costs nothing, where the call must not be made twice
		baseMerge = f.Emit(merge, ir.OpBitCast, typ, merge)
	case f.Op(merge) == ir.OpCall && typ != f.Type(merge): // an intrinsic's types are fixed, so it gets raw views of the bases
		call := f.Clone(merge)
		f.InsertBefore(call, merge)
		baseMerge = f.Emit(merge, ir.OpAddrSpaceCast, typ, call)
	default:
		baseMerge = f.Clone(merge)
		f.SetType(baseMerge, typ)
		f.InsertBefore(baseMerge, merge)
	}
	f.NameAfter(baseMerge, merge, ".base", cmp.Or(fallbackNames[f.Op(baseMerge)], "base"))
	f.Attach(baseMerge, ir.Attachment{Kind: "is_base_value", Node: "!{}"})
	b.definitions.Set(baseMerge, definition{value: baseMerge})
	b.solved.Set(baseMerge, baseMerge)
	b.Merges++
	return baseMerge
}

// fallbackNames are LLVM's, for the base merge of a merge that has no name.
var fallbackNames = [ir.NumOps]string{
	ir.OpPhi: "base_phi", ir.OpSelect: "base_select",
	ir.OpExtractElement: "base_ee", ir.OpInsertElement: "base_ie", ir.OpShuffleVector: "base_sv",
}

func (b *Finder) fillBaseMerge(merge, baseMerge ir.Value) {
	f := b.f
	_, sources := provenance.FlowOf(f.Func, merge)
	gcPointer := f.Type(baseMerge).Scalar()
	for i, input := range b.inputs(merge) {
		base := b.as(b.inputBase(input), f.Module.Types.ShapedLike(f.Type(input), gcPointer))
		if f.Op(baseMerge) != ir.OpAddrSpaceCast {
			f.SetArg(baseMerge, i, base)
			continue
		}
		call := f.Arg(baseMerge, 0)
		f.SetArg(call, i, f.Emit(call, ir.OpAddrSpaceCast, f.Type(input), base))
	}
	if f.Op(baseMerge) == ir.OpShuffleVector && len(sources) == 1 {
		f.SetArg(baseMerge, 1, f.Poison(f.Type(f.Arg(baseMerge, 0))))
	}
}
