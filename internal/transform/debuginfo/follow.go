// Package debuginfo keeps a debugger from showing the old address of an object that has moved.
//
// A debug record says that a source variable has some value, and holds until the variable's next record. A GC pointer
// is good only in the epoch of its definition, so a record that names one must be followed by another wherever the
// pointer changes its place. In
//
//	#dbg_value(%p, box)
//	call @collect()
//	call @use(%p)
//	call @collect()
//
// box is in %p, then in the frame slot of %p from just before the first call, and unknown from just before the last.
// With relocates it is unknown during the first call, as only llc knows where %p waits, and in the relocate after it.
//
// Each variable is followed forward from its records, while it has the same pointer on all paths and that pointer has
// a place (walk.go). A form of roots says where pointers are (places.go). Wherever the walk gives up, it says so
// on that very path, since llc may later copy or merge blocks. Giving up is always safe, so the walk keeps to the
// variable's scope (scopes.go), and all walks share a budget that is linear in the function.
//
// Phases that delete a value or a slot first describe its variables by what remains (salvage.go and declared.go).
// Nothing here makes, moves or keeps alive a true instruction.
package debuginfo

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const (
	// The walks of one function may pass so many edges and calls. Each record brings its own share too.
	leastSteps    = 1 << 16
	stepsPerValue = 32
	// mostParts bounds the fragments of one variable that are followed.
	mostParts = 256
)

// An assignment is a record in its place.
type assignment struct {
	record
	owner int32 // the number of its variable
	at    position
	block ir.Block
	epoch safepoints.Epoch
	// isFollowed says that a collection can make it wrong. If that is for one pointer's sake, pointer is the original.
	// Else it lasts only for its epoch.
	isFollowed bool
	pointer    ir.Value
}

type follower struct {
	f      *gc.Func
	epochs *safepoints.Epochs
	places places
	scopes scopes
	budget int

	positions []position // by value
	blocks    []blockFacts
	// collections are in order, and each block has a range of them.
	collections []ir.Value
	assignments []assignment
	byVariable  dense.Groups[int32, *assignment]
	variables   []instance
	numbers     map[instance]int32 // of the variables
	parts       []fragment

	walk walk
}

type blockFacts struct {
	// top is the first instruction that a record may precede, or 0.
	top         ir.Value
	extent      extent
	collections []ir.Value
	hasCopies   bool // other than phis
}

// Follow mends the records that name GC pointers, once every true use of a pointer has been given its present copy.
func Follow(f *gc.Func, collections []ir.Value, roots Roots) { follow(f, collections, roots, nil) }

// follow mends the records that name GC pointers, or only the given ones if there are any.
func follow(f *gc.Func, collections []ir.Value, roots Roots, only []ir.Value) {
	w := ir.Scratch[follower](f.Func)
	w.f, w.epochs, w.budget = f, safepoints.NewEpochs(f.Func, collections), leastSteps+stepsPerValue*f.NumValues()
	w.survey()
	w.places.reset(w, roots)
	var isGiven dense.Set[ir.Value]
	isGiven.Fill(f.NumValues(), only)
	for i := range w.assignments {
		if a := &w.assignments[i]; only == nil {
			w.classify(a)
		} else {
			a.isFollowed = isGiven.Has(a.instr)
		}
	}
	w.walk.follower = w
	for number, variable := range w.variables {
		w.followVariable(variable, w.byVariable.Of(int32(number)))
	}
}

// survey numbers the instructions, reads the records, and finds the extents of the scopes.
func (w *follower) survey() {
	f := w.f
	w.positions, w.blocks = dense.Zeroed(w.positions, f.NumValues()), dense.Zeroed(w.blocks, f.NumBlocks())
	w.collections, w.assignments, w.variables = w.collections[:0], w.assignments[:0], w.variables[:0]
	w.scopes.reset(f.Module)
	w.numbers = emptied(w.numbers)
	at := position(1)
	for _, b := range f.ReversePostorder() {
		first, firstCollection, isLocated := at, len(w.collections), false
		for v := range f.Instrs(b) {
			w.positions[v] = at
			if !isDebug(f.Func, v) {
				collects := w.epochs.Of(v) != w.epochs.Before(v)
				if collects {
					w.collections = append(w.collections, v)
				}
				// A variable is given up only at a collection or between blocks, so the other locations hardly matter.
				if location := f.Attachment(v, "dbg"); location != "" && (collects || !isLocated || v == f.Last(b)) {
					w.scopes.note(location, at)
					isLocated = true
				}
				at++
			} else {
				w.addRecord(v, b, at)
			}
		}
		w.blocks[b] = blockFacts{top: f.InsertionPoint(b), extent: extent{first, at - 1}, collections: w.collections[firstCollection:]}
	}
	w.scopes.finish(extent{0, at})
	w.byVariable.Reset()
	for i := range w.assignments {
		w.byVariable.Add(w.assignments[i].owner, &w.assignments[i])
	}
	w.byVariable.Finish(len(w.variables))
}

func (w *follower) addRecord(v ir.Value, b ir.Block, at position) {
	r, isRecord := read(w.f.Func, v)
	if !isRecord {
		return
	}
	variable := instance{w.scopes.idOf(r.variable), w.scopes.note(r.location, at).inlinedAt}
	number, isKnown := w.numbers[variable]
	if !isKnown {
		number, w.variables = int32(len(w.variables)), append(w.variables, variable)
		w.numbers[variable] = number
	}
	w.assignments = append(dense.Reserve(w.assignments, 1), assignment{record: r, owner: number, at: at, block: b, epoch: w.epochs.Before(v)})
}

func mayMove(f *gc.Func, v ir.Value) bool {
	return f.Op(v).IsLocal() && f.HoldsGCPointer(v) && provenance.Immovable(f, v) == 0
}

// classify decides whether a record is followed, and poisons it if it is wrong from the start.
func (w *follower) classify(a *assignment) {
	f, isSingle, isFresh := w.f, true, true
	for _, v := range a.operands {
		if mayMove(f, v) {
			original := w.places.originalOf(v)
			isSingle = isSingle && (a.pointer == 0 || a.pointer == original)
			isFresh = isFresh && w.places.isGoodAt(v, a.epoch, a.block, a.at)
			a.pointer = original
		}
	}
	switch {
	case a.pointer == 0:
	case a.address != 0 && f.Op(a.address).IsLocal() && !mayMove(f, a.address), // the collector updates that memory
		slices.Contains(a.steps, opEntryValue), !isSingle && !isFresh:
		a.dropValue(f.Func)
		a.isUnknown = a.address == 0
	case isSingle:
		a.isFollowed = true
	default:
		a.isFollowed, a.pointer = true, 0
	}
}

func (w *follower) followVariable(variable instance, all []*assignment) {
	w.parts = w.parts[:0]
	for _, a := range all {
		switch {
		case !a.isFollowed || slices.Contains(w.parts, a.part):
		case len(w.parts) < mostParts:
			w.parts = append(w.parts, a.part)
		default:
			a.dropValue(w.f.Func)
		}
	}
	if len(w.parts) == 0 {
		return
	}
	within := w.scopes.extentOf(variable)
	for _, part := range w.parts {
		w.walk.follow(within, part, all)
	}
}
