package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Request says how to read one function.
type Request struct {
	// Found has the calls during which objects may move, and Epochs their epochs, or nil if there are none.
	Found  *safepoints.Survey
	Epochs *safepoints.Epochs
	Leaves *gc.Leaves
	// IsFinal reports whether a defined function will run as it is written.
	IsFinal func(*ir.Global) bool
	// IsManaged says that the collector is shown what crosses a collection.
	IsManaged bool
	// OriginOf classifies an operand that leaves the function or goes into memory.
	OriginOf func(ir.Use) Origin
	// Kept are GC pointers that will cross a collection, though they do not yet.
	Kept []ir.Value
}

// A builder makes a summary in one sweep. Each value gets a ref, which most often is none: constants,
// and what comes from the heap or from outside the module, derive from no node.
type builder struct {
	Request
	Summary
	f      *gc.Func
	refs   []ref  // by value
	facts  []Fact // by node
	isUsed dense.Set[Node]
	// phis may precede their inputs, so their edges come last.
	phis []ir.Value
	// body and callers are the function's own parts. Heap and lost are sinks, made on first use.
	body, callers, heap, lost Node
	lastCallee                *ir.Global
	memory                    memoryState
}

// Summarize returns the function's part of the graph.
func Summarize(f *gc.Func, request Request) *Summary {
	b := ir.Scratch[builder](f.Func)
	b.reset(f, request)
	b.findVariables()
	for i, param := range f.Params {
		if carries(f.Type(param)) {
			b.refs[param] = b.typed(param, b.symbol(symbol{global: f.Global, part: int32(i)}))
		}
	}
	b.addPassedSlots()
	for _, block := range f.ReversePostorder() {
		for v := range f.Instrs(block) {
			b.visit(v)
		}
	}
	for _, phi := range b.phis {
		for i := range f.Args(phi) {
			b.merge(b.operand(phi, i), b.refs[phi].node)
			b.noteCrossing(phi, i)
		}
	}
	for _, v := range b.Kept {
		b.use(b.refs[v], Base, v)
	}
	b.finishMemory()
	return b.result()
}

// result copies out the summary, without the nodes of which nothing is said.
func (b *builder) result() *Summary {
	s, isUsed := &b.Summary, &b.isUsed
	isUsed.Reset(len(b.facts))
	s.facts = s.facts[:0]
	for node, fact := range b.facts {
		if fact.Uses != 0 {
			s.facts = append(s.facts, nodeFact{fact, Node(node)})
			isUsed.Add(Node(node))
		}
	}
	mark := func(nodes ...Node) {
		for _, node := range nodes {
			isUsed.Add(node)
		}
	}
	for _, e := range s.edges {
		mark(e.from.node, e.to)
	}
	for _, cell := range s.cells {
		mark(cell.address.node, cell.value.node)
	}
	for _, a := range s.accesses {
		mark(a.pointer)
	}
	for _, alias := range s.aliases {
		mark(alias[0].node, alias[1].node)
	}
	for _, source := range s.Sources {
		mark(source.Node, source.From)
	}
	for _, object := range s.Objects {
		mark(object.Node)
	}
	s.shared = slices.DeleteFunc(s.shared, func(shared sharedNode) bool { return !isUsed.Has(shared.node) })
	return &Summary{
		Function: b.f.Global, Sources: copyOf(s.Sources), Objects: copyOf(s.Objects), Leaves: copyOf(s.Leaves), SafepointCallees: copyOf(s.SafepointCallees),
		hasCollection: b.Epochs != nil, numNodes: len(b.facts), facts: copyOf(s.facts), shared: copyOf(s.shared), offsets: copyOf(s.offsets[1:]),
		edges: copyOf(s.edges), cells: copyOf(s.cells), accesses: copyOf(s.accesses),
		aliases: copyOf(s.aliases), foreign: copyOf(s.foreign), addressTaken: copyOf(s.addressTaken),
	}
}

// copyOf returns nil for an empty slice, which would keep its array alive.
func copyOf[T any](s []T) []T { return append([]T(nil), s...) }

func (b *builder) reset(f *gc.Func, request Request) {
	s := &b.Summary
	*s = Summary{
		Sources: s.Sources[:0], Objects: s.Objects[:0], Leaves: s.Leaves[:0], SafepointCallees: s.SafepointCallees[:0], facts: s.facts, shared: s.shared[:0],
		offsets: append(s.offsets[:0], provenance.Offset{}), edges: s.edges[:0], cells: s.cells[:0], accesses: s.accesses[:0],
		aliases: s.aliases[:0], foreign: s.foreign[:0], addressTaken: s.addressTaken[:0],
	}
	b.Request, b.f, b.refs, b.phis = request, f, dense.Zeroed(b.refs, f.NumValues()), b.phis[:0]
	b.facts, b.heap, b.lost, b.lastCallee = append(b.facts[:0], Fact{}), 0, 0, nil
	b.body, b.callers = b.symbol(symbol{global: f.Global, part: bodyPart}), b.symbol(symbol{global: f.Global, part: callersPart})
	if request.IsManaged {
		b.facts[b.callers].Uses = runsManaged
	}
	b.memory.reset()
}

