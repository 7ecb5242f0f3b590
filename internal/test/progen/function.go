// A function is written in three steps: plan its graph, fill the blocks in order, and
// then choose the phis' inputs. Each block has an edge from an earlier one, so its
// dominators are filled before it, and it starts with the values of the nearest.

package progen

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

type exitKind int

const (
	returns exitKind = iota
	throws
	branches // to any number of successors; the first lies ahead
	invokes  // to a normal successor, which lies ahead, and a landing pad
)

type block struct {
	index        int
	isPad        bool
	exit         exitKind
	successors   []*block
	predecessors []*block // one for each edge
	dominator    *block

	phis       []value
	body       strings.Builder
	terminator string
	lastLabel  string  // the label before the terminator; a statement may add labels
	normalEdge string  // the label between an invoke and its normal successor, if there is one
	values     []value // what is available at the end of the body
	result     *value  // of the invoke that ends the block
}

func (b *block) name() string { return fmt.Sprintf("block%d", b.index) }

type function struct {
	*program
	signature
	blocks   []*block
	block    *block          // where instructions go
	allocas  strings.Builder // the start of the entry block
	slots    []slot
	records  []record
	names    int
	unwinder *unwinder
	layout   string // attributes that shape the frame
}

func (f *function) fresh(prefix string) string {
	f.names++
	return fmt.Sprint(prefix, f.names)
}

func (f *function) emit(format string, args ...any) {
	fmt.Fprintf(&f.block.body, "  "+format+"\n", args...)
}

