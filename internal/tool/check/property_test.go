package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// A flow is a random control flow graph, often irreducible. Each block has an earlier predecessor.
type flow struct{ succs, preds [][]int }

func randomFlow(random *rand.Rand) flow {
	n := 2 + random.IntN(8)
	g := flow{make([][]int, n), make([][]int, n)}
	connect := func(from, to int) {
		g.succs[from], g.preds[to] = append(g.succs[from], to), append(g.preds[to], from)
	}
	for b := 1; b < n; b++ {
		connect(max(b-1-random.IntN(3), 0), b)
	}
	for range random.IntN(n) {
		if from, to := random.IntN(n), 1+random.IntN(n-1); !slices.Contains(g.succs[from], to) {
			connect(from, to)
		}
	}
	return g
}

func (g flow) mayLoop() bool {
	for b, succs := range g.succs {
		if len(succs) > 0 && slices.Min(succs) <= b {
			return true
		}
	}
	return false
}

func (g flow) dominates(a, b int) bool {
	reached, stack := map[int]bool{a: true}, []int{0}
	for len(stack) > 0 {
		next := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !reached[next] {
			reached[next], stack = true, append(stack, g.succs[next]...)
		}
	}
	return a == b || !reached[b]
}

// function wraps the bodies of the blocks.
func (g flow) function(name string, bodies []string) string {
	text := "define void @" + name + "(P %a, P %b, i1 %c, i32 %n, ptr %root) gc \"statepoint-example\" {\n"
	for b, body := range bodies {
		text += fmt.Sprintf("b%d:\n%s", b, body)
		if len(g.succs[b]) == 0 {
			text += "  ret void\n"
			continue
		}
		text += fmt.Sprintf("  switch i32 %%n, label %%b%d [", g.succs[b][0])
		for i, succ := range g.succs[b][1:] {
			text += fmt.Sprintf(" i32 %d, label %%b%d", i, succ)
		}
		text += " ]\n"
	}
	return text + "}\n"
}

func (g flow) phi(name string, b int, incoming func(pred int) string) string {
	var edges []string
	for _, pred := range g.preds[b] {
		edges = append(edges, fmt.Sprintf("[ %s, %%b%d ]", incoming(pred), pred))
	}
	return fmt.Sprintf("  %s = phi P %s\n", name, strings.Join(edges, ", "))
}

// carelessFunction uses any pointer that is in scope. With extras, it also has constants, selects and comparisons.
func carelessFunction(seed uint64, extras bool) string {
	random := rand.New(rand.NewPCG(seed, 1))
	g := randomFlow(random)
	scopes, bodies := make([][]string, len(g.succs)), make([]string, len(g.succs))
	pick := func(b int) string {
		if extras && random.IntN(8) == 0 {
			return []string{"null", "inttoptr (i64 8 to P)"}[random.IntN(2)]
		}
		return scopes[b][len(scopes[b])-1-random.IntN(min(len(scopes[b]), 4))]
	}
	for b := range bodies {
		scopes[b] = []string{"%a", "%b"}
		for a := range b {
			if g.dominates(a, b) {
				scopes[b] = slices.Clone(scopes[a])
			}
		}
		if b > 0 {
			scopes[b] = append(scopes[b], fmt.Sprintf("%%phi%d", b))
		}
		for i := range random.IntN(5) {
			name := fmt.Sprintf("%%v%d.%d", b, i)
			line, defines := name+" = load P, ptr %root", true
			switch choice := random.IntN(10); {
			case choice == 0:
				line, defines = name+" = SAFEPOINT()", false
			case choice <= 2:
				line = name + " = getelementptr i8, P " + pick(b) + ", i64 8"
			case choice <= 5:
				line, defines = name+" = load i8, P "+pick(b), false
			case choice <= 7 && extras && !g.mayLoop(): // in loops, LLVM's verdict on a comparison follows its order of visits
				line, defines = name+" = icmp eq P "+pick(b)+", "+pick(b), false
			case choice == 8 && extras:
				line = name + " = select i1 %c, P " + pick(b) + ", P " + pick(b)
			}
			if bodies[b] += "  " + line + "\n"; defines {
				scopes[b] = append(scopes[b], name)
			}
		}
	}
	for b := 1; b < len(bodies); b++ {
		bodies[b] = g.phi(fmt.Sprintf("%%phi%d", b), b, pick) + bodies[b]
	}
	return g.function(fmt.Sprint("f", seed), bodies)
}