// carries reports whether a type can hold an address, a part of one or the result of a test.
func carries(t *ir.Type) bool {
	switch scalar := t.Scalar(); scalar.Kind {
	case ir.IntKind, ir.PointerKind, ir.ArrayKind, ir.StructKind:
		return true
	case ir.FloatKind:
		return scalar.Bits == 64
	}
	return false
}

func (b *builder) node() Node {
	b.facts = append(b.facts, Fact{})
	return Node(len(b.facts) - 1)
}

func (b *builder) symbol(s symbol) Node {
	node := b.node()
	b.shared = append(b.shared, sharedNode{s, node})
	return node
}

// typed returns the ref of a value that is a node.
func (b *builder) typed(v ir.Value, node Node) ref {
	switch typ := b.f.Type(v); {
	case b.f.Strategy.IsPointer(typ):
		return ref{node: node, path: managed}
	case b.holdsNative(typ):
		return ref{node: node, path: native}
	}
	return ref{node: node}
}

func (b *builder) holdsNative(typ *ir.Type) bool {
	for _, space := range typ.PointerSpaces() {
		if !slices.Contains(b.f.Strategy.Spaces, space) {
			return true
		}
	}
	return false
}

func (b *builder) crosses(user ir.Value, i int) bool {
	return b.Epochs != nil && b.Epochs.Crossed(ir.Use{User: user, Index: int32(i)}) != 0
}

// operand returns the ref of an operand as its user sees it.
func (b *builder) operand(user ir.Value, i int) ref {
	v := b.f.Arg(user, i)
	r := b.refs[v]
	switch op := b.f.Op(v); {
	case r.node == 0 && (op == ir.OpGlobal || op == ir.OpConstExpr || op == ir.OpAggregate):
		return b.constant(v)
	case r.path&(managed|madePointer) == managed && b.facts[r.node].Uses&Base != 0: // no use can ask more of a GC pointer
		return ref{}
	case r.node != 0 && r.path&(crossing|managed) == 0 && b.crosses(user, i):
		r.path |= crossing
	}
	return r
}

// constant returns the ref of a constant that names a variable. It recurses no deeper than constants may nest.
func (b *builder) constant(v ir.Value) (r ref) {
	f := b.f
	switch g := f.GlobalOf(v); {
	case g != nil && g.Kind == ir.Variable && (!g.IsConstant || b.holdsNative(g.ValueType)) && !f.IsGCPointer(v):
		r = ref{node: b.symbol(symbol{global: g, part: resultPart}), path: native}
		if !f.Strategy.Holds(g.ValueType) {
			r.path |= plainGlobal
		}
	case g != nil:
		if function := gc.FunctionAt(f.Func, v); function != nil && function.IsDefinedFunction() {
			b.addressTaken = append(b.addressTaken, function)
		}
	case f.Op(v) == ir.OpConstExpr || f.Op(v) == ir.OpAggregate:
		for _, member := range f.Args(v) {
			r = b.either(r, b.constant(member))
		}
		if r.node != 0 && f.ExprOp(v) == ir.OpGEP {
			r = b.offsetBy(r, provenance.OffsetOf(f.Func, v))
		}
	}
	if f.IsGCPointer(v) {
		return ref{}
	}
	b.refs[v] = r
	return r
}

func (r ref) along(p path) ref {
	if r.node != 0 {
		r.path |= p
	}
	return r
}

func (b *builder) offsetBy(r ref, by provenance.Offset) ref {
	if r.node != 0 && r.path&managed == 0 && by != (provenance.Offset{}) {
		b.offsets = append(b.offsets, b.offsets[r.offset].Plus(by))
		r.offset = offsetID(len(b.offsets) - 1)
	}
	return r
}

func (b *builder) merge(from ref, to Node) {
	if from.node != 0 {
		b.edges = append(b.edges, edge{from: from.along(uncertain), to: to})
	}
}

// either returns the ref of a value that derives from two.
func (b *builder) either(x, y ref) ref {
	switch {
	case x.node == 0:
		return y
	case y.node == 0 || x == y:
		return x
	}
	node := b.node()
	b.merge(x, node)
	b.merge(y, node)
	return ref{node: node, path: (x.path|y.path)&native | x.path&y.path&managed}
}

func (b *builder) use(r ref, uses Uses, at ir.Value) {
	if r.node != 0 {
		b.facts[r.node].add(r.path.carry(factAt(uses, b.f.Pos(at))))
	}
}

