package llirconv

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// This is the one list of what llir v0.3.6 is known to lose without a word. It only
// makes messages clearer: the witness finds a loss whether it is listed or not.
//
//	in a function      the alignment of atomicrmw and cmpxchg
//	                   "unwind" on inline assembly
//	                   the payload of a NaN
//	at the top level   "splitDebugInlining: false"; harmless, as the top level is kept as text

// knownLoss returns the end of a message about the altered instruction w, or "".
func knownLoss(native *ir.Func, w ir.Value) string {
	if op := native.Op(w); (op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && native.Align(w) != 0 {
		return ": it drops 'align' here"
	}
	for _, arg := range native.Args(w) {
		switch native.Op(arg) {
		case ir.OpAsm:
			if keywords, _, _ := strings.Cut(native.Literal(arg), `"`); strings.Contains(keywords, "unwind") {
				return ": it drops 'unwind' from inline assembly"
			}
		case ir.OpFloat:
			if strings.HasPrefix(native.Literal(arg), "0x") {
				return ": it does not keep every bit of a floating-point constant, such as the payload of a NaN"
			}
		}
	}
	return ""
}