// naiveStaleLoads iterates a set of stale values for each block until nothing changes.
func naiveStaleLoads(f *ir.Func) map[ir.Value]bool {
	loads, staleAfter := map[ir.Value]bool{}, map[ir.Block]map[ir.Value]bool{}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks() {
			stale := map[ir.Value]bool{}
			for _, pred := range f.Preds(b) {
				maps.Copy(stale, staleAfter[pred])
			}
			for v := range f.Instrs(b) {
				delete(stale, v)
				switch f.Op(v) {
				case ir.OpCall:
					for old := range ir.Value(f.NumValues()) {
						if f.Type(old) == ir.Ptr1 {
							stale[old] = true
						}
					}
				case ir.OpPhi:
					if slices.ContainsFunc(f.Preds(b), func(pred ir.Block) bool { return staleAfter[pred][f.Incoming(v, pred)] }) {
						stale[v] = true
					}
				case ir.OpGEP:
					if stale[f.Arg(v, 0)] {
						stale[v] = true
					}
				case ir.OpLoad:
					if stale[f.Arg(v, 0)] {
						loads[v] = true
					}
				}
			}
			changed = changed || !maps.Equal(stale, staleAfter[b])
			staleAfter[b] = stale
		}
	}
	return loads
}

func carelessModule(functions uint64, extras bool) string {
	var text strings.Builder
	for seed := range functions {
		text.WriteString(carelessFunction(seed, extras))
	}
	return expand(text.String())
}

func TestStaleUsesMatchNaiveDataflow(t *testing.T) {
	input := load(t, carelessModule(1500, false), &pipeline.Config{})
	bodies, checker := input.NewBodyReader(), check.Checker{Leaves: gc.NewLeaves(input.Module, nil), Limit: 1000}
	var f ir.Func
	var verifier safepointir.Verifier
	faulty := 0
	for _, g := range input.Functions() {
		if err := bodies.Read(g, &f); err != nil {
			t.Fatal(err)
		}
		want, got := naiveStaleLoads(&f), map[ir.Value]bool{}
		for _, use := range verifier.StaleUses(&f, gc.Default) {
			got[use.User] = true
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: the verifier found %v, want %v", g.Ref, got, want)
		}
		pointers := map[ir.Value]bool{}
		for use := range want {
			pointers[f.Arg(use, 0)] = true
		}
		if found := checker.Function(&f, gc.Default); len(found) != len(pointers) {
			t.Errorf("%s: the checker found %v, want one finding for each of %v", g.Ref, found, pointers)
		}
		faulty += min(len(want), 1)
	}
	if faulty < 300 || faulty > 1200 {
		t.Errorf("%d of 1500 functions are faulty, which tests one verdict too little", faulty)
	}
}

func TestVerifierMatchesLLVM(t *testing.T) {
	source := carelessModule(1500, true)
	command := exec.CommandContext(t.Context(), testtools.LLVM(t, "opt"), "-disable-output", "-passes=verify<safepoint-ir>", "-safepoint-ir-verifier-print-only")
	command.Stdin = strings.NewReader(source)
	want, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, want)
	}
	var got strings.Builder
	config := &pipeline.Config{Passes: []pipeline.Pass{pipeline.VerifySafepoints}, SafepointsPrintOnly: true, Log: &got}
	if _, err := pipeline.Run(t.Context(), load(t, source, config), nil, config); err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`(?m)^(?:Def|Use): .*?(%[\w.]+)`)
	usesByFunction := func(log string) map[string][]string {
		uses := map[string][]string{}
		for _, part := range strings.Split(log, "Verifying gc pointers in function: ") {
			function, _, _ := strings.Cut(part, "\n")
			for _, match := range names.FindAllStringSubmatch(part, -1) {
				uses[function] = append(uses[function], match[1])
			}
			slices.Sort(uses[function])
		}
		return uses
	}
	if diff := cmp.Diff(usesByFunction(string(want)), usesByFunction(got.String())); diff != "" {
		t.Error(diff)
	}
}

type fault int

const (
	noFault fault = iota
	droppedRelocate
	otherObject
	interiorBase
	poisonBase
	otherObjectOnAnEdge
)

