package irdiff

// An instruction is taken apart into a label, which is all that it says beside
// its operands and targets, and a list of operands whose order matters.

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const liveBundle = "gc-live"

// A role says how an instruction finds its partner.
type role uint8

const (
	// An anchor keeps its place in the order of its block.
	anchor role = iota
	// The others may stand in any order between two anchors.
	merge      // a phi
	relocation // a gc.relocate
	reload     // a load from a frame
	derivation // a getelementptr or cast, which may be a clone
	callResult // a gc.result
	debugRecord
)

type label struct {
	op                         ir.Op
	flags                      ir.Flags
	predicate                  ir.Predicate
	typ, elem                  symbol
	ordering, conv, attributes string
	bundles                    string
	metadata, debug            string
}

func (l label) withoutDebug() label {
	l.debug = ""
	return l
}

func (l label) aspects() []aspect {
	var flags []string
	for bit, name := range ir.FlagNames {
		if l.flags&(1<<bit) != 0 {
			flags = append(flags, name)
		}
	}
	if l.flags&ir.HasUnwind != 0 {
		flags = append(flags, "unwind")
	}
	return []aspect{
		{"operation", strings.TrimSpace(l.op.String() + " " + l.predicate.String()), false},
		{"flags", strings.Join(flags, " "), false},
		{"type", l.typ.String() + l.elem.String(), true},
		{"ordering", l.ordering, false},
		{"calling convention", l.conv, false},
		{"attributes", l.attributes, false},
		{"bundles", l.bundles, false},
		{"metadata", l.metadata, true},
		{"debug information", l.debug, true},
	}
}

func (s *symbols) ofLabel(l label) symbol {
	known, ok := s.byLabel[l]
	if !ok {
		known = symbol(len(s.labels))
		s.byLabel[l], s.labels = known, append(s.labels, l)
	}
	return known
}

func (s *side) roleOf(v ir.Value) role {
	f := &s.f
	_, isReload := s.frames.stored[v]
	switch op := f.Op(v); {
	case isReload:
		return reload
	case op == ir.OpPhi:
		return merge
	case op == ir.OpGEP || op.IsCast():
		return derivation
	case op == ir.OpDebugRecord:
		return debugRecord
	case op != ir.OpCall:
		return anchor
	}
	switch f.Intrinsic(v) {
	case ir.GCRelocate:
		if base, _ := f.Relocated(v); base != 0 {
			return relocation
		}
	case ir.GCResult:
		return callResult
	case ir.DebugDeclare, ir.DebugValue:
		return debugRecord
	}
	return anchor
}

func (s *side) labelOf(v ir.Value) label {
	f := &s.f
	if s.values[v].role == debugRecord {
		return label{op: ir.OpDebugRecord, debug: s.metadata(strings.ReplaceAll(recordText(f, v), " ", ""), nodeDepth)}
	}
	l := label{op: f.Op(v), flags: impliedFlags(f.Flags(v)), predicate: f.Predicate(v), typ: s.typ(f.Type(v))}
	switch l.op {
	case ir.OpGEP, ir.OpAlloca:
		l.elem = s.typ(f.ElemType(v))
	case ir.OpLoad, ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		l.ordering = f.Ordering(v)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		call := f.Call(v)
		l.conv, l.attributes, l.elem = callConv(call.CallConv), attributes(&call.Prototype), s.typ(call.Signature)
		for tag, operands := range s.bundles(v) {
			l.bundles = strings.TrimSpace(fmt.Sprintf("%s %q of %d", l.bundles, tag, len(operands)))
		}
	}
	var attached []string
	for _, attachment := range f.Attachments(v) {
		if node := s.node(attachment.Node, nodeDepth).String(); attachment.Kind == "dbg" {
			l.debug = node
		} else {
			attached = append(attached, attachment.Kind+node)
		}
	}
	slices.Sort(attached)
	l.metadata = strings.Join(attached, "")
	return l
}

// recordText spells a debug record, or the intrinsic call that LLVM would turn into it.
func recordText(f *ir.Func, v ir.Value) string {
	if f.Op(v) == ir.OpDebugRecord {
		return strings.Join(f.Template(v), "%")
	}
	text := "#dbg_" + strings.TrimPrefix(f.CalledFunction(v).Name, "llvm.dbg.") + "("
	for _, arg := range f.CallArgs(v) {
		if f.Op(arg) == ir.OpMetadataText {
			text += strings.Join(f.Template(arg), "%") + ","
		}
	}
	return text + f.Attachment(v, "dbg") + ")"
}

