package offload

// What each instruction other than a call or a phi does to terms and memory.
// An address that goes into anything but a sum or a comparison escapes, since
// the result could lead back to it unseen.

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (r *run) operand(fr *frame, v ir.Value) *term {
	switch {
	case fr.values[v] != nil:
	case fr.Op(v).IsConstant():
		fr.values[v] = r.constants.evaluate(fr.Func, v, 0)
	default: // metadata, or a use that its definition does not dominate
		return r.unknown(fr.Type(v), "?")
	}
	return fr.values[v]
}

func (r *run) operands(fr *frame, values []ir.Value) []*term {
	args := make([]*term, len(values))
	for i, v := range values {
		args[i] = r.operand(fr, v)
	}
	return args
}

// fresh returns a new unknown for v.
func (r *run) fresh(fr *frame, v ir.Value) *term {
	if fr.Type(v) == ir.Void {
		return nil
	}
	t := r.unknown(fr.Type(v), fr.Describe(v))
	t.name = fr.variables[v].String()
	return t
}

func (r *run) parameter(fr *frame, i int) *term {
	t := r.fresh(fr, fr.Params[i])
	if byValue, ok := fr.Global.Param(i).Find("byval"); ok && strings.HasPrefix(byValue.Value(), "%") {
		t.size = r.roomFor(r.module.Types.Named(byValue.Value()))
	}
	return t
}

// allocate returns new memory. The term is the same in every pass, so that loops can name it.
func (r *run) allocate(fr *frame, v ir.Value, index int, size int64) *term {
	key := objectKey{v, index}
	t := fr.objects[key]
	if t == nil {
		t = r.fresh(fr, v)
		t.kind, fr.objects[key] = object, t
	}
	t.size = size
	delete(r.exposures, t.id)
	r.setContents(t, contents{lost: neverWritten})
	return t
}

// product returns the bytes in count things of a size, or 0 if that is not a sane constant.
func product(count *term, size int64) int64 {
	if n, ok := count.value(); ok && n > 0 && size > 0 && n < maxExtent/size {
		return n * size
	}
	return 0
}

func (r *run) execute(fr *frame, v ir.Value) *term {
	op, typ := fr.Op(v), fr.Type(v)
	if op == ir.OpDebugRecord {
		return nil
	}
	r.budget--
	if op.IsCall() {
		return r.call(fr, v)
	}
	args := r.operands(fr, fr.Args(v))
	var result *term
	switch op {
	case ir.OpAlloca:
		size := r.roomFor(fr.ElemType(v))
		if len(args) > 0 {
			size = product(args[0], size)
		}
		result = r.allocate(fr, v, 0, size)
		result.isDescriptor = strings.Contains(fr.ElemType(v).String(), "struct.descriptor_dim")
	case ir.OpLoad:
		result = r.load(fr, v, args[0])
	case ir.OpStore:
		r.store(fr, v, args[0], args[1])
		return nil
	case ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg, ir.OpCatchPad, ir.OpCleanupPad:
		r.escape(args...)
		r.clobber()
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		result = r.rearrange(op, typ, args)
	default:
		if r.lanesOf(typ) > 0 {
			result = r.computeLanes(fr, v, args)
		} else if r.bitsOf(typ) > 0 {
			result = r.compute(fr, v, args)
		}
	}
	if result == nil {
		r.escape(args...)
		return r.fresh(fr, v)
	}
	return result
}

