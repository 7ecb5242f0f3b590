package rewrite

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A statepoint can relocate only pointers and vectors of them. So a struct or
// array that holds GC pointers is split into its fields if it crosses a
// safepoint, or if it hides the base of an interior pointer that does.
//
// The unit is a web: aggregates joined by phi, select, freeze, insertvalue and
// extractvalue. Those instructions give way to ones on the fields. Any other
// source, such as a load, is taken apart at once, and any other user, such as
// a call, gets an aggregate that is built just before it.

type aggregateSplitter struct {
	*Rewriter
	uses     ir.Uses
	web      []ir.Value
	inWeb    dense.Set[ir.Value]
	parts    map[ir.Value][]ir.Value
	firstNew ir.Value
}

func (r *Rewriter) splitAggregates() error {
	if !r.found.hasAggregates {
		return nil
	}
	f, s := r.f, &aggregateSplitter{Rewriter: r, parts: map[ir.Value][]ir.Value{}}
	seeds := s.findSeeds()
	if len(seeds) == 0 {
		return nil
	}
	s.growWebs(seeds)
	for _, v := range s.web {
		if err := s.checkSplittable(v); err != nil {
			return err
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
	for _, v := range s.web {
		s.finish(v)
	}
	r.replace.Apply(f)
	s.removeUnusedParts()
	r.result.Stats.SplitAggregates += len(s.web)
	return nil
}

func (s *aggregateSplitter) findSeeds() (seeds []ir.Value) {
	f := s.f
	s.provenance.forget()
	crossing := s.crossingValues()
	for _, v := range crossing {
		if f.Type(v).IsAggregate() {
			seeds = append(seeds, v)
		}
	}
	s.traceBack(crossing, func(v ir.Value) []ir.Value {
		if !f.Type(v).HasPointerLanes() {
			return nil
		}
		if f.Op(v) == ir.OpExtractValue && s.isGCPointer(v) && s.may(v, interior) {
			seeds = append(seeds, f.Arg(v, 0))
		}
		_, sources := flowOf(f, v)
		return sources
	})
	return seeds
}

func isWebOp(op ir.Op) bool {
	return op == ir.OpPhi || op == ir.OpSelect || op == ir.OpFreeze || op == ir.OpInsertValue || op == ir.OpExtractValue
}

func (s *aggregateSplitter) growWebs(seeds []ir.Value) {
	f := s.f
	s.uses.Compute(f, s.isGCAggregate)
	s.inWeb.Reset(f.NumValues())
	join := func(v ir.Value) {
		if f.Op(v).IsLocal() && s.isGCAggregate(v) && s.inWeb.Add(v) {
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

func (s *aggregateSplitter) checkSplittable(v ir.Value) error {
	f := s.f
	if s.fieldsOf(f.Type(v)) == nil {
		return s.errorAt(v, "%s holds GC pointers across a safepoint, and has more than %d fields to split into; keep it in the heap", f.Describe(v), maxFields)
	}
	if f.Op(v) == ir.OpCallBr && slices.ContainsFunc(s.uses.Of(v), func(use ir.Use) bool {
		fallsTo := f.Targets(v)[0]
		return s.isJoin(fallsTo) || !f.Dominators().Dominates(fallsTo, f.BlockOf(use.User))
	}) {
		return s.errorAt(v, "%s holds GC pointers across a safepoint, and is used on several edges of its callbr; take it apart with extractvalue at the top of each destination",
			f.Describe(v))
	}
	if !isWebOp(f.Op(v)) && s.may(v, interior) {
		return s.errorAt(v, "%s may hold interior pointers whose bases cannot be traced through %s; pass it bases, and add the offsets afterwards",
			f.Describe(v), s.describeCall(v))
	}
	return nil
}

// start makes the parts of a source, and empty ones for a phi, so that all parts exist before their uses.
func (s *aggregateSplitter) start(v ir.Value) {
	f := s.f
	if op := f.Op(v); op == ir.OpPhi {
		s.makeParts(v, func(_ int, part field) ir.Value { return f.Emit(v, ir.OpPhi, part.typ) })
	} else if !isWebOp(op) {
		after := s.pointAfter(v)
		s.makeParts(v, func(_ int, part field) ir.Value { return s.extract(v, part.path, after) })
	}
}

func (s *aggregateSplitter) makeParts(v ir.Value, makePart func(i int, part field) ir.Value) {
	fields := s.fieldsOf(s.f.Type(v))
	parts := make([]ir.Value, len(fields))
	for i, part := range fields {
		parts[i] = makePart(i, part)
		s.f.NameAfter(parts[i], v, ".f"+strconv.Itoa(i), "")
	}
	s.parts[v] = parts
}

// partsOf returns the fields of any operand of a web's instruction.
func (s *aggregateSplitter) partsOf(v ir.Value) []ir.Value {
	if !s.isGCAggregate(v) {
		return []ir.Value{s.extract(v, nil, 0)}
	}
	if s.parts[v] == nil { // a constant
		for _, part := range s.fieldsOf(s.f.Type(v)) {
			s.parts[v] = append(s.parts[v], s.extract(v, part.path, s.f.InsertionPoint(s.f.Entry())))
		}
	}
	return s.parts[v]
}

func (s *aggregateSplitter) visit(v ir.Value) {
	f := s.f
	switch op, args := f.Op(v), f.Args(v); {
	case op == ir.OpExtractValue && (s.inWeb.Has(args[0]) || s.inWeb.Has(v)):
		first, end, rest := s.locate(f.Type(args[0]), args[1:])
		if parts := s.partsOf(args[0])[first:end]; s.inWeb.Has(v) {
			s.parts[v] = parts
		} else {
			s.replaceAndRemove(v, s.extract(parts[0], rest, v))
		}
	case !isWebOp(op):
		s.rebuildOperands(v)
	case !s.inWeb.Has(v):
	case op == ir.OpInsertValue:
		first, _, rest := s.locate(f.Type(v), args[2:])
		parts := slices.Clone(s.partsOf(args[0]))
		if s.parts[v] = parts; len(rest) > 0 {
			parts[first] = s.insert(parts[first], args[1], rest, v)
		} else {
			copy(parts[first:], s.partsOf(args[1]))
		}
	case op == ir.OpSelect:
		s.makeParts(v, func(i int, part field) ir.Value {
			return f.Emit(v, op, part.typ, args[0], s.partsOf(args[1])[i], s.partsOf(args[2])[i])
		})
	case op == ir.OpFreeze:
		s.makeParts(v, func(i int, part field) ir.Value { return f.Emit(v, op, part.typ, s.partsOf(args[0])[i]) })
	}
}

// locate returns the range of fields that make up the member at the given
// indices. If the member lies inside one field, rest is its path from there.
func (s *aggregateSplitter) locate(typ *ir.Type, indices []ir.Value) (first, end int, rest []int) {
	path := make([]int, len(indices))
	for i, index := range indices {
		n, _ := s.f.IntValue(index)
		path[i] = int(uint32(n))
	}
	fields := s.fieldsOf(typ)
	compare := func(part field, path []int) int {
		common := min(len(part.path), len(path))
		return slices.Compare(part.path[:common], path[:common])
	}
	first, _ = slices.BinarySearchFunc(fields, path, compare)
	for end = first; end < len(fields) && compare(fields[end], path) == 0; {
		end++
	}
	return first, end, path[min(len(fields[first].path), len(path)):]
}

func (s *aggregateSplitter) rebuildOperands(user ir.Value) {
	f := s.f
	if f.Op(user) == ir.OpDebugRecord {
		return
	}
	for i, v := range f.Args(user) {
		if !s.inWeb.Has(v) {
			continue
		}
		whole := f.Poison(f.Type(v))
		for j, part := range s.fieldsOf(f.Type(v)) {
			whole = s.insert(whole, s.parts[v][j], part.path, user)
		}
		f.SetArg(user, i, whole)
	}
}

func (s *aggregateSplitter) finish(v ir.Value) {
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
		s.discard(v)
	}
}

// removeUnusedParts keeps a field that nothing reads out of the live sets.
func (s *aggregateSplitter) removeUnusedParts() {
	f := s.f
	var needed dense.Set[ir.Value]
	needed.Reset(f.NumValues())
	var stack []ir.Value
	for v := range f.AllInstrs() {
		if v < s.firstNew && f.Op(v) != ir.OpDebugRecord {
			stack = append(stack, v)
		}
	}
	for len(stack) > 0 {
		for _, arg := range f.Args(dense.Pop(&stack)) {
			if arg >= s.firstNew && needed.Add(arg) {
				stack = append(stack, arg)
			}
		}
	}
	for v := range f.AllInstrs() {
		if v >= s.firstNew && !needed.Has(v) && !f.Op(v).IsTerminator() {
			s.discard(v)
		}
	}
	s.replace.Apply(f)
}
