package polls

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func TestCountedLoops(t *testing.T) {
	const zext, positive = "%l = zext i32 %n to i64\n", "%g = icmp sgt i32 %n, 0\nbr i1 %g, label %pre, label %exit\npre:\n"
	const remainder, assume = "%l = and i64 %m, 3\n", "%g = icmp ne i64 %l, 0\ncall void @llvm.assume(i1 %g)\n"
	tests := []struct {
		name, before, phi, step, test string
		polls                         int
	}{
		{"i32 up to any limit", "", "i32 0", "add i32 %i, 1", "slt i32 %next, %n", 0},
		{"i32 up to and with any limit", "", "i32 0", "add i32 %i, 1", "sle i32 %next, %n", 1},
		{"the same, without overflow", "", "i32 0", "add nsw i32 %i, 1", "sle i32 %next, %n", 0},
		{"a stride that can jump the limit", "", "i32 0", "add i32 %i, 2", "ne i32 %next, %n", 1},
		{"a stride that can wrap past the limit", "", "i32 0", "add i32 %i, 2", "ult i32 %next, %n", 1},
		{"no step", "", "i32 0", "add nsw i32 %i, 0", "slt i32 %next, 10", 1},
		{"down to zero", "", "i32 %n", "sub i32 %i, 1", "ne i32 0, %next", 0},
		{"an unsigned counter never below zero", "", "i32 %n", "add i32 %i, -1", "uge i32 %next, 0", 1},
		{"i64 up to any limit", "", "i64 0", "add nuw nsw i64 %i, 1", "slt i64 %next, %m", 1},
		{"the last count that fits", "", "i64 0", "add i64 %i, 1", "ult i64 %next, 4294967296", 0},
		{"the first that does not", "", "i64 0", "add i64 %i, 1", "ult i64 %next, 4294967297", 1},
		{"a widened limit that may be zero", zext, "i64 0", "add i64 %i, 1", "ne i64 %next, %l", 1},
		{"a widened limit behind a guard", positive + zext, "i64 0", "add i64 %i, 1", "ne i64 %next, %l", 0},
		{"a remainder that may be zero", remainder, "i64 0", "add i64 %i, 1", "ne i64 %next, %l", 1},
		{"a remainder that is assumed not to be", remainder + assume, "i64 0", "add i64 %i, 1", "ne i64 %next, %l", 0},
		{"an assume on one way in only", remainder + "%h = icmp eq i32 %n, 0\nbr i1 %h, label %side, label %in2\nside:\n" + assume + "br label %in2\nin2:\n",
			"i64 0", "add i64 %i, 1", "ne i64 %next, %l", 1},
		{"an unrolled loop behind two guards", positive + "%h = icmp ult i32 %n, 4\nbr i1 %h, label %exit, label %four\nfour:\n" + zext + "%k = and i64 %l, 2147483644\n",
			"i64 0", "add i64 %i, 4", "ne i64 %next, %k", 0},
		{"a test of the low bits", "", "i64 %m", "add i64 %i, 1\n%low = trunc i64 %next to i32", "ne i32 %low, %n", 0},
		{"low bits that never change", "", "i64 %m", "add nsw i64 %i, 4294967296\n%low = trunc i64 %next to i32", "ne i32 %low, %n", 1},
		{"a limit with a range attribute", "", "i64 0", "add i64 %i, 1", "ne i64 %next, %small", 0},
		{"a limit with a stated range", "%l = load i64, ptr %p, !range !0\n", "i64 0", "add i64 %i, 1", "slt i64 %next, %l", 0},
		{"the lesser of two limits", "%l = call i64 @llvm.umin.i64(i64 %m, i64 64)\n", "i64 0", "add i64 %i, 1", "ult i64 %next, %l", 0},
		{"a limit that runs ahead", "", "i32 0", "add i32 %i, 1\n%l = add i32 %i, %n", "ne i32 %next, %l", 1},
		{"a fixed way from the start", "%l = add i64 %m, 16\n", "i64 %m", "add i64 %i, 1", "ne i64 %next, %l", 0},
		{"a pointer through an array", positive + zext + "%end = getelementptr i64, ptr %p, i64 %l\n", "ptr %p", "getelementptr i8, ptr %i, i64 8", "ne ptr %next, %end", 0},
		{"a pointer to anywhere", "", "ptr %p", "getelementptr i8, ptr %i, i64 8", "ne ptr %next, null", 1},
		{"shifting out all bits", "", "i64 %m", "lshr i64 %i, 7", "ne i64 %next, 0", 0},
		{"shifting in the sign", "", "i64 %m", "ashr i64 %i, 7", "ne i64 %next, 0", 1},
		{"too wide to reason about", "", "i128 0", "add i128 %i, 1", "ne i128 %next, 0", 1},
	}
	for _, test := range tests {
		typ, start, _ := strings.Cut(test.phi, " ")
		function := fmt.Sprintf("define void @f(i32 %%n, i64 %%m, ptr %%p, i64 range(i64 1, 100) %%small) {\n%sbr label %%in\nin:\nbr label %%loop\nloop:\n"+
			"%%i = phi %s [%s, %%in], [%%next, %%loop]\n%%next = %s\n%%c = icmp %s\nbr i1 %%c, label %%loop, label %%exit\nexit:\nret void\n}\n"+
			"declare void @llvm.assume(i1)\ndeclare i64 @llvm.umin.i64(i64, i64)\n!0 = !{i64 0, i64 2147483648}", test.before, typ, start, test.step, test.test)
		if _, polls := place(t, function, pollShapes[0], Options{NoEntry: true, TripWidth: 32}); polls != test.polls {
			t.Errorf("%s: %d polls, want %d", test.name, polls, test.polls)
		}
	}
}

