// Package leaves marks functions "gc-leaf-function": those that the user names, and those that
// provably never collect. The mark stays in the output, which so says why their calls have no statepoint.
package leaves

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// MarkNamed marks the functions of these names. One list serves many modules, so a name that m lacks is no error.
func MarkNamed(m *ir.Module, names []string) {
	for _, name := range names {
		if g := m.Global("@" + ir.Quote(name)); g != nil && g.Kind == ir.Function && g.Intrinsic == ir.NotIntrinsic {
			mark(m, g)
		}
	}
}

func mark(m *ir.Module, g *ir.Global) {
	g.FnAttrs = m.Attrs.Union(g.FnAttrs, m.Attrs.Of(`"gc-leaf-function"`))
}

// maxFunctions bounds the depth to which the search for components recurses.
const maxFunctions = 1 << 20

// MarkInferred marks each function that can never collect. It takes a summary of every defined function.
func MarkInferred(m *ir.Module, summaries []Summary) error {
	if len(summaries) > maxFunctions {
		return diag.Errorf(0, "leaves can be inferred among at most %d functions; split the module", maxFunctions)
	}
	isLeaf := map[*ir.Global]bool{}
	for _, s := range summaries {
		isLeaf[s.Function] = !s.MayCollect
	}
	for _, s := range summaries {
		for _, g := range s.needsStatepoint {
			isLeaf[g] = false
		}
	}
	mayCollect := func(g *ir.Global) bool { return !isLeaf[g] }
	// Callees come first, and the functions of one component reach each other, so they share their fate.
	for _, component := range topo.TarjanSCC(callGraph(summaries)) {
		collects := slices.ContainsFunc(component, func(node graph.Node) bool {
			s := summaries[node.ID()]
			return mayCollect(s.Function) || slices.ContainsFunc(s.callees, mayCollect)
		})
		for _, node := range component {
			isLeaf[summaries[node.ID()].Function] = !collects
		}
	}
	for _, s := range summaries {
		if isLeaf[s.Function] {
			mark(m, s.Function)
		}
	}
	return nil
}

// callGraph has a node for each summary, by its index.
func callGraph(summaries []Summary) graph.Directed {
	calls, nodes := simple.NewDirectedGraph(), map[*ir.Global]simple.Node{}
	for i, s := range summaries {
		nodes[s.Function] = simple.Node(i)
		calls.AddNode(simple.Node(i))
	}
	for _, s := range summaries {
		for _, callee := range s.callees {
			if node, isDefined := nodes[callee]; isDefined && callee != s.Function {
				calls.SetEdge(simple.Edge{F: nodes[s.Function], T: node})
			}
		}
	}
	return calls
}

// A Summary is what one body says about collection.
type Summary struct {
	Function *ir.Global
	// MayCollect says that it may do so whatever its callees do.
	MayCollect bool
	// callees must all be leaves for it to be one.
	callees []*ir.Global
	// needsStatepoint has the functions that it calls in a way that only a statepoint can express.
	needsStatepoint []*ir.Global
}

// A Summarizer reads the bodies of one module. It is safe for concurrent use.
type Summarizer struct {
	known *gc.Leaves
	// preempts says that a shared library may replace what the module does not bind locally.
	preempts bool
}

// NewSummarizer takes the calls that are known for leaves already.
func NewSummarizer(m *ir.Module, known *gc.Leaves) Summarizer {
	return Summarizer{known, slices.ContainsFunc(m.Trailer, func(lines string) bool { return strings.Contains(lines, `!"SemanticInterposition", i32 1`) })}
}

// Summarize looks at every call of f, reachable or not.
func (z Summarizer) Summarize(f *ir.Func) Summary {
	s := Summary{Function: f.Global, MayCollect: z.mayBeReplaced(f.Global)}
	for call := range f.AllInstrs() {
		if !f.Op(call).IsCall() {
			continue
		}
		callee := f.CalledFunction(call)
		switch reason := z.known.Reason(f, call); {
		case reason == gc.Marked && (callee == nil || callee.GC == "" || !callee.IsDefinedFunction()):
		case (reason == gc.Intrinsic || reason == gc.Library) && !runsOtherCode(f, call):
		case callee == nil:
			s.MayCollect = true
		case asksForStatepoint(f, call):
			s.MayCollect, s.needsStatepoint = true, append(s.needsStatepoint, callee)
		default:
			s.callees = append(s.callees, callee)
		}
	}
	return s
}

// mayBeReplaced holds of the _odr linkages too: another copy means the same, but may have kept a call or got a poll.
func (z Summarizer) mayBeReplaced(g *ir.Global) bool {
	words := strings.Fields(g.Linkage)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return g.IsInterposable() || has("weak_odr", "linkonce_odr", "available_externally") ||
		z.preempts && !g.IsLocal && !has("dso_local", "hidden", "protected")
}

// asksForStatepoint reports a call that the runtime patches, deoptimizes or lets a collection overlap.
func asksForStatepoint(f *ir.Func, call ir.Value) bool {
	_, deoptimizes := f.Bundle(call, "deopt")
	_, isTransition := f.Bundle(call, "gc-transition")
	return deoptimizes || isTransition || f.CallHas(call, ir.StatepointDirective)
}

// runsOtherCode picks the intrinsics and library functions that get no statepoint, yet call code of the program's.
func runsOtherCode(f *ir.Func, call ir.Value) bool {
	name := f.CalledFunction(call).Name
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	isFunction := func(v ir.Value) bool { return f.GlobalOf(v) != nil && f.GlobalOf(v).Kind != ir.Variable }
	return slices.ContainsFunc(f.CallArgs(call), isFunction) || slices.ContainsFunc([]string{
		"qsort", "bsearch", "llvm.coro.", "llvm.objc.", "llvm.icall.", "llvm.xray.", "llvm.experimental.guard", "llvm.experimental.patchpoint",
	}, hasPrefix)
}