// sink returns a node that has the given uses and nothing else.
func (b *builder) sink(node *Node, uses Uses, at ir.Value) Node {
	if *node == 0 {
		*node = b.node()
		b.facts[*node] = factAt(uses, b.f.Pos(at))
	}
	return *node
}

// addSource notes an operand that has an origin. The node is made only then.
func (b *builder) addSource(user ir.Value, i int, node func() Node) Origin {
	origin := b.OriginOf(ir.Use{User: user, Index: int32(i)})
	if origin == Ordinary || origin == Cursor && b.f.Op(user) == ir.OpStore {
		return origin
	}
	source := Source{Origin: origin, Node: node(), From: b.refs[b.f.Arg(user, i)].node, Pos: b.f.Pos(user), Op: b.f.Op(user)}
	if n := len(b.Sources); n == 0 || b.Sources[n-1].Node != source.Node || b.Sources[n-1].Origin != origin {
		b.Sources = append(b.Sources, source)
	}
	return origin
}

// noteCrossing notes a GC pointer that lives across a collection, and so is shown to the collector.
func (b *builder) noteCrossing(user ir.Value, i int) {
	v := b.f.Arg(user, i)
	if r := b.refs[v]; r.node != 0 && b.IsManaged && (b.facts[r.node].Uses&Base == 0 || r.path&madePointer != 0) && b.f.HoldsGCPointer(v) && b.crosses(user, i) {
		b.use(r, Base, user)
	}
}

func (b *builder) visit(v ir.Value) {
	f, op := b.f, b.f.Op(v)
	switch op {
	case ir.OpDebugRecord:
		return
	case ir.OpPhi:
		b.visitPhi(v)
		return
	}
	derives := false
	for i, arg := range f.Args(v) {
		if r := b.refs[arg]; r.node != 0 {
			derives = true
			if r.path&(managed|madePointer) != managed || b.facts[r.node].Uses&Base == 0 {
				b.noteCrossing(v, i)
			}
		} else if kind := f.Op(arg); kind == ir.OpGlobal || kind == ir.OpConstExpr || kind == ir.OpAggregate {
			derives = true
		}
	}
	switch {
	case op.IsCall():
		b.visitCall(v)
	case op >= ir.OpAlloca && op <= ir.OpAtomicRMW || op == ir.OpVAArg:
		b.visitMemory(v)
	case op == ir.OpRet && len(f.Args(v)) > 0:
		b.visitReturn(v)
	case derives:
		b.refs[v] = b.derive(v)
	}
}

func (b *builder) visitPhi(phi ir.Value) {
	f := b.f
	if !carries(f.Type(phi)) {
		return
	}
	var path path
	mayDerive := false
	for i, input := range f.Args(phi) {
		isVisited := !f.Op(input).IsInstruction() || b.memory.isBehind(f.BlockOf(input), f.BlockOf(phi), f.Func)
		r := b.operand(phi, i)
		path, mayDerive = path|r.path&native, mayDerive || r.node != 0 || !isVisited
	}
	if mayDerive {
		b.refs[phi], b.phis = b.typed(phi, b.node()).along(path), append(b.phis, phi)
	}
}

func (b *builder) visitReturn(ret ir.Value) {
	var result Node
	resultNode := func() Node {
		if result == 0 {
			result = b.symbol(symbol{global: b.f.Global, part: resultPart})
		}
		return result
	}
	if r := b.operand(ret, 0); r.node != 0 {
		b.capture(r)
		b.merge(r.along(indirect), resultNode())
	}
	b.addSource(ret, 0, resultNode)
}

// derive returns the ref of an instruction that only computes, and notes how it uses its operands.
func (b *builder) derive(v ir.Value) ref {
	f := b.f
	switch op := f.Op(v); {
	case op == ir.OpBr || op == ir.OpSwitch:
		b.use(b.operand(v, 0), Tested, v)
	case op == ir.OpSelect:
		b.use(b.operand(v, 0), Tested, v)
		return b.either(b.operand(v, 1), b.operand(v, 2)).along(uncertain)
	case op == ir.OpICmp:
		return b.deriveComparison(v)
	case op == ir.OpGEP:
		return b.deriveGEP(v)
	case op >= ir.OpAdd && op <= ir.OpXor:
		return b.deriveArithmetic(v)
	case op.IsCast():
		return b.deriveCast(v)
	case op == ir.OpFreeze || op == ir.OpExtractElement:
		return b.operand(v, 0)
	case op == ir.OpExtractValue:
		return b.member(v, b.operand(v, 0))
	case op == ir.OpInsertValue || op == ir.OpInsertElement || op == ir.OpShuffleVector:
		b.capture(b.operand(v, 1))
		return b.either(b.operand(v, 0), b.operand(v, 1)).along(indirect)
	case op.IsTerminator() || op.IsPad():
		for i := range f.Args(v) {
			b.publish(b.operand(v, i), v)
		}
	}
	return ref{}
}

