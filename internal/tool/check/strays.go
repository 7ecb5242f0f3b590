package check

// This file finds the slots that may get GC pointers through an address that was not followed.

import "github.com/rs4gc/rs4gc/internal/ir"

// addStrays gives a word to each slot whose address the function puts away, and that nothing shows to be data.
func (w *words) addStrays(a *accesses) {
	isPutAway, isUsed := map[slotID]bool{}, map[slotID]bool{}
	for _, access := range a.all {
		isCall := w.f.Op(access.instr).IsCall()
		if access.action == escapes && !isCall {
			isPutAway[access.slot] = true
		}
		if access.route == inLane || isCall && access.action != forgets {
			isUsed[access.slot] = true
		}
	}
	if len(isPutAway) == 0 || !w.hasStray() {
		return
	}
	size := w.pointerSize(w.shapes.strategy.Spaces[0])
	for id := range slotID(len(w.slots.all)) {
		slot := &w.slots.all[id]
		if isPutAway[id] && !isUsed[id] && slot.owned && slot.extent(w.shapes.layout).end >= size {
			w.addLoose(id)
		}
	}
}

// hasStray reports a load or a store of GC pointers at a native address that is in no slot, parameter or global.
func (w *words) hasStray() bool {
	const reach = 64
	f, strategy := w.f, w.shapes.strategy
	for v := range f.AllInstrs() {
		var moved, address ir.Value
		switch f.Op(v) {
		case ir.OpLoad:
			moved, address = v, f.Arg(v, 0)
		case ir.OpStore:
			moved, address = f.Arg(v, 0), f.Arg(v, 1)
		default:
			continue
		}
		if !strategy.Holds(f.Type(moved)) || strategy.IsPointer(f.Type(address)) || len(w.slots.placesOf(address)) > 0 {
			continue
		}
		if _, root := f.AppendChain(nil, address, reach); f.Op(root).IsInstruction() {
			return true
		}
	}
	return false
}
