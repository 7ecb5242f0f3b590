// Package aggregates splits structs and arrays of GC pointers into their fields.
//
// A statepoint can relocate only pointers and vectors of them. So a struct or
// array that holds GC pointers is split into its fields if it crosses a
// safepoint, or if it hides the base of an interior pointer that does.
//
// The unit is a web: aggregates joined by phi, select, freeze, insertvalue and
// extractvalue. Those instructions give way to ones on the fields. Any other
// source, such as a load, is taken apart at once, and any other user, such as
// a call, gets an aggregate that is built just before it.
package aggregates

import (
	"errors"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
	"github.com/rs4gc/rs4gc/internal/transform/debuginfo"
)

type splitter struct {
	f        *gc.Func
	traits   *provenance.Traits
	uses     ir.Uses
	web      []ir.Value
	inWeb    dense.Set[ir.Value]
	parts    map[ir.Value][]ir.Value
	firstNew ir.Value
}

// Split returns how many aggregates it has split.
func Split(f *gc.Func, found *safepoints.Survey) (int, error) {
	if !found.HasAggregates {
		return 0, nil
	}
	s := &splitter{f: f, traits: provenance.Of(f), parts: map[ir.Value][]ir.Value{}}
	seeds := s.findSeeds(found)
	if len(seeds) == 0 {
		return 0, nil
	}
	s.growWebs(seeds)
	var refusals []error
	for _, v := range s.web {
		refusals = append(refusals, s.checkSplittable(v))
	}
	if err := errors.Join(refusals...); err != nil {
		return 0, err
	}
	budget := f.GrowthBudget()
	for _, v := range s.web {
		budget -= s.cost(v)
		if budget < 0 {
			return 0, f.Errorf(v, "%s holds GC pointers across a safepoint, and splitting it and others like it would make more than %d instructions; keep it in the heap", f.Describe(v), f.GrowthBudget())
		}
	}
	s.firstNew = ir.Value(f.NumValues())
	for _, v := range s.web {
		s.start(v)
	}
	for _, b := range f.ReversePostorder() {
		for v := range f.Instrs(b) {
			if v < s.firstNew {
				s.visit(v)
			}
		}
	}
	if found.HasDebugUses {
		debuginfo.Split(f, func(v ir.Value) []ir.Value { return s.parts[v] })
	}
	for _, v := range s.web {
		s.finish(v)
	}
	f.ApplyReplacements()
	s.removeUnusedParts()
	return len(s.web), nil
}

func (s *splitter) findSeeds(found *safepoints.Survey) (seeds []ir.Value) {
	f := s.f
	crossing := safepoints.CrossingValues(f.Func, slices.Concat(found.Sites, found.ReturnsTwice), f.HoldsGCPointer)
	for _, v := range crossing {
		if f.Type(v).IsAggregate() {
			seeds = append(seeds, v)
		}
	}
	// The trace goes through aggregates too, since what one web gives out may be put in the next.
	found.TraceBack(f.Func, crossing, func(v ir.Value) []ir.Value {
		if f.Op(v) == ir.OpExtractValue && f.IsGCPointer(v) && s.traits.May(v, provenance.NotOwnBase) {
			seeds = append(seeds, f.Arg(v, 0))
		}
		_, sources := provenance.FlowOf(f.Func, v)
		return sources
	})
	return seeds
}

func isWebOp(op ir.Op) bool {
	return op == ir.OpPhi || op == ir.OpSelect || op == ir.OpFreeze || op == ir.OpInsertValue || op == ir.OpExtractValue
}

func (s *splitter) growWebs(seeds []ir.Value) {
	f := s.f
	s.uses.Compute(f.Func, f.IsGCAggregate)
	s.inWeb.Reset(f.NumValues())
	join := func(v ir.Value) {
		if f.Op(v).IsLocal() && f.IsGCAggregate(v) && s.inWeb.Add(v) {
			s.web = append(s.web, v)
		}
	}
	for _, v := range seeds {
		join(v)
	}
	for i := 0; i < len(s.web); i++ {
		v := s.web[i]
		if isWebOp(f.Op(v)) {
			for _, arg := range f.Args(v) {
				join(arg)
			}
		}
		for _, use := range s.uses.Of(v) {
			if isWebOp(f.Op(use.User)) {
				join(use.User)
			}
		}
	}
}

func (s *splitter) checkSplittable(v ir.Value) error {
	f := s.f
	if f.FieldsOf(f.Type(v)) == nil {
		return f.Errorf(v, "%s holds GC pointers across a safepoint, and has more than %d fields to split into; keep it in the heap", f.Describe(v), gc.MaxFields)
	}
	if f.Op(v) == ir.OpCallBr && slices.ContainsFunc(s.uses.Of(v), func(use ir.Use) bool {
		fallsTo := f.Targets(v)[0]
		return f.IsJoin(fallsTo) || !f.Dominators().Dominates(fallsTo, f.BlockOf(use.User))
	}) {
		return f.Errorf(v, "%s holds GC pointers across a safepoint, and is used on several edges of its callbr; take it apart with extractvalue at the top of each destination",
			f.Describe(v))
	}
	if !isWebOp(f.Op(v)) && s.traits.May(v, provenance.Interior) {
		return f.Errorf(v, "%s may hold interior pointers whose bases cannot be traced through %s; pass it bases, and add the offsets afterwards",
			f.Describe(v), f.DescribeCall(v))
	}
	return nil
}

