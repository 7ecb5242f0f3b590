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
	Scope Scope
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
	// HasAddresses says that values other than GC pointers may have an origin. IsAddress then reports such a value.
	HasAddresses bool
	IsAddress    func(ir.Value) bool
	// Kept are GC pointers that will cross a collection, though they do not yet.
	Kept []ir.Value
}

// A builder makes a summary in one sweep. Each value gets a ref, which most often is none: constants,
// and what comes from the heap or from outside the module, derive from no node.
type builder struct {
	Request
	Summary
	f *gc.Func
	// space is the first managed one, and wordBits the width of its pointers.
	space, wordBits uint32
	refs            []ref   // by value
	states          []state // by value
	facts           []Fact  // by node
	// now is the epoch in which the instruction at hand reads its operands, or 0 if no collection can have come before.
	now safepoints.Epoch
	// backEdges are the inputs of phis that the sweep had not come to.
	backEdges []backEdge
	isSwept   dense.Set[ir.Block]
	isUsed    dense.Set[Node]
	// own is the first node of the function's symbol. The others are made on first use.
	own, heap, heapSink, lost, exception Node
	// callees has the first node of each function that is called, by the value of its address.
	callees dense.Table[ir.Value, Node]
	memory  memoryState
	order   orderState
	// tokenized is the string that strtok has kept.
	tokenized variable
}

// A state lets the sweep pass over most values with one test.
type state uint8

const (
	plain state = iota
	// hasRef is for instructions and parameters, and mayNameGlobal for constants, whose refs are made on first use.
	hasRef
	mayNameGlobal
)

var stateOf = [256]state{ir.OpGlobal: mayNameGlobal, ir.OpConstExpr: mayNameGlobal, ir.OpAggregate: mayNameGlobal}

func findStates(f *ir.Func, states []state) {
	for v := range states {
		states[v] = stateOf[f.Op(ir.Value(v))]
	}
}

// Summarize returns the function's part of the graph.
func Summarize(f *gc.Func, request Request) *Summary {
	b := ir.Scratch[builder](f.Func)
	b.reset(f, request)
	b.findVariables()
	for i, param := range f.Params {
		if typ := f.Type(param); carries(typ) {
			b.define(param, ref{node: paramOf(b.own, i), path: b.pathOf(typ)})
		}
	}
	b.addPassedSlots()
	for _, block := range f.ReversePostorder() {
		b.sweep(block)
		b.isSwept.Add(block)
	}
	for _, e := range b.backEdges {
		b.merge(b.inputOf(e.phi, e.input), e.node)
	}
	for _, v := range b.Kept {
		b.use(b.refs[v], Base, v)
	}
	for i := range b.Objects {
		if b.Objects[i].Kind == VariableArguments {
			b.Objects[i].IsExposed = b.memory.passesLate
		}
	}
	return b.result()
}

