package debuginfo

import (
	"iter"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

type kind uint8

const (
	valueKind   kind = iota // from here on, the variable is so
	declareKind             // throughout the function, the variable is at this address
	assignKind              // a value, and the memory that it may also be stored in
)

// A record is a debug record, or a call of the intrinsic that means the same.
// Its steps are always those that a dbg_value would have, so a declare's end in a load.
type record struct {
	instr  ir.Value
	kind   kind
	isCall bool
	// operands are the values that it names. A list also has the text around them, which may have constants.
	operands []ir.Value
	list     ir.Template
	expression
	variable, location string
	isUnknown          bool // its operand is undef or poison
	// address is the memory of an assignment, if that is a local value.
	address ir.Value
}

func kindOf(name string) (_ kind, isKnown bool) {
	switch name {
	case "value":
		return valueKind, true
	case "declare", "addr":
		return declareKind, true
	case "assign":
		return assignKind, true
	}
	return 0, false
}

func isDebug(f *ir.Func, v ir.Value) bool {
	intrinsic := f.Intrinsic(v)
	return f.Op(v) == ir.OpDebugRecord || intrinsic == ir.DebugValue || intrinsic == ir.DebugDeclare
}

// names reports whether a debug record or intrinsic call names a value that is picked.
func names(f *ir.Func, v ir.Value, picks func(ir.Value) bool) bool {
	if f.Op(v) == ir.OpDebugRecord {
		return slices.ContainsFunc(f.Args(v), picks)
	}
	return isDebug(f, v) && slices.ContainsFunc(f.CallArgs(v), func(text ir.Value) bool {
		return f.Op(text) == ir.OpMetadataText && slices.ContainsFunc(f.Args(text), picks)
	})
}

// recordsOf yields the records that name a picked value, on the terms of ir.Func.Instrs.
func recordsOf(f *ir.Func, picks func(ir.Value) bool) iter.Seq[record] {
	return func(yield func(record) bool) {
		for v := range f.AllInstrs() {
			if !names(f, v, picks) {
				continue
			}
			if r, isRecord := read(f, v); isRecord && !yield(r) {
				return
			}
		}
	}
}

// read takes a debug record or a call of a debug intrinsic. A label is no record.
func read(f *ir.Func, v ir.Value) (r record, isRecord bool) {
	r.instr, r.isCall = v, f.Op(v) != ir.OpDebugRecord
	var steps string
	if !r.isCall {
		steps, isRecord = r.readRecord(f)
	} else {
		steps, isRecord = r.readCall(f)
	}
	// The reader knows no field by name, so it lets through records that LLVM will refuse.
	if !isRecord || r.variable == "" || steps == "" || r.address != 0 && r.kind != assignKind || r.list == nil && len(r.operands) > 1 {
		return r, false
	}
	r.isUnknown = r.isUnknown || slices.ContainsFunc(r.operands, func(v ir.Value) bool { return f.Op(v).IsUndefined() })
	r.expression = parseExpression(f.Module, steps)
	if r.kind == declareKind {
		r.steps = append(r.steps, opDeref)
	}
	return r, true
}

func spellsUnknown(operand string) bool {
	return strings.HasSuffix(operand, " poison") || strings.HasSuffix(operand, " undef")
}

func (r *record) readRecord(f *ir.Func) (steps string, isRecord bool) {
	pieces, locals := f.Template(r.instr), f.Args(r.instr)
	name, head, _ := strings.Cut(pieces[0], "(")
	if r.kind, isRecord = kindOf(strings.TrimSpace(strings.TrimPrefix(name, "#dbg_"))); !isRecord {
		return "", false
	}
	last := 0
	end, rest, depth, isWhole := cutField(head, 0)
	for !isWhole && last < len(locals) {
		last++
		end, rest, depth, isWhole = cutField(pieces[last], depth)
	}
	r.operands, r.isUnknown = locals[:last], spellsUnknown(end)
	if last > 0 && strings.Contains(head, "!DIArgList") {
		r.list = slices.Concat(ir.Template{head}, pieces[1:last], ir.Template{end})
	}
	r.variable, rest = nextField(rest)
	steps, rest = nextField(rest)
	if last < len(locals) {
		r.address, rest = locals[last], pieces[len(locals)]
	}
	for strings.TrimSpace(rest) != "" {
		r.location, rest = nextField(rest)
	}
	return steps, true
}

func (r *record) readCall(f *ir.Func) (steps string, isRecord bool) {
	args := f.CallArgs(r.instr)
	r.kind, isRecord = kindOf(strings.TrimPrefix(f.CalledFunction(r.instr).Name, "llvm.dbg."))
	if !isRecord || len(args) < 3 || slices.ContainsFunc(args, func(arg ir.Value) bool { return f.Op(arg) != ir.OpMetadataText }) {
		return "", false
	}
	r.operands, r.location = f.Args(args[0]), f.Attachment(r.instr, "dbg")
	pieces := f.Template(args[0])
	r.isUnknown = spellsUnknown(pieces[0])
	if len(r.operands) > 0 && strings.Contains(pieces[0], "!DIArgList") {
		r.list = pieces
	}
	if len(args) > 4 && len(f.Args(args[4])) > 0 {
		r.address = f.Arg(args[4], 0)
	}
	r.variable = f.Template(args[1])[0]
	return f.Template(args[2])[0], true
}

// placeOf returns the number by which the steps refer to an operand. The constants of a list have numbers too.
func (r *record) placeOf(operand int) (place int) {
	if r.list == nil {
		return 0
	}
	_, rest, _ := strings.Cut(strings.Join(r.list[:operand+1], ""), "(")
	for {
		var isWhole bool
		if _, rest, _, isWhole = cutField(rest, 0); !isWhole {
			return place
		}
		place++
	}
}

// with returns the record with another operand, from which some steps lead to the one that it had.
func (r record) with(f *ir.Func, operand int, v ir.Value, steps []string) record {
	if len(steps) > 0 {
		r.expression = r.after(r.placeOf(operand), steps)
	}
	if r.list != nil {
		r.list = slices.Clone(r.list)
		// The last field of the piece before an operand is its type.
		rest := r.list[operand]
		if operand == 0 {
			_, rest, _ = strings.Cut(rest, "(")
		}
		for _, after, _, isWhole := cutField(rest, 0); isWhole; _, after, _, isWhole = cutField(rest, 0) {
			rest = after
		}
		r.list[operand] = strings.TrimSuffix(r.list[operand], strings.TrimLeft(rest, " ")) + f.Type(v).String() + " "
	}
	r.operands = slices.Clone(r.operands)
	r.operands[operand] = v
	return r
}

// of returns a record of the same variable that has one operand.
func (r record) of(v ir.Value, e expression) record {
	r.operands, r.list, r.expression = []ir.Value{v}, nil, e
	return r
}

// unknown returns a record that says that this part of the variable is optimized out.
func (r record) unknown(f *ir.Func) record {
	return r.of(f.Poison(ir.Ptr), expression{part: r.part})
}

// insert writes the record before an instruction.
func (r record) insert(f *ir.Func, before ir.Value) ir.Value {
	op := ir.OpDebugRecord
	if r.isCall {
		op = ir.OpCall
	}
	r.instr = f.NewValue(op, ir.Void)
	f.SetPos(r.instr, f.Pos(before))
	if r.isCall && r.location != "" {
		f.Attach(r.instr, ir.Attachment{Kind: "dbg", Node: r.location})
	}
	r.write(f)
	f.InsertBefore(r.instr, before)
	return r.instr
}

// write makes the record's instruction a dbg_value that says what the record does, in the form that it was read in.
func (r record) write(f *ir.Func) {
	head, middle, end := f.Type(r.operands[0]).String(), ir.Template(nil), ""
	if r.list != nil {
		head, middle, end = strings.TrimSpace(r.list[0]), r.list[1:len(r.list)-1], r.list[len(r.list)-1]
	}
	if !r.isCall {
		var room [2]string
		f.SetArgs(r.instr, r.operands...)
		f.SetTemplate(r.instr, append(append(append(room[:0], "#dbg_value("+head+" "), middle...), end+", "+r.variable+", "+r.spelled()+", "+r.location+")"))
		return
	}
	text := func(pieces ir.Template, locals ...ir.Value) ir.Value {
		v := f.NewValue(ir.OpMetadataText, ir.Metadata, locals...)
		f.SetTemplate(v, pieces)
		return v
	}
	callee := f.Module.Declare("llvm.dbg.value", f.Module.Types.Function(ir.Void, false, ir.Metadata, ir.Metadata, ir.Metadata))
	f.SetArgs(r.instr, text(slices.Concat(ir.Template{head + " "}, middle, ir.Template{end}), r.operands...),
		text(ir.Template{r.variable}), text(ir.Template{r.spelled()}), f.Address(callee))
	f.SetCall(r.instr, f.StoreCall(&ir.Call{Signature: callee.ValueType}))
}

// repeat inserts a copy of an earlier record that is no call. The two share their text.
func repeat(f *ir.Func, earlier, before ir.Value) ir.Value {
	v := f.Clone(earlier)
	f.InsertBefore(v, before)
	return v
}

// dropValue poisons the operands where they stand, which leaves an assignment its memory.
func (r record) dropValue(f *ir.Func) {
	holder := r.instr
	if r.isCall {
		holder = f.Arg(holder, 0)
	}
	for i, v := range r.operands {
		f.SetArg(holder, i, f.Poison(f.Type(v)))
	}
}