// assign emits an instruction and returns the name of its result.
func (f *function) assign(format string, args ...any) string {
	name := f.fresh("%v")
	f.emit("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// alloca adds a slot to the entry block.
func (f *function) alloca(format string, args ...any) string {
	name := f.fresh("%s")
	fmt.Fprintf(&f.allocas, "  %s = alloca %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// aside emits code that runs if a condition holds, and whose values are not used afterwards.
// The code reports whether it has ended its block.
func (f *function) aside(condition string, code func() (ended bool)) {
	side, join, known := f.fresh("b"), f.fresh("b"), len(f.block.values)
	f.emit("br i1 %s, label %%%s, label %%%s", condition, side, join)
	f.label(side)
	ended := code()
	if !ended {
		f.emit("br label %%%s", join)
	}
	f.block.values = f.block.values[:known]
	f.label(join)
}

// mergePointers returns raw pointer a if a condition holds, and else b, by a select or a phi.
func (f *function) mergePointers(condition value, a, b string) string {
	if f.oneIn(2) {
		return f.assign("select %s, ptr %s, ptr %s", condition, a, b)
	}
	from, side := f.block.lastLabel, ""
	f.aside(condition.name, func() bool {
		side = f.block.lastLabel
		return false
	})
	return f.assign("phi ptr [ %s, %%%s ], [ %s, %%%s ]", b, from, a, side)
}

func (f *function) label(name string) {
	fmt.Fprintf(&f.block.body, "%s:\n", name)
	f.block.lastLabel = name
}

// escape makes an operand safe to put into a format.
func escape(operand string) string { return strings.ReplaceAll(operand, "%", "%%") }

func (f *function) attributes() string {
	text := f.layout + `gc "statepoint-example" personality ptr ` + f.unwinder.personality
	if f.mixesPads() {
		return "noinline " + text // LLVM allows one type of pad for each function
	}
	return text
}

func (f *function) write(out *strings.Builder) {
	f.unwinder = f.usualUnwinder()
	if f.mixesPads() && f.oneIn(2) {
		f.unwinder = structPads
	}
	f.plan()
	f.findDominators()
	var params []string
	for _, t := range f.params {
		v := value{t, f.fresh("%a"), noOffset}
		f.block = f.blocks[0]
		params = append(params, f.keep(v).String())
	}
	if f.record != "" {
		params = append(params, f.record+" "+lent)
		f.records = append(f.records, record{address: lent, allows: anyUse &^ captures})
	}
	for _, b := range f.blocks {
		f.fillBlock(b)
	}
	phis := make([]string, len(f.blocks))
	for i, b := range f.blocks {
		phis[i] = f.phiText(b)
	}

	// The layout need not follow the flow.
	rest := f.blocks[1:]
	if f.oneIn(2) {
		f.random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
	fmt.Fprintf(out, "\ndefine %s %s(%s) %s {\n", f.result, f.name, strings.Join(params, ", "), f.attributes())
	phis[0] = f.allocas.String()
	for _, b := range f.blocks {
		fmt.Fprintf(out, "%s:\n%s%s  %s\n", b.name(), phis[b.index], b.body.String(), b.terminator)
	}
	out.WriteString("}\n")
}

func link(from, to *block) {
	from.successors = append(from.successors, to)
	to.predecessors = append(to.predecessors, from)
}

// plan makes the graph. The entry leads to the body or, without fuel, to the last block.
func (f *function) plan() {
	count := 4 + f.below(7)
	var plain, pads []*block
	for i := range count {
		// A pad follows the first block that unwinds to it.
		isPad := f.has(Unwinding) && i > 1 && i < count-1 && !f.blocks[i-1].isPad && f.oneIn(4)
		b := &block{index: i, isPad: isPad}
		f.blocks = append(f.blocks, b)
		if isPad {
			pads = append(pads, b)
		} else if i > 0 {
			plain = append(plain, b)
		}
	}
	f.blocks[0].exit = branches
	link(f.blocks[0], f.blocks[count-1])
	link(f.blocks[0], f.blocks[1])

	for i, b := range f.blocks[:count-1] {
		if i == 0 {
			continue
		}
		next := f.blocks[i+1]
		ahead := plain[slices.IndexFunc(plain, func(p *block) bool { return p.index > i }):]
		forward := ahead[0]
		if len(next.predecessors) > 0 {
			forward = pick(f.program, ahead...)
		}
		switch {
		case next.isPad:
			b.exit = invokes
			link(b, forward)
			link(b, next)
		case len(pads) > 0 && f.oneIn(3):
			b.exit = invokes
			link(b, forward)
			link(b, pick(f.program, pads...))
		case len(next.predecessors) > 0 && f.oneIn(5):
			if f.has(Unwinding) && f.oneIn(2) {
				b.exit = throws
			}
		default:
			b.exit = branches
			link(b, forward)
			for range pick(f.program, 0, 1, 1, 1, 2, 3) {
				link(b, pick(f.program, plain...))
			}
		}
	}
}

// findDominators solves for sets of dominators, held as bits; the highest is the nearest.
func (f *function) findDominators() {
	sets := slices.Repeat([]uint{^uint(0)}, len(f.blocks))
	sets[0] = 1
	for changed := true; changed; {
		changed = false
		for _, b := range f.blocks[1:] {
			common := ^uint(0)
			for _, p := range b.predecessors {
				common &= sets[p.index]
			}
			if set := common | 1<<b.index; set != sets[b.index] {
				sets[b.index], changed = set, true
			}
		}
	}
	for _, b := range f.blocks[1:] {
		b.dominator = f.blocks[bits.Len(sets[b.index]&^(1<<b.index))-1]
	}
}

func (f *function) fillBlock(b *block) {
	f.block = b
	b.lastLabel = b.name()
	if b.dominator == nil {
		f.layout = f.layOutFrame()
		f.makeSlots()
		f.makeRecords()
		f.poll() // so that every call of this function moves every object
	} else {
		f.enter(b)
	}
	for range 1 + f.below(5) {
		f.statement()
	}
	f.maybePoll()
	f.observeSome(f.below(3))
	f.leave(b)
}

func (f *function) enter(b *block) {
	b.values = slices.Clone(b.dominator.values)
	if result := b.dominator.result; result != nil && !b.isPad && len(b.predecessors) == 1 {
		f.keep(*result)
		f.observe(*result)
	}
	for range f.below(2 * min(2, len(b.predecessors))) {
		phi := value{pick(f.program, f.merged...), f.fresh("%v"), noOffset}
		if f.someConstraint() == anyPointers {
			phi.offset = f.fresh("%v")
		}
		b.phis = append(b.phis, f.keep(phi))
	}
	if b.isPad {
		f.landingPad()
	}
	for _, phi := range b.phis {
		if f.oneIn(2) {
			f.poll()
			f.observe(phi)
		}
	}
}

func (f *function) leave(b *block) {
	switch b.exit {
	case returns:
		f.observeSome(2)
		f.observeRecords()
		b.terminator = "ret " + f.some(f.result, basesOnly).String()
	case throws:
		f.emit("call void %s()", f.unwinder.throw)
		b.terminator = "unreachable"
	case invokes:
		edges := fmt.Sprintf(" to label %%%s unwind label %%%s", b.successors[0].name(), b.successors[1].name())
		// If both successors have equal phis, llc -O0 sets that of the pad only after the call has returned.
		if f.Reference {
			b.normalEdge = b.name() + ".normal"
			edges = fmt.Sprintf(" to label %%%s unwind label %%%s\n%[1]s:\n  br label %%%[3]s", b.normalEdge, b.successors[1].name(), b.successors[0].name())
		}
		if f.oneIn(2) {
			b.terminator = "invoke void " + f.unwinder.maybeThrow + "()" + f.deoptBundle() + edges
			return
		}
		callee := pick(f.program, f.functions...)
		b.result = &value{callee.result, f.fresh("%v"), noOffset}
		b.terminator = b.result.name + " = invoke " + f.callText(callee) + edges
	case branches:
		b.terminator = f.branchText(b)
	}
}

func (f *function) branchText(b *block) string {
	forward, others := b.successors[0].name(), b.successors[1:]
	if len(others) == 0 {
		return "br label %" + forward
	}
	outcomes := len(b.successors)
	if b.index == 0 {
		outcomes = 16 // rarely skip the body while there is fuel
	}
	choice := f.assign("call i64 @choose(i64 %d)", outcomes)
	if len(others) == 1 {
		return fmt.Sprintf("br i1 %s, label %%%s, label %%%s", f.assign("icmp eq i64 %s, 0", choice), forward, others[0].name())
	}
	var cases strings.Builder
	for i, target := range others {
		fmt.Fprintf(&cases, " i64 %d, label %%%s", i+1, target.name())
	}
	return fmt.Sprintf("switch i64 %s, label %%%s [%s ]", choice, forward, cases.String())
}

// phiText chooses the inputs of a block's phis, which may add to its predecessors.
func (f *function) phiText(b *block) string {
	var text strings.Builder
	for _, phi := range b.phis {
		var inputs, offsets []string
		var input value
		for i, from := range b.predecessors {
			// Edges from one block are listed together, and must agree.
			if i == 0 || from != b.predecessors[i-1] {
				input = f.phiInput(phi, from, b)
			}
			label := from.lastLabel
			if from.normalEdge != "" && !b.isPad {
				label = from.normalEdge
			}
			inputs = append(inputs, fmt.Sprintf("[ %s, %%%s ]", input.name, label))
			offsets = append(offsets, fmt.Sprintf("[ %s, %%%s ]", input.offset, label))
		}
		fmt.Fprintf(&text, "  %s = phi %s %s\n", phi.name, phi.typ, strings.Join(inputs, ", "))
		if !phi.isBase() {
			fmt.Fprintf(&text, "  %s = phi %s %s\n", phi.offset, phi.typ.offsetText, strings.Join(offsets, ", "))
		}
	}
	return text.String()
}

func (f *function) phiInput(phi value, from, to *block) value {
	f.block = from
	if from.result != nil && !to.isPad && from.result.typ.equals(phi.typ) && f.oneIn(2) {
		return *from.result
	}
	if phi.typ == pointer && !phi.isBase() && slices.Contains(from.values, phi) && f.oneIn(3) {
		return f.displace(phi, 8) // a cursor
	}
	return f.some(phi.typ, constraint(phi.isBase()))
}
