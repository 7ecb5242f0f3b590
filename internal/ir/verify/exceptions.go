package verify

// A block that begins with a pad is entered only by unwinding, and unwinding
// enters no other block. Each edge is checked at its source.

import "github.com/rs4gc/rs4gc/internal/ir"

// edges checks that each destination of a terminator begins as that edge requires.
func (v *Verifier) edges(x ir.Value, op ir.Op) error {
	f := v.f
	targets := f.Targets(x)
	unwinds := op == ir.OpInvoke || op == ir.OpCleanupRet || f.Flags(x)&ir.HasUnwind != 0
	for i, target := range targets {
		leader := v.blocks[target].leader
		switch pad := f.Op(leader); {
		case unwinds && i == len(targets)-1:
			if !pad.IsPad() {
				return v.fail(x, "unwinds to %v, which must begin with a landingpad, cleanuppad or catchswitch", target)
			}
			if pad == ir.OpCatchPad || pad == ir.OpLandingPad && op != ir.OpInvoke {
				return v.fail(x, "cannot unwind to the %s in %v", pad, target)
			}
		case op == ir.OpCatchSwitch:
			if pad != ir.OpCatchPad || len(f.Args(leader)) == 0 || f.Arg(leader, 0) != x {
				return v.fail(x, "has the handler %v, which must begin with a catchpad within it", target)
			}
		case pad.IsPad():
			return v.fail(x, "leads to %v, whose %s can only be reached by unwinding", target, pad)
		}
	}
	return nil
}

func (v *Verifier) pad(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	switch {
	case v.blocks[v.block].leader != x:
		return v.fail(x, "must be the first instruction of %v after its phis", v.block)
	case v.block == f.Entry():
		return v.fail(x, "cannot be in the entry block")
	case op == ir.OpLandingPad:
		return v.landingPad(x, args)
	case f.Global.Personality == "":
		return v.lacksPersonality(x)
	case op == ir.OpCatchPad:
		return v.isPad(x, args[0], ir.OpCatchSwitch)
	}
	if parent := f.Op(args[0]); !isFunclet(parent) && parent != ir.OpNone && parent != ir.OpZero {
		return v.fail(x, "is within %v, which must be a catchpad, a cleanuppad or none", args[0])
	}
	return nil
}

func isFunclet(op ir.Op) bool { return op == ir.OpCatchPad || op == ir.OpCleanupPad }

func (v *Verifier) landingPad(x ir.Value, clauses []ir.Value) error {
	f := v.f
	if len(clauses) == 0 && f.Flags(x)&ir.Cleanup == 0 {
		return v.fail(x, "needs 'cleanup' or a clause")
	}
	for _, clause := range clauses {
		if kind := f.Type(clause).Kind; kind != ir.PointerKind && kind != ir.ArrayKind {
			return v.needs(x, "a pointer to catch", clause)
		}
	}
	return v.handles(x, f.Type(x))
}

// handles checks a landingpad or resume, given the type of its exception.
func (v *Verifier) handles(x ir.Value, exception *ir.Type) error {
	if v.f.Global.Personality == "" {
		return v.lacksPersonality(x)
	}
	if v.exception != nil && v.exception != exception {
		return v.fail(x, "has an exception of type '%s', but one above has '%s'; a function's landingpads and resumes must agree", exception, v.exception)
	}
	v.exception = exception
	return nil
}

func (v *Verifier) lacksPersonality(x ir.Value) error {
	return v.fail(x, "needs a function with a personality; add one to the definition")
}

func (v *Verifier) isPad(x, operand ir.Value, want ir.Op) error {
	if v.f.Op(operand) != want {
		return v.fail(x, "names %v, which must be a %s", operand, want)
	}
	return nil
}