// member returns the ref of a value that is taken out of an aggregate or a variable.
func (b *builder) member(v ir.Value, whole ref) ref {
	if whole.node == 0 || !carries(b.f.Type(v)) {
		return ref{}
	}
	if b.f.IsGCPointer(v) {
		return whole.along(managed)
	}
	return whole
}

func (b *builder) deriveComparison(v ir.Value) (r ref) {
	f := b.f
	for i := range 2 {
		switch other := f.Arg(v, 1-i); {
		case f.IsGCPointer(other):
		case f.Op(other).IsConstant(): // as where a truth value is returned as an i8
			if f.Type(other).Kind == ir.IntKind && f.Type(other).Bits < 64 {
				r = b.operand(v, i).along(computed)
			}
		case f.Predicate(v) <= ir.NE:
			if b.isOlder(v, i) || b.OriginOf(ir.Use{User: v, Index: int32(1 - i)}) != Ordinary {
				b.use(b.operand(v, i), Published, v)
			}
		case b.OriginOf(ir.Use{User: v, Index: int32(1 - i)}) != Ordinary: // this is the boundary, which is meant to stay
		case f.Type(other).Kind == ir.IntKind && (f.Predicate(v) >= ir.UGT || !f.Strategy.Tag.IsSet()): // it may be an age test
			b.use(b.operand(v, i), Published, v)
		}
	}
	return r
}

// isOlder reports an operand that has crossed a collection, where the other is what a function of the module has returned since.
func (b *builder) isOlder(v ir.Value, i int) bool {
	other := b.operand(v, 1-i)
	return other.node != 0 && other.path&crossing == 0 && b.f.Op(b.f.Arg(v, 1-i)).IsCall() && b.operand(v, i).path&crossing != 0
}

func (b *builder) deriveGEP(v ir.Value) ref {
	f, pointer := b.f, b.operand(v, 0)
	if !f.IsGCPointer(v) || f.IsZero(f.Arg(v, 0)) { // the index may be a card's number, or all of the address
		for i := 1; i < len(f.Args(v)); i++ {
			b.use(b.operand(v, i), Dereferenced, v)
		}
	}
	if pointer.node == 0 || pointer.path&managed != 0 {
		return pointer
	}
	if pointer.path&native == 0 { // it is most likely a raw view, whose offsets are of no interest
		return pointer.along(displaced)
	}
	return b.offsetBy(pointer, provenance.OffsetOf(f.Func, v)).along(displaced)
}

func (b *builder) deriveArithmetic(v ir.Value) ref {
	f, op := b.f, b.f.Op(v)
	left, right := b.operand(v, 0), b.operand(v, 1)
	n, isConstant := f.IntValue(f.Arg(v, 1))
	var p path
	switch op {
	case ir.OpAdd, ir.OpSub:
		if size := max(n, -n); !isConstant || size > provenance.LargestTag && size < provenance.LargestObject {
			p = displaced
		}
		if op == ir.OpSub {
			if b.isOlder(v, 1) {
				b.use(right, Published, v)
			}
			right = ref{}
		}
	case ir.OpAnd, ir.OpOr, ir.OpXor:
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		right, p = ref{}, computed
	default: // a product, a quotient or a remainder is a hash, unless it only shifts
		if !isConstant || n&(n-1) != 0 {
			return ref{}
		}
		p = computed
	}
	if !isConstant && !f.Op(f.Arg(v, 0)).IsConstant() {
		p |= computed
	}
	r := b.either(left, right).along(p)
	switch {
	case r.path&native == 0:
		return r
	case op == ir.OpAdd && isConstant:
		return b.offsetBy(r, provenance.Offset{}.Shifted(n))
	}
	return b.offsetBy(r, provenance.Steps(1))
}

func (b *builder) deriveCast(v ir.Value) ref {
	f, r := b.f, b.operand(v, 0)
	switch op := f.Op(v); {
	case r.node == 0 || op >= ir.OpFPTrunc && op <= ir.OpSIToFP:
		return ref{}
	case f.IsGCPointer(v) && !f.IsGCPointer(f.Arg(v, 0)):
		b.use(r, Dereferenced, v)
		b.capture(r)
		if provenance.Immovable(f, v) != 0 { // the rewrite sees for itself that it is no object
			return ref{}
		}
		return ref{node: r.node, path: r.path&displaced | managed | madePointer}
	case op == ir.OpPtrToInt || op == ir.OpPtrToAddr:
		b.capture(r)
		return r.along(indirect)
	case op == ir.OpIntToPtr:
		return r.along(indirect)
	case op == ir.OpTrunc:
		return r.along(computed)
	}
	return r
}
