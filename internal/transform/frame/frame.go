// Package frame keeps roots in slots of the stack frame. A pointer that crosses a safepoint is
// stored once and loaded where it is next used, and each statepoint says which slots are live.
//
// It builds no live sets. Time is cut into epochs at each collection, and each pointer in turn:
//
//  1. has its uses outside the epoch of its definition listed (needs.go);
//  2. is carried in a register past the joins where that is cheaper than a load (carry.go);
//  3. is followed back from those uses, which finds the epochs that it is live into;
//  4. gets the first slot that is free where it is defined (slots.go);
//  5. is stored and loaded in the coldest blocks that serve (place.go).
//
// Stack objects are reported in place: see lifetimes.go for where, and regions.go for how.
//
// Every pointer that crosses a collection must be a base by now, and Isolate must have run.
package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// A Request says what to lower.
type Request struct {
	// Sites are the safepoints. Resumptions are the returns_twice calls that a collection may follow.
	Sites, Resumptions []ir.Value
	Bases              *bases.PointerToBase
	// Objects are reported in place.
	Objects []Object
	// HoldsArguments keeps the object of each argument alive during its call.
	HoldsArguments bool
	// Records makes the result list the pointers that wait at each site.
	Records bool
	// IsLinked leaves room for the header of a linked frame, whose link will capture the memory.
	IsLinked bool
}

// A Frame is the roots of a function. It implements statepoint.Roots.
type Frame struct {
	// Copies has the loads and phis, each with the pointer that it stands for.
	Copies        []ssarepair.Definition
	Stores, Loads []ir.Value
	// Waiting has, by site, the pointers that are in a slot, if the request asked for that.
	Waiting [][]ir.Value

	Request
	f           *gc.Func
	epochs      *safepoints.Epochs
	dom         *ir.Dominators
	frequencies remat.Frequencies
	// weighedBlocks is how many blocks there were when the frequencies were found.
	weighedBlocks int
	areas         []*area
	firstArea     area // keeps its memory for the next function
	// start is the first instruction that the function had, which all new allocas precede.
	start ir.Value
	// fixed has the regions of the objects that every site reports. scoped has, by object, those of
	// the others, and alive has, by site, the scoped objects to report.
	fixed   spelledRegions
	scoped  []spelledRegions
	alive   [][]int
	version gc.RecordVersion
	// shown has, by site, the operands whose bases its statepoint needs at hand.
	shown      map[int][]shownPointer
	shownBases map[shownOperand]ir.Value

	needs   needList
	carrier carrier
	placer  placer
}

// A shownPointer is a deopt operand or the argument of an element-atomic copy.
type shownPointer struct {
	operand int
	base    ir.Value
}

// Lower stores and loads the pointers. The sites are still plain calls. The result lasts until the next one of f.
func Lower(f *gc.Func, request Request) (*Frame, error) {
	fr := ir.Scratch[Frame](f.Func)
	fr.f, fr.Request, fr.areas, fr.shown, fr.Waiting = f, request, fr.areas[:0], map[int][]shownPointer{}, nil
	fr.weighedBlocks = 0
	fr.findScopes()
	fr.clearObjects()
	fr.Copies, fr.Stores, fr.Loads, fr.start = fr.Copies[:0], fr.Stores[:0], fr.Loads[:0], f.First(f.Entry())
	if request.Records {
		fr.Waiting = make([][]ir.Value, len(request.Sites))
	}
	if err := fr.demotePadPhis(); err != nil {
		return nil, err
	}
	fr.epochs, fr.dom = safepoints.NewEpochs(f.Func, Collections(request.Sites, request.Resumptions)), f.Dominators()
	pointers := fr.findNeeds()
	if len(pointers) > 0 {
		fr.Frequencies()
		fr.startPlacing()
	}
	for _, v := range pointers {
		if err := fr.lower(v); err != nil {
			return nil, err
		}
	}
	for _, a := range fr.areas {
		a.finish(f.Func)
	}
	fr.indexShown()
	fixed := fr.packObjects(slices.DeleteFunc(slices.Clone(fr.Objects), func(object Object) bool { return object.isScoped }))
	if !fr.IsLinked {
		fr.capture(fixed)
	}
	fr.keepAllocasStatic()
	return fr, fr.describe(fixed)
}

// Frequencies returns how often each block runs. From here on the graph changes only by new blocks.
func (fr *Frame) Frequencies() *remat.Frequencies {
	if fr.weighedBlocks != fr.f.NumBlocks() {
		fr.weighedBlocks = fr.f.NumBlocks()
		fr.frequencies.Compute(fr.f.Func)
	}
	return &fr.frequencies
}

// Collections returns the calls after which a pointer in a register is stale, the sites first.
func Collections(sites, resumptions []ir.Value) []ir.Value {
	if len(resumptions) == 0 {
		return sites
	}
	isSite := map[ir.Value]bool{}
	for _, site := range sites {
		isSite[site] = true
	}
	return slices.Concat(sites, slices.DeleteFunc(slices.Clone(resumptions), func(call ir.Value) bool { return isSite[call] }))
}

func (fr *Frame) lower(v ir.Value) error {
	if err := fr.checkStorable(v); err != nil {
		return err
	}
	needs := fr.carry(v, fr.needs.of(v))
	live := fr.findLiveRange(v, needs)
	at := fr.assignSlot(v, live)
	fr.placeLoads(v, at, needs)
	return fr.placeStores(v, at, live)
}

func (fr *Frame) checkStorable(v ir.Value) error {
	f := fr.f
	if f.Type(v).Scalable {
		return f.Errorf(v, "%s, a scalable vector of GC pointers, is live across a safepoint, and a stack map cannot give its size; use fixed vectors, or rebuild it after the call", f.Describe(v))
	}
	for _, n := range fr.needs.of(v) {
		if n.kind == asOperand && !f.CanPrecede(n.before) {
			return f.Errorf(n.before, "%s is an operand of this %s, before which it cannot be loaded from the frame; load it after the pad", f.Describe(v), f.Op(n.before))
		}
	}
	if fr.Bases.IsDerived(v) {
		panic("the derived pointer " + f.Describe(v) + " would wait in the frame")
	}
	return nil
}