// The operands of a relocation.
const (
	relocatedToken = iota
	relocatedDerived
	relocatedBase
)

// appendOperands leaves out a statepoint's live set, which has no order.
// It needs the blocks to have been paired, to put the inputs of a phi in order.
func (s *side) appendOperands(list []ir.Value, v ir.Value) []ir.Value {
	f := &s.f
	args := f.Args(v)
	switch role, op := s.values[v].role, f.Op(v); {
	case role == relocation:
		base, derived := f.Relocated(v)
		return append(list, args[0], derived, base)
	case role == merge:
		for _, i := range s.edgeOrder(v) {
			list = append(list, args[i])
		}
		return list
	case op == ir.OpAlloca && len(args) == 1 && f.Op(args[0]) == ir.OpInt && f.Literal(args[0]) == "1":
		return list
	case !op.IsCall():
		return append(list, args...)
	}
	first := len(list)
	for _, arg := range f.CallArgs(v) {
		if s.values[v].role != debugRecord {
			list = append(list, arg)
		}
		if f.Op(arg) == ir.OpMetadataText {
			list = append(list, f.Args(arg)...)
		}
	}
	if s.values[v].role == debugRecord {
		return list
	}
	if record, hasRecord := s.frames.records[v]; hasRecord {
		list[first+ir.StatepointID] = record.ID
	}
	for _, operands := range s.bundles(v) {
		list = append(list, operands...)
	}
	return append(list, f.Callee(v))
}

// bundles yields the tags and operands of a call's bundles, less its live set and its frame record.
func (s *side) bundles(call ir.Value) iter.Seq2[string, []ir.Value] {
	return func(yield func(string, []ir.Value) bool) {
		record, hasRecord := s.frames.records[call]
		rest := s.f.Args(call)[len(s.f.CallArgs(call)):]
		for _, bundle := range s.f.Call(call).Bundles {
			operands, isRoots := rest[:bundle.Len], bundle.Tag == liveBundle
			rest = rest[bundle.Len:]
			if hasRecord && bundle.Tag == "deopt" {
				operands, isRoots = record.Deopt, len(record.Deopt) == 0
			}
			if !isRoots && !yield(bundle.Tag, operands) {
				return
			}
		}
	}
}

// edgeOrder returns the indices of a phi's inputs in an order that both sides share. The slice is reused.
func (s *side) edgeOrder(phi ir.Value) []int {
	from := s.f.Targets(phi)
	s.edges = s.edges[:0]
	for i := range from {
		s.edges = append(s.edges, i)
	}
	slices.SortStableFunc(s.edges, func(i, j int) int { return cmp.Compare(s.blockID(from[i]), s.blockID(from[j])) })
	return s.edges
}

// liveSet returns the operands of a call's "gc-live" bundle.
func (s *side) liveSet(v ir.Value) []ir.Value {
	if !s.f.Op(v).IsCall() {
		return nil
	}
	live, _ := s.f.Bundle(v, liveBundle)
	return live
}

// operandName says what operand i of v is for.
func (s *side) operandName(v ir.Value, i int) string {
	f := &s.f
	switch {
	case s.values[v].role == merge:
		return "the input from " + f.DescribeBlock(f.Targets(v)[s.edgeOrder(v)[i]])
	case s.values[v].role == relocation:
		return [...]string{"the token", "the pointer", "the base"}[i]
	case s.values[v].role == debugRecord || !f.Op(v).IsCall():
		return "operand " + strconv.Itoa(i+1)
	case i == len(s.operands(v))-1:
		return "the callee"
	case i >= len(f.CallArgs(v)):
		return "bundle operand " + strconv.Itoa(i-len(f.CallArgs(v))+1)
	case f.Intrinsic(v) != ir.GCStatepoint:
		return "argument " + strconv.Itoa(i+1)
	case i < ir.StatepointFirstArg:
		return [...]string{"the id", "the patch size", "the callee", "the argument count", "the flags word"}[i]
	}
	return "argument " + strconv.Itoa(i-ir.StatepointFirstArg+1)
}
