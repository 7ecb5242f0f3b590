package debuginfo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const noSteps = "!DIExpression()"

const (
	opArg        = "DW_OP_LLVM_arg"
	opDeref      = "DW_OP_deref"
	opEntryValue = "DW_OP_LLVM_entry_value"
	opFragment   = "DW_OP_LLVM_fragment"
	opPlusConst  = "DW_OP_plus_uconst"
	opStackValue = "DW_OP_stack_value"
)

// An expression is a DIExpression: the steps from a record's operands to a part of its variable.
// With no steps the operand is the value. Steps that do not end in DW_OP_stack_value say where in memory the value is.
type expression struct {
	steps []string
	part  fragment
}

// A fragment is a range of a variable's bits. The zero fragment is all of them.
type fragment struct{ start, bits int64 }

func (a fragment) overlaps(b fragment) bool {
	return a.bits == 0 || b.bits == 0 || a.start < b.start+b.bits && b.start < a.start+a.bits
}

func parseExpression(m *ir.Module, ref string) (e expression) {
	if ref == noSteps {
		return e
	}
	for step, rest := nextField(nodeOf(m, ref).fields); step != ""; step, rest = nextField(rest) {
		e.steps = append(e.steps, step)
	}
	if i := slices.Index(e.steps, opFragment); i >= 0 && i+2 < len(e.steps) {
		e.part.start, _ = strconv.ParseInt(e.steps[i+1], 10, 64)
		e.part.bits, _ = strconv.ParseInt(e.steps[i+2], 10, 64)
		e.steps = e.steps[:i:i]
	}
	return e
}

func (e expression) spelled() string {
	steps := e.steps
	if e.part.bits != 0 {
		steps = slices.Concat(steps, []string{opFragment, strconv.FormatInt(e.part.start, 10), strconv.FormatInt(e.part.bits, 10)})
	}
	if len(steps) == 0 {
		return noSteps
	}
	return "!DIExpression(" + strings.Join(steps, ", ") + ")"
}

// plus returns the steps that add a constant.
func plus(n int64) []string {
	switch {
	case n > 0:
		return []string{opPlusConst, strconv.FormatInt(n, 10)}
	case n < 0:
		return []string{"DW_OP_constu", strconv.FormatUint(-uint64(n), 10), "DW_OP_minus"}
	}
	return nil
}

// load returns the steps that read what lies at an offset from an address.
func load(offset int64) []string { return append(plus(offset), opDeref) }

// after returns the expression with more steps applied to one of its operands first.
func (e expression) after(operand int, first []string) expression {
	if !slices.Contains(e.steps, opArg) {
		return expression{slices.Concat(first, e.steps), e.part}
	}
	var steps []string
	for i, step := range e.steps {
		if steps = append(steps, step); i > 0 && e.steps[i-1] == opArg && step == strconv.Itoa(operand) {
			steps = append(steps, first...)
		}
	}
	return expression{steps, e.part}
}

// computed readies an expression for arithmetic before its steps, which would else turn a value into an address.
func (e expression) computed() expression {
	if len(e.steps) == 0 || len(e.steps) == 2 && e.steps[0] == opArg {
		e.steps = slices.Concat(e.steps, []string{opStackValue})
	}
	return e
}

// cutOffset returns the constant that the expression first adds, and the steps after that.
func (e expression) cutOffset() (offset int64, rest []string) {
	if len(e.steps) < 2 || e.steps[0] != opPlusConst {
		return 0, e.steps
	}
	offset, _ = strconv.ParseInt(e.steps[1], 10, 64)
	return offset, e.steps[2:]
}

// within returns the part of a variable that some bytes of this fragment are, cut to its size, which is 0 if not known.
// LLVM refuses a fragment that sticks out of its variable, and one that is all of it.
func (a fragment) within(variableBits, offset, size int64) (_ fragment, exists bool) {
	bits, limit := 8*size, a.bits
	if limit == 0 {
		limit = variableBits
	}
	if limit != 0 {
		bits = min(bits, limit-8*offset)
	}
	if offset == 0 && bits == limit {
		return a, true
	}
	return fragment{a.start + 8*offset, bits}, offset >= 0 && bits > 0
}
