// Package leaves marks functions "gc-leaf-function": those that the user names, and those that
// provably never collect. The mark stays in the output, which so says why their calls have no statepoint.
package leaves

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/polls"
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

// MarkInferred marks each function that can never collect. It takes a summary of every defined function.
func MarkInferred(m *ir.Module, summaries []Summary) {
	callers := map[*ir.Global][]*ir.Global{}
	var collecting []*ir.Global // whose callers are still to be told
	for _, s := range summaries {
		collecting = append(collecting, s.needsStatepoint...)
		if s.MayCollect {
			collecting = append(collecting, s.Function)
		}
		for _, callee := range s.callees {
			callers[callee] = append(callers[callee], s.Function)
			if !callee.IsDefinedFunction() {
				collecting = append(collecting, callee)
			}
		}
	}
	mayCollect := map[*ir.Global]bool{}
	for len(collecting) > 0 {
		if g := dense.Pop(&collecting); !mayCollect[g] {
			mayCollect[g], collecting = true, append(collecting, callers[g]...)
		}
	}
	for _, s := range summaries {
		if !mayCollect[s.Function] {
			mark(m, s.Function)
		}
	}
}

// A Summary is what one body says about collection.
type Summary struct {
	Function *ir.Global
	// MayCollect says that it may do so whatever its callees do.
	MayCollect bool
	// callees must all be leaves for it to be one.
	callees []*ir.Global
	// needsStatepoint has the functions that it calls as a poll, or in a way that only a statepoint can express.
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
	const flag = `!"SemanticInterposition"`
	isSet := func(lines string) bool {
		return strings.Contains(lines, flag) && !strings.Contains(lines, flag+", i32 0")
	}
	return Summarizer{known, slices.ContainsFunc(m.Trailer, isSet)}
}

// Summarize looks at every instruction of f, reachable or not.
func (z Summarizer) Summarize(f *ir.Func) Summary {
	// What a poll calls is a safepoint by definition, though it may only wait while another thread collects.
	isPoll := f.Global.Name == polls.FunctionName
	s := Summary{Function: f.Global, MayCollect: isPoll || z.mayBeReplaced(f.Global) || getsMoreCode(f.Global)}
	for v := range f.AllInstrs() {
		s.MayCollect = s.MayCollect || mayTrapToPoll(f, v)
		if !f.Op(v).IsCall() {
			continue
		}
		callee := f.CalledFunction(v)
		switch {
		case z.isTrusted(f, v, callee):
		case callee == nil:
			s.MayCollect = true
		case isPoll || asksForStatepoint(f, v):
			s.MayCollect, s.needsStatepoint = true, append(s.needsStatepoint, callee)
		default:
			s.callees = append(s.callees, callee)
		}
	}
	return s
}

// isTrusted reports a call whose callee, which is nil if unknown, need not be looked at.
func (z Summarizer) isTrusted(f *ir.Func, call ir.Value, callee *ir.Global) bool {
	isDefined := callee != nil && callee.IsDefinedFunction()
	switch z.known.Reason(f, call) {
	case gc.Marked:
		return !isDefined || callee.GC == ""
	case gc.Intrinsic, gc.Library:
		return !isDefined && !runsOtherCode(f, call) && !findsFrames(callee.Name)
	default:
		return false
	}
}

// mayTrapToPoll reports what may be the read of a page that the collector protects to stop threads.
func mayTrapToPoll(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpLoad && f.Flags(v)&ir.Volatile != 0 && f.Op(f.Arg(v, 0)) != ir.OpAlloca
}

// findsFrames picks the intrinsics with which a collector that is linked into the module would start to walk the stack.
func findsFrames(name string) bool {
	return hasAnyPrefix(name, "llvm.frameaddress", "llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.sponentry",
		"llvm.stacksave", "llvm.localaddress", "llvm.read_", "llvm.eh.dwarf.cfa", "llvm.eh.sjlj.", "llvm.eh.unwind.init")
}

// getsMoreCode reports a function to which the back end adds calls, or room for them.
func getsMoreCode(g *ir.Global) bool {
	hasPrologue := slices.Contains(strings.Fields(g.Suffix), "prologue")
	return hasPrologue || slices.ContainsFunc(g.FnAttrs.List(), func(attr ir.Attr) bool {
		return hasAnyPrefix(attr.Key(), `"split-stack`, `"instrument-function-`, `"function-instrument`, `"patchable-function`, `"fentry-call`,
			`"xray-instruction-threshold`, `"probe-stack`, `"counting-function`) && !isInlineProbe(attr)
	})
}

func isInlineProbe(attr ir.Attr) bool {
	return attr.Key() == `"probe-stack"` && attr.Value() == "inline-asm"
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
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
	isFunction := func(v ir.Value) bool { return f.GlobalOf(v) != nil && f.GlobalOf(v).Kind != ir.Variable }
	return slices.ContainsFunc(f.CallArgs(call), isFunction) || hasAnyPrefix(f.CalledFunction(call).Name,
		"qsort", "bsearch", "llvm.coro.", "llvm.objc.", "llvm.icall.", "llvm.xray.", "llvm.experimental.guard", "llvm.experimental.patchpoint")
}
