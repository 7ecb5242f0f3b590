package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the integers that mean one thing or another by what other functions do. The difference of two parameters
// is a length if one is an interior pointer. Where the collector has small integers, a word plus 32 is the address
// of a field if the function that gets it can only dereference it.

// deferred is what a function leaves to be judged with the others.
type deferred struct {
	// distances are faults unless some function hands over an interior pointer.
	distances []*diag.Diagnostic
	// sums go out by a call or a return. Pointers come in, and are only dereferenced, also after a collection.
	sums, pointers []signatureUse
}

// A signatureUse is a parameter or the result of a function, with the place that gives or takes it.
type signatureUse struct {
	part
	pos diag.Pos
}

type part struct {
	function *ir.Global
	// param is -1 for the result.
	param int
}

// findSums returns the sums that are passed, and one that is returned if nothing else but null is.
func (in *Inspection) findSums(sums []ir.Value) (found []signatureUse) {
	f, isSum := in.f, map[ir.Value]bool{}
	for _, v := range sums {
		isSum[v] = true
	}
	var returned diag.Pos
	returnsOthers := false
	for v := range f.AllInstrs() {
		switch op := f.Op(v); {
		case op.IsCall():
			call := gc.CallSiteOf(f.Func, v)
			for i, arg := range call.Args {
				if isSum[in.traits.Root(arg)] && call.Callee != nil {
					found = append(found, signatureUse{part{call.Callee, i}, f.Pos(v)})
				}
			}
		case op != ir.OpRet || len(f.Args(v)) == 0 || f.IsZero(f.Arg(v, 0)):
		case isSum[in.traits.Root(f.Arg(v, 0))]:
			returned = f.Pos(v)
		default:
			returnsOthers = true
		}
	}
	if returned != 0 && !returnsOthers {
		found = append(found, signatureUse{part{f.Global, -1}, returned})
	}
	return found
}

// findPointers returns the parameters and results of calls that are dereferenced after a collection, and used in no way that suits an integer.
func (in *Inspection) findPointers() (found []signatureUse) {
	f, mayBeInteger := in.f, map[ir.Value]bool{}
	var late []ir.Use
	for user := range f.AllInstrs() {
		for i, v := range f.Args(user) {
			if !f.IsGCPointer(v) {
				continue
			}
			switch op, word := f.Op(user), in.traits.Root(v); {
			case op == ir.OpGEP, op == ir.OpDebugRecord, op == ir.OpStore && i == 0 && in.traits.IsVariable(f.Arg(user, 1)):
			case op != ir.OpLoad && (op != ir.OpStore || i == 0):
				mayBeInteger[word] = true
			case in.epochs.Before(user) != in.epochs.Of(word):
				late = append(late, ir.Use{User: user, Index: int32(i)})
			}
		}
	}
	for _, use := range late {
		switch word := in.traits.Root(f.Arg(use.User, int(use.Index))); {
		case mayBeInteger[word]:
		case f.Op(word) == ir.OpParam:
			found, mayBeInteger[word] = append(found, signatureUse{part{f.Global, slices.Index(f.Params, word)}, f.Pos(use.User)}), true
		case f.Op(word).IsCall() && f.CalledFunction(word) != nil:
			found, mayBeInteger[word] = append(found, signatureUse{part{f.CalledFunction(word), -1}, f.Pos(use.User)}), true
		}
	}
	return found
}

// handsOverInteriors reports whether some parameter, result or word of memory may be an interior pointer.
func (j *judge) handsOverInteriors() bool {
	return slices.ContainsFunc(j.functions, func(fn *Function) bool {
		return len(fn.sums) > 0 || slices.ContainsFunc(fn.Sources, func(source escape.Source) bool {
			return source.Origin == escape.InteriorPointer || source.Origin == escape.InteriorAddress || source.Origin == escape.Cursor
		})
	})
}

func (j *judge) judgeDeferred() {
	usedAt := map[part]diag.Pos{}
	for _, fn := range j.functions {
		if !j.hasInteriors {
			j.messages = append(j.messages, fn.distances...)
		}
		for _, object := range fn.pointers {
			usedAt[object.part] = object.pos
		}
	}
	for _, fn := range j.functions {
		for _, sum := range fn.sums {
			if pos := usedAt[sum.part]; pos != 0 {
				j.report(diag.InteriorHandover, fn.Function, sum.pos, "this sum is no small integer, since %s dereferences it, and there the collector takes it for the start of an object; use its base and an offset, or state --interior-pointers if that holds",
					j.functionAt(pos).Ref).Notef(pos, "it is dereferenced here")
			}
		}
	}
}