func (b *builder) reset(f *gc.Func, request Request) {
	if b.rare == nil {
		b.rare = &rare{}
	}
	*b.rare = rare{b.offsets[:0], b.cells[:0], b.accesses[:0], b.aliases[:0], b.foreign[:0], b.differences[:0], b.heapWords[:0], 0}
	b.Sources, b.Objects, b.shared, b.edges = b.Sources[:0], b.Objects[:0], b.shared[:0], b.edges[:0]
	b.Calls.reset(request.IsManaged)
	b.Request, b.f, b.space = request, f, f.Strategy.Spaces[0]
	b.wordBits = f.Module.Layout.PointerBits(b.space)
	b.refs, b.facts, b.backEdges = dense.Zeroed(b.refs, f.NumValues()), append(b.facts[:0], Fact{}), b.backEdges[:0]
	b.states = dense.Zeroed(b.states, f.NumValues())
	findStates(f.Func, b.states)
	b.isSwept.Reset(f.NumBlocks())
	b.callees.Reset(0)
	b.own, b.heap, b.heapSink, b.lost, b.exception = b.symbol(symbol{global: f.Global}), 0, 0, 0, 0
	b.memory.reset()
	b.order.isKnown, b.tokenized = false, variable{}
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

// isWord reports an integer as wide as a GC pointer, or a vector of them.
func (b *builder) isWord(t *ir.Type) bool {
	t = t.Scalar()
	return t.Kind == ir.IntKind && t.Bits == b.wordBits
}

func (b *builder) node() Node {
	b.facts = append(b.facts, Fact{})
	return Node(len(b.facts) - 1)
}

// symbol returns the first of a symbol's nodes.
func (b *builder) symbol(s symbol) Node {
	first, count := len(b.facts), 1+len(s.params())
	b.facts, b.shared = dense.Extend(b.facts, first+count), append(b.shared, sharedNodes{s, Node(first), Node(count)})
	return Node(first)
}

// pathOf returns the path of a node's own value.
func (b *builder) pathOf(typ *ir.Type) path {
	switch {
	case typ.Kind == ir.IntKind:
		return 0
	case b.f.Strategy.IsPointer(typ):
		return managed
	}
	for _, space := range typ.PointerSpaces() {
		if !slices.Contains(b.f.Strategy.Spaces, space) {
			return native
		}
	}
	return 0
}

func (b *builder) enter(epoch safepoints.Epoch) {
	if b.now = epoch; b.Epochs.Witness(epoch) == 0 {
		b.now = 0
	}
}

// crosses reports whether a collection may run between the definition of an operand and the instruction at hand.
func (b *builder) crosses(v ir.Value) bool {
	return b.now != 0 && b.f.Op(v).IsLocal() && b.Epochs.Of(v) != b.now
}

// operand returns the ref of an operand as the instruction at hand sees it.
func (b *builder) operand(v ir.Value) ref {
	if b.states[v] == plain {
		return ref{}
	}
	return b.refOf(v)
}

func (b *builder) refOf(v ir.Value) ref {
	r := b.refs[v]
	if r.node == 0 {
		return b.constant(v)
	}
	if r.path&(crossing|managed) == 0 && b.crosses(v) {
		r.path |= crossing
	}
	return r
}

// constant returns the ref of a constant that names a variable. It recurses no deeper than constants may nest.
func (b *builder) constant(v ir.Value) (r ref) {
	f := b.f
	switch g := f.GlobalOf(v); {
	case b.states[v] == plain || b.refs[v].node != 0:
		return b.refs[v]
	case g != nil && g.Kind == ir.Variable:
		if f.IsGCPointer(v) || g.IsConstant && b.pathOf(g.ValueType) != native {
			break
		}
		r = ref{node: b.symbol(symbol{global: g}), path: native}
		if !f.Strategy.Holds(g.ValueType) {
			r.path |= plainGlobal
		}
	case g != nil:
		if function := gc.FunctionAt(f.Func, v); function != nil && isFollowed(function) {
			b.addressTaken = append(b.addressTaken, function)
		}
	case f.Op(v) == ir.OpConstExpr || f.Op(v) == ir.OpAggregate:
		for _, member := range f.Args(v) {
			r = b.either(r, b.constant(member))
		}
		if f.IsGCPointer(v) {
			r = ref{}
		} else if r.node != 0 && f.ExprOp(v) == ir.OpGEP {
			r = b.offsetBy(r, provenance.OffsetOf(f.Func, v))
		}
	}
	if b.refs[v] = r; r.node == 0 {
		b.states[v] = plain
	}
	return r
}

func (b *builder) offsetBy(r ref, by provenance.Offset) ref {
	if r.node != 0 && r.path&managed == 0 && by != (provenance.Offset{}) {
		r.offset = b.offsets.add(b.offsets.at(r.offset).Plus(by))
	}
	return r
}

func (b *builder) merge(from ref, to Node) {
	if from.node != 0 {
		from.path |= uncertain
		b.edges = append(b.edges, edge{from: from, to: to})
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
		b.addUses(r, uses, at)
	}
}

func (b *builder) addUses(r ref, uses Uses, at ir.Value) {
	if uses = r.path.uses(uses); uses&^b.facts[r.node].Uses != 0 {
		b.facts[r.node].add(factAt(uses, b.f.Pos(at)))
	}
}

// define gives an instruction or a parameter its ref.
func (b *builder) define(v ir.Value, r ref) {
	if r.node != 0 {
		b.refs[v], b.states[v] = r, hasRef
	}
}

// follow looks at an operand that has a ref. A GC pointer that lives across a collection
// is shown to the collector, and then no use can ask more of it, so it loses its ref.
func (b *builder) follow(v, user ir.Value) {
	r := &b.refs[v]
	if b.IsManaged && b.f.Type(v).Kind >= ir.PointerKind && b.crosses(v) && b.f.HoldsGCPointer(v) {
		b.addUses(*r, Base, user)
	}
	if r.path&(managed|madePointer) == managed && b.facts[r.node].Uses&Base != 0 {
		*r, b.states[v] = ref{}, plain
	}
}

func (b *builder) sweep(block ir.Block) {
	f, states := b.f.Func, b.states
	v := f.First(block)
	for ; f.Op(v) == ir.OpPhi; v = f.Next(v) {
		b.visitPhi(v)
	}
	if b.now = 0; b.Epochs != nil {
		b.enter(b.Epochs.Opening(block))
	}
	for ; v != 0; v = f.Next(v) {
		var operands state
		for _, arg := range f.Args(v) {
			operands |= states[arg]
		}
		if op := f.Op(v); operands != plain || isAlwaysVisited[op] || op == ir.OpLoad && b.mayLoadRef(f.Type(v)) {
			b.visit(v, op, operands)
		}
	}
}

// isAlwaysVisited has the instructions that matter even if no operand has a ref.
var isAlwaysVisited = [256]bool{
	ir.OpCall: true, ir.OpInvoke: true, ir.OpCallBr: true, ir.OpRet: true, ir.OpLandingPad: true,
	ir.OpAlloca: true, ir.OpStore: true, ir.OpCmpXchg: true, ir.OpAtomicRMW: true,
}

// mayLoadRef reports whether a load from an address with no ref may get one: from a variable, or from the heap.
func (b *builder) mayLoadRef(t *ir.Type) bool {
	if t.Kind == ir.PointerKind {
		return t.Space != b.space
	}
	return t.Bits == b.wordBits || t.Kind > ir.PointerKind || len(b.Found.Allocas) > 0
}

func (b *builder) visit(v ir.Value, op ir.Op, operands state) {
	if operands&hasRef != 0 && op != ir.OpDebugRecord {
		for _, arg := range b.f.Args(v) {
			if b.states[arg] == hasRef {
				b.follow(arg, v)
			}
		}
	}
	switch op {
	case ir.OpDebugRecord:
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		if b.define(v, b.visitCall(v)); b.Epochs != nil {
			b.enter(b.Epochs.Of(v))
		}
	case ir.OpLoad:
		b.define(v, b.visitLoad(v))
	case ir.OpStore:
		b.visitStore(v, operands)
	case ir.OpAlloca, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		b.define(v, b.visitMemory(v))
	case ir.OpRet:
		if len(b.f.Args(v)) > 0 {
			b.visitReturn(v)
		}
	default:
		b.define(v, b.derive(v))
	}
}

func (b *builder) visitReturn(ret ir.Value) {
	if r := b.operand(b.f.Arg(ret, 0)); r.node != 0 {
		b.capture(r)
		b.merge(r.along(indirect), b.own)
	}
	b.addSource(b.originOf(ret, 0), ret, 0, b.own)
}
