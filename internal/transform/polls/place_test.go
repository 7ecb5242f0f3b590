package polls

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
)

const declarations = "declare void @work()\ndeclare void @stop()\n"

// pollShapes are bodies whose first call is always reached.
var pollShapes = []string{
	"call void @stop()\nret void",
	"call void @stop()\n%r = load i1, ptr @stop\nbr i1 %r, label %a, label %b\na:\nret void\nb:\nret void",
	"entry:\n%s = alloca i1\ncall void @stop()\nbr label %again\nagain:\n%n = phi i8 [0, %entry], [1, %again], [2, %dead]\n" +
		"%r = load i1, ptr %s\n%d = alloca i8, i8 %n\nbr i1 %r, label %again, label %a\na:\nbr label %b\nb:\n%p = phi i8 [%n, %a]\n" +
		"store i8 %p, ptr %d\nret void\ndead:\nbr label %again",
}

func readFunctions(t testing.TB, source string, refs ...string) (functions []*ir.Func) {
	t.Helper()
	file, err := reader.Read(source, reader.Options{WillEdit: true})
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	for _, ref := range refs {
		f := &ir.Func{}
		if err := file.NewBodyReader().Read(file.Module.Global(ref), f); err != nil {
			t.Fatalf("%v in\n%s", err, source)
		}
		functions = append(functions, f)
	}
	return functions
}

// place returns @f with polls, and their number.
func place(t testing.TB, function, poll string, options Options) (*ir.Func, int) {
	t.Helper()
	source := declarations + function + "\ndefine void @gc.safepoint_poll() {\n" + poll + "\n}\n"
	functions := readFunctions(t, source, "@f", "@"+FunctionName)
	body, err := NewBody(functions[1])
	if err != nil {
		t.Fatal(err)
	}
	f := functions[0]
	count, err := NewPlacer(body, options).Place(f, func(ir.Value) bool { return true })
	if err == nil {
		err = f.Check()
	}
	if err == nil {
		err = new(verify.Verifier).Function(f)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return f, count
}

// randomFunction has irreducible loops, repeated edges and phis, and calls in a few blocks.
func randomFunction(random *rand.Rand) string {
	n := 2 + random.IntN(9)
	succs, incoming := make([][]int, n), make([][]string, n)
	for b := range succs {
		for range 1 + random.IntN(3) {
			to := 1 + random.IntN(n-1)
			succs[b], incoming[to] = append(succs[b], to), append(incoming[to], fmt.Sprintf("[%d, %%b%d]", b, b))
		}
	}
	var text strings.Builder
	text.WriteString("define void @f(i32 %x) {\n")
	for b, targets := range succs {
		if fmt.Fprintf(&text, "b%d:\n", b); len(incoming[b]) > 0 {
			fmt.Fprintf(&text, "%%p%d = phi i32 %s\n", b, strings.Join(incoming[b], ", "))
		}
		if random.IntN(4) == 0 {
			text.WriteString("call void @work()\n")
		}
		fmt.Fprintf(&text, "switch i32 %%x, label %%b%d [", targets[0])
		for i, to := range targets[1:] {
			fmt.Fprintf(&text, " i32 %d, label %%b%d", i, to)
		}
		text.WriteString(" ]\n")
	}
	return text.String() + "}\n"
}

func TestEveryCycleHasASafepoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		function, options := randomFunction(random), DefaultOptions()
		options.SplitBackedge = i%2 == 0
		f, _ := place(t, function, pollShapes[i%len(pollShapes)], options)
		free := simple.NewDirectedGraph() // the edges that can be taken without a call
		for _, b := range f.Postorder() {
			for phi := range f.Phis(b) {
				if !slices.Equal(slices.Sorted(slices.Values(f.Targets(phi))), slices.Sorted(slices.Values(f.Preds(b)))) {
					t.Fatalf("%s does not match its predecessors in\n%s", f.Describe(phi), function)
				}
			}
			if slices.ContainsFunc(slices.Collect(f.Instrs(b)), func(v ir.Value) bool { return f.Op(v).IsCall() }) {
				continue
			}
			for _, succ := range f.Succs(b) {
				if succ != b {
					free.SetEdge(free.NewEdge(simple.Node(b), simple.Node(succ)))
				} else if !strings.HasPrefix(f.BlockName(b), "again.i") { // the poll's own loop
					t.Fatalf("%s spins without a poll in\n%s", f.DescribeBlock(b), function)
				}
			}
		}
		if _, err := topo.Sort(free); err != nil {
			t.Fatalf("%v: a cycle has no poll in\n%s", err, function)
		}
	}
}

// manyLatches is one loop with n back edges, or n loops one inside another.
func manyLatches(n int, nested bool) string {
	var head, tail strings.Builder
	head.WriteString("define void @f(i1 %c) {\nentry:\nbr label %h0\nh0:\n%p = phi i32 [0, %entry]")
	for i := range n {
		header := 0
		if nested {
			header = n - 1 - i
		}
		if header == 0 {
			fmt.Fprintf(&head, ", [1, %%l%d]", i)
		}
		fmt.Fprintf(&tail, "l%d:\nbr i1 %%c, label %%h%d, label %%l%d\n", i, header, i+1)
	}
	for i := 1; i < n; i++ {
		fmt.Fprintf(&head, "\nbr label %%h%d\nh%d:", i, i)
	}
	return fmt.Sprintf("%s\nbr label %%l0\n%sl%d:\nret void\n}\n", &head, &tail, n)
}

func TestHugeFunctions(t *testing.T) {
	const n = 30000
	for _, nested := range []bool{false, true} {
		if _, count := place(t, manyLatches(n, nested), pollShapes[1], Options{SplitBackedge: !nested}); count != n+1 {
			t.Errorf("%d polls, want %d", count, n+1)
		}
	}
}

// LLVM 15 would compile llvm.stacksave.p0 as a call of an undefined function.
func TestStackIntrinsicsHaveNamesThatEveryVersionKnows(t *testing.T) {
	const poll = "%n = load i8, ptr @stop\n%d = alloca i8, i8 %n\nret void"
	f, _ := place(t, "define void @f() {\nret void\n}", poll, DefaultOptions())
	var called []string
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() {
			called = append(called, f.CalledFunction(v).Name)
		}
	}
	if got := strings.Join(called, " "); got != "llvm.stacksave llvm.stackrestore" {
		t.Errorf("the poll calls %s", got)
	}
}