// randomLoop counts in five bits, so that it can be run on every argument.
func randomLoop(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	number := func() string { return pick("0", "1", "-1", "2", "4", "-4", "15", fmt.Sprint(random.IntN(32)-16)) }
	predicate := func() string { return pick("ne", "ne", "eq", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge") }
	derive := func(name, from string) string {
		if random.IntN(5) == 0 {
			return fmt.Sprintf("%%%s.t = trunc i5 %s to i3\n%%%[1]s = %[3]s i3 %%%[1]s.t to i5\n", name, from, pick("zext", "sext"))
		}
		return "%" + name + " = " + pick("add i5 "+from+", "+number(), "sub i5 "+number()+", "+from, "add i5 %a, "+from, "and i5 "+from+", "+number(),
			"mul i5 "+from+", "+number(), pick("shl", "lshr", "ashr", "urem", "udiv")+" i5 "+from+", "+pick("1", "2", "3"), "select i1 %g, i5 "+from+", i5 "+number()) + "\n"
	}
	test := "%c = icmp " + predicate() + " i5 " + pick("%i", "%next", "%next", "%o") + ", " + pick("%b", "%k", "%l", "%o", number())
	if random.IntN(5) == 0 {
		test = "%low = trunc i5 " + pick("%i", "%next") + " to i3\n%end = trunc i5 %k to i3\n%c = icmp " + predicate() + " i3 %low, " + pick("%end", "0", "2", "-1")
	}
	return "define void @f(i5 %a, i5 %b) {\nentry:\n%g = icmp " + predicate() + " i5 " + pick("%a", "%b") + ", " + pick(number(), number(), "%b") + "\n" +
		derive("s", "%a") + derive("k", "%b") + derive("l", "%k") + pick("br label %loop", "br i1 %g, label %loop, label %exit", "br i1 %g, label %exit, label %loop") +
		"\nloop:\n%i = phi i5 [" + pick("%a", "%s", number()) + ", %entry], [%next, %loop]\n%next = " +
		pick(pick("add", "add", "sub")+pick("", "", " nsw", " nuw")+" i5 %i, "+number(), "add i5 %i, 1", "add nsw i5 %i, "+number(), "lshr i5 %i, 1") +
		"\n%o = add i5 %next, " + number() + "\n" + test +
		"\n%d = " + pick("and i1 %c, true", "or i1 %c, false", "xor i1 %c, true", "and i1 %g, %c", "or i1 %g, %c", "select i1 %g, i1 %c, i1 false") +
		"\nbr i1 %d, " + pick("label %loop, label %exit", "label %exit, label %loop") + "\nexit:\nret void\n}\n"
}

// A machine runs the functions of randomLoop. It keeps numbers sign-extended.
type machine struct {
	f      *ir.Func
	values []int64
	poison []bool
}

func (m *machine) unsigned(v ir.Value) int64 { return m.values[v] & (1<<m.f.Type(v).Bits - 1) }

func (m *machine) set(v ir.Value, n int64) {
	unused := 64 - m.f.Type(v).Bits
	m.values[v] = n << unused >> unused
}

func (m *machine) execute(v ir.Value) {
	f, args := m.f, m.f.Args(v)
	left, right := args[0], args[len(args)-1]
	x, y, ux, uy := m.values[left], m.values[right], m.unsigned(left), m.unsigned(right)
	var signed, unsigned int64
	switch f.Op(v) {
	case ir.OpAdd:
		signed, unsigned = x+y, ux+uy
	case ir.OpSub:
		signed, unsigned = x-y, ux-uy
	case ir.OpSelect:
		if signed = y; x != 0 {
			signed = m.values[args[1]]
		}
	case ir.OpICmp:
		if [...]bool{ir.EQ: x == y, ir.NE: x != y, ir.SGT: x > y, ir.SGE: x >= y, ir.SLT: x < y, ir.SLE: x <= y,
			ir.UGT: ux > uy, ir.UGE: ux >= uy, ir.ULT: ux < uy, ir.ULE: ux <= uy}[f.Predicate(v)] {
			signed = 1
		}
	default:
		signed = [...]int64{ir.OpMul: x * y, ir.OpAnd: x & y, ir.OpOr: x | y, ir.OpXor: x ^ y, ir.OpShl: x << uy, ir.OpLShr: ux >> uy, ir.OpAShr: x >> uy,
			ir.OpUDiv: ux / max(uy, 1), ir.OpURem: ux % max(uy, 1), ir.OpTrunc: x, ir.OpSExt: x, ir.OpZExt: ux}[f.Op(v)]
	}
	m.set(v, signed)
	m.poison[v] = m.poison[left] || m.poison[right] || f.Op(v) == ir.OpSelect && x != 0 && m.poison[args[1]] ||
		f.Flags(v)&ir.NSW != 0 && signed != m.values[v] || f.Flags(v)&ir.NUW != 0 && unsigned != m.unsigned(v)
}

// repeats counts back edges, up to 100, until the function returns or branches on poison.
func (m *machine) repeats() (count uint64) {
	f := m.f
	for from, b := ir.Block(0), f.Entry(); len(f.Succs(b)) > 0 && count < 100; {
		for v := range f.Instrs(b) {
			if f.Op(v) == ir.OpPhi {
				m.values[v], m.poison[v] = m.values[f.Incoming(v, from)], m.poison[f.Incoming(v, from)]
			} else if v != f.Last(b) {
				m.execute(v)
			}
		}
		taken := 0
		if condition := f.Args(f.Last(b)); len(condition) > 0 {
			if m.poison[condition[0]] {
				break
			}
			taken = int(m.values[condition[0]] + 1)
		}
		if from, b = b, f.Succs(b)[taken]; from == b {
			count++
		}
	}
	return count
}

func TestBoundsHoldForEveryArgument(t *testing.T) {
	const numLoops = 3000
	random := rand.New(rand.NewPCG(3, 4))
	var loops ir.Loops
	var trips tripCounter
	bounded := 0
	for range numLoops {
		source := randomLoop(random)
		f := readFunctions(t, source, "@f")[0]
		loops.Compute(f)
		if trips.compute(f, &loops); !trips.facts[1].bounded {
			continue
		}
		bounded++
		m := machine{f, make([]int64, f.NumValues()), make([]bool, f.NumValues())}
		for v := range ir.Value(f.NumValues()) {
			m.values[v], _ = f.IntValue(v)
		}
		for arguments := range int64(1 << 10) {
			m.set(f.Params[0], arguments)
			m.set(f.Params[1], arguments>>5)
			if repeats := m.repeats(); repeats > trips.facts[1].repeats {
				t.Fatalf("%d repeats for %d and %d, but the bound is %d, in\n%s", repeats, arguments&31, arguments>>5, trips.facts[1].repeats, source)
			}
		}
	}
	if bounded < numLoops/10 {
		t.Errorf("only %d of %d loops were found to be bounded", bounded, numLoops)
	}
}
