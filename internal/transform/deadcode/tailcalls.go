package deadcode

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// returnAfterTailCall turns a jump to a shared return into a return, where a guaranteed tail call precedes it.
// The optimizer merges returns and the back end parts them again, which it could not do for a statepoint.
func (r *remover) returnAfterTailCall(call ir.Value) {
	const mostJumps = 8
	f, b := r.f, r.f.BlockOf(call)
	jump := gc.NextWithEffect(f, f.Next(call))
	result, end := call, jump
	for n := 0; n < mostJumps && f.Op(end) == ir.OpBr && len(f.Args(end)) == 0; n++ {
		next := f.Targets(end)[0]
		for phi := range f.Phis(next) {
			if f.Resolve(f.Incoming(phi, f.BlockOf(end))) == result {
				result = phi
				break
			}
		}
		end = gc.NextWithEffect(f, f.First(next))
	}
	if end == jump || f.Op(end) != ir.OpRet || len(f.Args(end)) > 0 && f.Resolve(f.Arg(end, 0)) != result {
		return
	}
	returned := []ir.Value{call}[:len(f.Args(end))]
	r.removeEdgesFrom(b)
	f.KeepAttachments(jump, func(kind string) bool { return kind == "dbg" })
	f.Define(jump, ir.OpRet, ir.Void, returned...)
	r.changed = true
}
