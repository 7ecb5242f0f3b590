package contract

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file finds the copies whose bytes wait out a collection in untyped memory, be it after further copies.

// A copyID is the same for both ends of a memcpy, or of a word that is moved as an integer.
type copyID struct {
	memcpy diag.Pos
	link   uint32
}

func copyOf(a escape.Access) copyID {
	if a.Copy != 0 {
		return copyID{memcpy: a.Copy}
	}
	return copyID{link: a.Link}
}

func isCopy(a escape.Access, kind escape.AccessKind) bool {
	return a.Kind == kind && copyOf(a) != copyID{}
}

// waitingCopies has the most bytes that each such copy can write, as the size of its target bounds them.
type waitingCopies map[copyID]int64

func findWaitingCopies(all []subject) waitingCopies {
	// sources has the untyped objects that each copy reads, and stack those whose contents wait.
	waits, sources := waitingCopies{}, map[copyID][]*subject{}
	var stack []*subject
	for i := range all {
		s := &all[i]
		switch isKnown := len(s.Pointers) > 0 || s.IsRoot || s.isSettled || s.Kind != escape.StackSlot && s.Uses&escape.Outside != 0; {
		case isKnown:
		case !s.IsExposed:
			for _, a := range s.Accesses {
				if isCopy(a, escape.Read) {
					sources[copyOf(a)] = append(sources[copyOf(a)], s)
				}
			}
		case slices.ContainsFunc(s.Accesses, func(a escape.Access) bool { return isCopy(a, escape.Read) }):
			stack = append(stack, s)
		}
	}
	for isDone := map[*subject]bool{}; len(stack) > 0; {
		s := dense.Pop(&stack)
		if isDone[s] {
			continue
		}
		isDone[s] = true
		for _, a := range s.Accesses {
			// A memcpy that a callee makes between slots has given each the other's layout.
			hasLayout := a.Copy != 0 && s.Kind == escape.StackSlot && a.Has(escape.InCallee) && !a.Has(escape.Indirect)
			if id := copyOf(a); isCopy(a, escape.Write) && !hasLayout {
				waits[id], stack = max(waits[id], cmp.Or(s.Size, provenance.Far)), append(stack, sources[id]...)
				delete(sources, id)
			}
		}
	}
	return waits
}