// cost estimates the instructions that take the place of an aggregate, and that rebuild it for its users.
func (s *splitter) cost(v ir.Value) int {
	const fieldsPerInstruction = 64 // of those that are only listed, by the memory that they take
	f, fields := s.f, len(s.f.FieldsOf(s.f.Type(v)))
	cost := fields
	if f.Op(v) == ir.OpInsertValue || f.Op(v) == ir.OpExtractValue {
		cost /= fieldsPerInstruction
	}
	for _, use := range s.uses.Of(v) {
		if !isWebOp(f.Op(use.User)) {
			cost += fields
		}
	}
	return cost
}

// start makes the parts of a source, and empty ones for a phi, so that all parts exist before their uses.
func (s *splitter) start(v ir.Value) {
	f := s.f
	if op := f.Op(v); op == ir.OpPhi {
		s.makeParts(v, func(_ int, part gc.Field) ir.Value { return f.Emit(v, ir.OpPhi, part.Type) })
	} else if !isWebOp(op) {
		after := f.PointAfter(v)
		s.makeParts(v, func(_ int, part gc.Field) ir.Value { return f.Extract(v, part.Path, after) })
	}
}

func (s *splitter) makeParts(v ir.Value, makePart func(i int, part gc.Field) ir.Value) {
	fields := s.f.FieldsOf(s.f.Type(v))
	parts := make([]ir.Value, len(fields))
	for i, part := range fields {
		parts[i] = makePart(i, part)
		s.f.NameAfter(parts[i], v, ".f"+strconv.Itoa(i), "")
	}
	s.parts[v] = parts
}

// partsOf returns the fields of any operand of a web's instruction.
func (s *splitter) partsOf(v ir.Value) []ir.Value {
	if !s.f.IsGCAggregate(v) {
		return []ir.Value{s.f.Extract(v, nil, 0)}
	}
	if s.parts[v] == nil { // a constant
		for _, part := range s.f.FieldsOf(s.f.Type(v)) {
			s.parts[v] = append(s.parts[v], s.f.Extract(v, part.Path, s.f.InsertionPoint(s.f.Entry())))
		}
	}
	return s.parts[v]
}

func (s *splitter) visit(v ir.Value) {
	f := s.f
	switch op, args := f.Op(v), f.Args(v); {
	case op == ir.OpExtractValue && (s.inWeb.Has(args[0]) || s.inWeb.Has(v)):
		first, end, rest := s.locate(f.Type(args[0]), args[1:])
		if parts := s.partsOf(args[0])[first:end]; s.inWeb.Has(v) {
			s.parts[v] = parts
		} else {
			f.Replace(v, f.Extract(parts[0], rest, v))
		}
	case !isWebOp(op):
		s.rebuildOperands(v)
	case !s.inWeb.Has(v):
	case op == ir.OpInsertValue:
		first, _, rest := s.locate(f.Type(v), args[2:])
		parts := slices.Clone(s.partsOf(args[0]))
		s.parts[v] = parts
		if len(rest) > 0 {
			parts[first] = f.Insert(parts[first], args[1], rest, v)
		} else {
			copy(parts[first:], s.partsOf(args[1]))
		}
	case op == ir.OpSelect:
		s.makeParts(v, func(i int, part gc.Field) ir.Value {
			return f.Emit(v, op, part.Type, args[0], s.partsOf(args[1])[i], s.partsOf(args[2])[i])
		})
	case op == ir.OpFreeze:
		s.makeParts(v, func(i int, part gc.Field) ir.Value { return f.Emit(v, op, part.Type, s.partsOf(args[0])[i]) })
	}
}

// locate returns the range of fields that make up the member at the given
// indices. If the member lies inside one field, rest is its path from there.
func (s *splitter) locate(typ *ir.Type, indices []ir.Value) (first, end int, rest []int) {
	path := make([]int, len(indices))
	for i, index := range indices {
		n, _ := s.f.IntValue(index)
		path[i] = int(uint32(n))
	}
	fields := s.f.FieldsOf(typ)
	compare := func(part gc.Field, path []int) int {
		common := min(len(part.Path), len(path))
		return slices.Compare(part.Path[:common], path[:common])
	}
	first, _ = slices.BinarySearchFunc(fields, path, compare)
	for end = first; end < len(fields) && compare(fields[end], path) == 0; {
		end++
	}
	return first, end, path[min(len(fields[first].Path), len(path)):]
}

func (s *splitter) rebuildOperands(user ir.Value) {
	f := s.f
	if f.Op(user) == ir.OpDebugRecord {
		return
	}
	for i, v := range f.Args(user) {
		if !s.inWeb.Has(v) {
			continue
		}
		whole := f.Poison(f.Type(v))
		for j, part := range f.FieldsOf(f.Type(v)) {
			whole = f.Insert(whole, s.parts[v][j], part.Path, user)
		}
		f.SetArg(user, i, whole)
	}
}

func (s *splitter) finish(v ir.Value) {
	f := s.f
	if f.Op(v) == ir.OpPhi {
		inputs := make([]ir.Value, len(f.Args(v)))
		for i, phi := range s.parts[v] {
			for j, input := range f.Args(v) {
				inputs[j] = s.partsOf(input)[i]
			}
			f.SetArgs(phi, inputs...)
			f.SetTargets(phi, f.Targets(v)...)
		}
	}
	if isWebOp(f.Op(v)) {
		f.Discard(v)
	}
}

// removeUnusedParts keeps a field that nothing reads out of the live sets.
func (s *splitter) removeUnusedParts() {
	f, sweep := s.f, deadcode.NewSweep(s.f.Func)
	for v := s.firstNew; int(v) < f.NumValues(); v++ {
		if !f.Op(v).IsTerminator() && f.Type(v) != ir.Void { // a debug record has no value
			sweep.Optional.Add(v)
		}
	}
	sweep.Mark(f.Args)
	sweep.Finish()
}