// compute returns the scalar result of v, or one lane of it, or else nil.
func (r *run) compute(fr *frame, v ir.Value, args []*term) *term {
	for _, arg := range args {
		if arg.bits == 0 {
			return nil
		}
	}
	op, bits := fr.Op(v), r.bitsOf(fr.Type(v).Scalar())
	switch {
	case op == ir.OpGEP:
		return r.index(fr, v, args)
	case op == ir.OpICmp:
		return r.terms.compare(fr.Predicate(v), args[0], args[1])
	case op == ir.OpFreeze, op == ir.OpBitCast && args[0].bits == bits:
		return args[0]
	case op == ir.OpSExt || op == ir.OpZExt || op == ir.OpTrunc || op == ir.OpPtrToInt || op == ir.OpIntToPtr:
		if args[0].bits != bits {
			r.escape(args[0])
		}
		if op != ir.OpSExt && fr.Flags(v)&ir.NNeg == 0 {
			return r.terms.resize(ir.OpZExt, args[0], bits)
		}
		return r.terms.resize(ir.OpSExt, args[0], bits)
	case op == ir.OpSelect:
		r.escape(args...)
		return r.terms.choose(args[0], args[1], args[2])
	case op == ir.OpAdd || op == ir.OpSub:
		return r.terms.linear(op, args[0], args[1])
	case op == ir.OpOr && fr.Flags(v)&ir.Disjoint != 0:
		return r.terms.linear(ir.OpAdd, args[0], args[1])
	case operators[op] != "":
		if t := r.terms.linear(op, args[0], args[1]); t != nil {
			return t
		}
		r.escape(args...)
		return r.terms.intern(term{kind: operation, op: op, bits: bits, args: args})
	}
	return nil
}

// index returns the address that a getelementptr computes, or nil.
func (r *run) index(fr *frame, gep ir.Value, args []*term) *term {
	address, typ, layout := args[0], fr.ElemType(gep), r.module.Layout
	if offset, ok := fr.ConstantOffset(gep); ok {
		return r.terms.offset(address, offset)
	}
	for i, index := range args[1:] {
		if field, known := index.value(); i > 0 && typ.Kind == ir.StructKind {
			if !known || typ.Member(uint64(field)) == nil {
				return nil
			}
			address, typ = r.terms.offset(address, int64(layout.FieldOffset(typ, uint64(field)))), typ.Fields[field]
			continue
		}
		if i > 0 {
			typ = typ.Elem
		}
		if typ == nil || typ.Scalable {
			return nil
		}
		address = r.terms.plus(address, int64(layout.Size(typ)), r.terms.resize(ir.OpSExt, index, address.bits))
		if address == nil {
			return nil
		}
	}
	return address
}

func (r *run) computeLanes(fr *frame, v ir.Value, args []*term) *term {
	if fr.Op(v) == ir.OpBitCast {
		return nil
	}
	lanes := make([]*term, r.lanesOf(fr.Type(v)))
	r.budget -= len(lanes)
	for i := range lanes {
		scalars := make([]*term, len(args))
		for j, arg := range args {
			scalars[j] = arg
			if arg.kind == vector && len(arg.args) == len(lanes) {
				scalars[j] = arg.args[i]
			}
		}
		lanes[i] = r.compute(fr, v, scalars)
		if lanes[i] == nil {
			return nil
		}
	}
	return r.terms.add(term{kind: vector, args: lanes})
}

// rearrange follows the lanes of a vector, or returns nil.
func (r *run) rearrange(op ir.Op, typ *ir.Type, args []*term) *term {
	if args[0].kind != vector {
		return nil
	}
	lanes, last := append([]*term(nil), args[0].args...), args[len(args)-1]
	if op == ir.OpShuffleVector {
		if last.kind != vector || args[1].kind != vector {
			return nil
		}
		lanes = append(lanes, args[1].args...)
		picked := r.unknown(typ, "poison")
		for i, index := range last.args {
			if n, ok := index.value(); ok && n >= 0 && n < int64(len(lanes)) {
				picked.args[i] = lanes[n]
			}
		}
		return picked
	}
	n, ok := last.value()
	if !ok || n < 0 || n >= int64(len(lanes)) {
		return nil
	}
	if op == ir.OpExtractElement {
		return lanes[n]
	}
	lanes[n] = args[1]
	return r.terms.add(term{kind: vector, args: lanes})
}

// laneSize returns the bytes in each lane of a vector, or in a scalar; 0 if it is not whole bytes.
func (r *run) laneSize(typ *ir.Type) int64 {
	if r.lanesOf(typ) > 0 {
		typ = typ.Elem
	}
	if bits := r.bitsOf(typ); bits%8 == 0 {
		return int64(bits / 8)
	}
	return 0
}