// carefulFunction keeps pairs of a base and a derived pointer, and relocates all
// at each safepoint. The fault is planted at the safepoint that begins its last block.
func carefulFunction(seed uint64, planted fault) string {
	const width = 3
	type pair struct{ base, derived string }
	random := rand.New(rand.NewPCG(seed, 2))
	g := randomFlow(random)
	last := len(g.succs) - 1
	exits, bodies := make([][width]pair, last+1), make([]string, last+1)
	phis := func(b, i int) pair {
		return pair{fmt.Sprintf("%%base%d.%d", b, i), fmt.Sprintf("%%derived%d.%d", b, i)}
	}
	for b := range bodies {
		pairs, count := &exits[b], 0
		emit := func(format string, args ...any) string {
			count++
			name := fmt.Sprintf("%%v%d.%d", b, count)
			bodies[b] += "  " + name + " = " + fmt.Sprintf(format, args...) + "\n"
			return name
		}
		safepoint := func(planted fault) {
			switch planted {
			case otherObject:
				pairs[0].base = emit("load P, ptr %%root")
			case interiorBase:
				pairs[0].base = emit("getelementptr i8, P %s, i64 8", pairs[0].base)
			case poisonBase:
				pairs[0].base = "poison"
			}
			var live []string
			for _, p := range pairs {
				live = append(live, "P "+p.base, "P "+p.derived)
			}
			token := emit("SAFEPOINT(%s)", strings.Join(live, ", "))
			for i := range pairs {
				pairs[i].base = emit("RELOCATE(%s, %d, %[2]d)", token, 2*i)
				if i > 0 || planted != droppedRelocate {
					pairs[i].derived = emit("RELOCATE(%s, %d, %d)", token, 2*i, 2*i+1)
				}
				emit("load i8, P %s", pairs[i].derived)
			}
		}
		for i := range pairs {
			if pairs[i] = phis(b, i); b == 0 {
				pairs[i] = []pair{{"%a", "%a"}, {"%b", "%b"}}[i%2]
			}
		}
		if b == last {
			safepoint(planted)
		}
		for range random.IntN(6) {
			p, other := &pairs[random.IntN(width)], pairs[random.IntN(width)]
			switch random.IntN(6) {
			case 0:
				safepoint(noFault)
			case 1:
				p.derived = emit("getelementptr i8, P %s, i32 %%n", p.derived)
			case 2:
				p.base = emit("select i1 %%c, P %s, P %s", p.base, other.base)
				p.derived = emit("select i1 %%c, P %s, P %s", p.derived, other.derived)
			case 3:
				p.base = emit("load P, ptr %%root")
				p.derived = p.base
			case 4:
				offset := emit("sub i64 %s, %s", emit("ptrtoint P %s to i64", p.derived), emit("ptrtoint P %s to i64", p.base))
				p.derived = emit("getelementptr i8, P %s, i64 %s", p.base, offset)
			default:
				*p = other
			}
		}
	}
	for b := 1; b <= last; b++ {
		for i := range width {
			bodies[b] = g.phi(phis(b, i).derived, b, func(pred int) string { return exits[pred][i].derived }) + bodies[b]
			bodies[b] = g.phi(phis(b, i).base, b, func(pred int) string {
				if planted == otherObjectOnAnEdge && b == last && i == 0 && pred == g.preds[b][0] {
					return "%stranger"
				}
				return exits[pred][i].base
			}) + bodies[b]
		}
	}
	bodies[g.preds[last][0]] += "  %stranger = load P, ptr %root\n"
	return expand(g.function("f", bodies))
}

func TestPlantedFaults(t *testing.T) {
	wants := map[fault]string{
		droppedRelocate: "use of the stale pointer", otherObject: "is another object", interiorBase: "is an interior pointer",
		poisonBase: "is poison", otherObjectOnAnEdge: "is another object",
	}
	for seed := range uint64(150) {
		if got := findings(t, carefulFunction(seed, noFault)); len(got) > 0 {
			t.Errorf("seed %d: false alarms: %v", seed, got)
		}
		for planted, want := range wants {
			if got := fmt.Sprint(findings(t, carefulFunction(seed, planted))); !strings.Contains(got, want) {
				t.Errorf("seed %d, fault %d: got %s, want %q", seed, planted, got, want)
			}
		}
	}
}
