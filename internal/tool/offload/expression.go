package offload

// Terms are shown as C would spell them, except that addresses count in bytes
// and that widening is left out. What does not fit becomes "...".

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// maxShown is the number of terms in one expression. It also bounds the recursion.
const maxShown = 48

// How tightly an expression binds. Operators whose order few remember share the loose level.
const (
	conditional = iota
	loose
	additive
	multiplicative
	unary
)

func (t *term) String() string {
	if t == nil {
		return ""
	}
	s := speller{left: maxShown}
	return s.operand(t, conditional)
}

func (t *term) quantity() Quantity {
	if n, ok := t.value(); ok {
		return Quantity{IsConstant: true, Value: n}
	}
	return Quantity{Expression: t.String()}
}

type speller struct{ left int }

// operand spells t, in parentheses if it binds less tightly than least.
func (s *speller) operand(t *term, least int) string {
	text, binding := s.spell(t)
	if binding < least {
		return "(" + text + ")"
	}
	return text
}

func (s *speller) spell(t *term) (text string, binding int) {
	s.left--
	if s.left < 0 {
		return "...", unary
	}
	switch {
	case t.name != "":
		return t.name, unary
	case t.kind == sum:
		return s.sum(t)
	case t.kind == widened:
		return s.spell(t.args[0])
	case t.kind == loaded:
		address := s.operand(t.args[0], unary)
		if variable, ok := strings.CutPrefix(address, "&"); ok {
			return variable, unary
		}
		return "*" + address, unary
	case t.kind == operation:
		return s.operation(t)
	}
	return t.label, unary
}

func (s *speller) sum(t *term) (string, int) {
	if len(t.parts) == 0 {
		if t.bits == 1 {
			return strconv.FormatInt(-t.constant, 10), unary
		}
		return strconv.FormatInt(t.constant, 10), unary
	}
	rank := func(p part) int {
		switch {
		case p.factor < 0:
			return 2
		case p.atom.isPointer:
			return 0
		}
		return 1
	}
	parts := slices.SortedStableFunc(slices.Values(t.parts), func(a, b part) int { return rank(a) - rank(b) })
	text, constant := "", t.constant
	if parts[0].factor < 0 && constant > 0 {
		text, constant = strconv.FormatInt(constant, 10), 0
	}
	appendSigned := func(n int64) (magnitude string) {
		magnitude, negative := strings.CutPrefix(strconv.FormatInt(n, 10), "-")
		switch {
		case negative && text == "":
			text = "-"
		case negative:
			text += " - "
		case text != "":
			text += " + "
		}
		return magnitude
	}
	for _, p := range parts {
		if magnitude := appendSigned(p.factor); magnitude != "1" {
			text += magnitude + " * " + s.operand(p.atom, unary)
		} else {
			text += s.operand(p.atom, multiplicative)
		}
	}
	if constant != 0 {
		magnitude := appendSigned(constant)
		text += magnitude
	}
	if len(parts) == 1 && t.constant == 0 {
		return text, multiplicative
	}
	return text, additive
}

var (
	operators = [ir.NumOps]string{
		ir.OpMul: "*", ir.OpSDiv: "/", ir.OpUDiv: "/", ir.OpSRem: "%", ir.OpURem: "%", ir.OpShl: "<<",
		ir.OpLShr: ">>", ir.OpAShr: ">>", ir.OpAnd: "&", ir.OpOr: "|", ir.OpXor: "^",
	}
	comparisons = [...]string{
		ir.EQ: "==", ir.NE: "!=", ir.SGT: ">", ir.SGE: ">=", ir.SLT: "<", ir.SLE: "<=",
		ir.UGT: ">", ir.UGE: ">=", ir.ULT: "<", ir.ULE: "<=",
	}
)

func (s *speller) operation(t *term) (string, int) {
	switch t.op {
	case ir.OpSExt, ir.OpZExt:
		if t.op == ir.OpSExt && t.args[0].bits == 1 {
			return "-" + s.operand(t.args[0], unary), multiplicative
		}
		return s.spell(t.args[0])
	case ir.OpTrunc:
		return fmt.Sprintf("(i%d)%s", t.bits, s.operand(t.args[0], unary)), unary
	case ir.OpSelect:
		return s.operand(t.args[0], loose) + " ? " + s.operand(t.args[1], loose) + " : " + s.operand(t.args[2], loose), conditional
	case ir.OpICmp:
		return s.operand(t.args[0], additive) + " " + comparisons[t.predicate] + " " + s.operand(t.args[1], additive), loose
	case ir.OpMul, ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		return s.operand(t.args[0], multiplicative) + " " + operators[t.op] + " " + s.operand(t.args[1], unary), multiplicative
	}
	if operator := operators[t.op]; operator != "" {
		return s.operand(t.args[0], unary) + " " + operator + " " + s.operand(t.args[1], unary), loose
	}
	var args []string
	for _, arg := range t.args {
		args = append(args, s.operand(arg, conditional))
	}
	return t.label + "(" + strings.Join(args, ", ") + ")", unary
}

// A variable is the source variable that a value holds, or whose address it is.
type variable struct {
	name      string
	isAddress bool
}

func (v variable) String() string {
	if v.isAddress {
		return "&" + v.name
	}
	return v.name
}

// findVariables reads the debug records of f. A value keeps the first name that it is given.
func findVariables(f *ir.Func) map[ir.Value]variable {
	const local, plain = "%", "!DIExpression()"
	variables := map[ir.Value]variable{}
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpDebugRecord || len(f.Args(v)) == 0 {
			continue
		}
		record := f.Module.Nodes.Parse("!" + strings.Join(f.Template(v), local))
		operands := record.Operands
		if len(operands) < 3 || operands[2] != plain {
			continue
		}
		name := ir.Unquote(f.Module.Nodes.Parse(operands[1]).Field("name"))
		if name == "" || name[0] == '.' || strings.HasPrefix(name, "__vla_expr") {
			continue // the compiler's own
		}
		give := func(operand string, v ir.Value, isAddress bool) {
			if _, named := variables[v]; !named && strings.HasSuffix(operand, local) {
				variables[v] = variable{name, isAddress}
			}
		}
		give(operands[0], f.Arg(v, 0), strings.HasSuffix(record.Kind, "declare"))
		if len(operands) > 5 && operands[5] == plain { // #dbg_assign also has the address
			give(operands[4], f.Arg(v, len(f.Args(v))-1), true)
		}
	}
	return variables
}