func (r *run) load(fr *frame, v ir.Value, address *term) *term {
	root, offset := r.locate(address)
	result, size := r.fresh(fr, v), r.laneSize(fr.Type(v))
	switch {
	case size == 0 || fr.Flags(v)&(ir.Volatile|ir.Atomic) != 0:
		r.leak(root)
		if fr.Flags(v)&ir.Atomic != 0 {
			r.clobber() // it may show what another thread wrote
		}
	case result.kind == vector:
		for i, lane := range result.args {
			result.args[i] = r.loadScalar(lane, root, offset+int64(i)*size, size)
		}
	default:
		return r.loadScalar(result, root, offset, size)
	}
	return result
}

// loadScalar returns what memory is known to hold, or else unknown, which it holds from then on.
func (r *run) loadScalar(unknown, root *term, offset, size int64) *term {
	c, why := r.read(root, offset, size)
	if why == "" && !c.replaced {
		return c.value
	}
	r.leak(root)
	if c.replaced {
		return unknown
	}
	if c.value != nil { // Clang passes a narrow scalar in a wide slot
		unknown.kind, unknown.args = widened, []*term{c.value}
		return unknown
	}
	unknown.kind, unknown.args = loaded, []*term{r.terms.offset(root, offset)}
	r.setContents(root, r.with(r.contentsOf(root), offset, offset+size, cell{start: offset, end: offset + size, value: unknown, gap: why}))
	return unknown
}

func (r *run) store(fr *frame, v ir.Value, value, address *term) {
	stored := fr.Arg(v, 0)
	root, offset := r.locate(address)
	size := int64(r.module.Layout.StoreSize(fr.Type(stored)))
	laneSize := r.laneSize(fr.Type(stored))
	switch {
	case r.roomFor(fr.Type(stored)) == 0:
		r.escape(value)
		r.forget(root, inPieces)
	case fr.IsZero(stored):
		r.write(root, offset, offset+size, "", cell{start: offset, end: offset + size, kind: zeros})
	case laneSize == 0 || fr.Op(stored).IsUndefined():
		r.escape(value)
		r.write(root, offset, offset+size, inPieces)
	default:
		lanes := []*term{value}
		if value.kind == vector {
			lanes = value.args
		}
		cells := make([]cell, len(lanes))
		for i, lane := range lanes {
			r.hold(root, lane)
			start := offset + int64(i)*laneSize
			cells[i] = cell{start: start, end: start + laneSize, value: lane}
		}
		r.write(root, offset, offset+size, "", cells...)
		// Unoptimized code names only the slots of variables, so a value takes the name of its first.
		if name, ok := strings.CutPrefix(root.name, "&"); ok && root.size == size && value.kind == opaque && value.name == "" {
			value.name = name
		}
	}
}

// copyMemory does a memcpy or a memmove.
func (r *run) copyMemory(destination, source, length *term) {
	to, start := r.locate(destination)
	from, offset := r.locate(source)
	r.leak(from) // pointers may be among the bytes that no cell covers
	size := product(length, 1)
	if size == 0 {
		r.forget(to, inPieces)
		return
	}
	if isConstantData(from) {
		r.write(to, start, start+size, "", cell{start: start, end: start + size, kind: view, value: source})
		return
	}
	known := r.contentsOf(from)
	first, last := overlapping(known.cells, offset, offset+size)
	var cells []cell
	for _, c := range known.cells[first:last] {
		cells = r.clip(cells, c, offset, offset+size)
	}
	for i := range cells {
		cells[i].start += start - offset
		cells[i].end += start - offset
	}
	r.write(to, start, start+size, known.lost, cells...)
}

func (r *run) setMemory(destination, value, length *term) {
	root, start := r.locate(destination)
	switch size := product(length, 1); {
	case size == 0:
		r.forget(root, inPieces)
	case value.isZero():
		r.write(root, start, start+size, "", cell{start: start, end: start + size, kind: zeros})
	default:
		r.write(root, start, start+size, inPieces)
	}
}
