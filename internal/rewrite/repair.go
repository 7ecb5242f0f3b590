package rewrite

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A repairer restores SSA form after values have been given further
// definitions. Each such value is a variable: every use of it is to see the
// definition that last ran. The result is what promoting one stack slot for
// each variable would give, down to the names and order of the phis.
//
// The original definition must dominate every use. Call reset, then declare and
// redefine, then Rewriter.runRepair.
type repairer struct {
	f         *ir.Func
	variables []variable
	roles     dense.Table[ir.Value, role]
	copies    []ir.Value

	defBlocks, useBlocks dense.Groups[variableID, ir.Block]
	phiInputs            ir.PhiInputs
	redefinedIn          dense.Set[ir.Block]
	anchors              ir.Anchors
	frontier             frontier
	phis                 []ir.Value
	blocks               []renamedBlock
	stack                []arrival
	undo                 []assignment
	order                []variableID
	// Placeholders for the entries of a new phi.
	noValues []ir.Value
}

// A variableID indexes repairer.variables. Zero is none.
type variableID int32

type variable struct {
	original, current ir.Value
	// The last blocks in which the survey saw a definition and an upward use.
	lastDef, lastUse ir.Block
	home             ir.Block // where it is first seen
	spansBlocks      bool
}

// A role is what a value has to do with variables.
type role struct {
	// is names the variable that uses of this value refer to, and sets the one that it defines.
	is, sets variableID
	isNew    bool // a phi made by the repair
}

type renamedBlock struct {
	arrivals int32 // how many entries of its new phis are filled
	edges    int32 // from the block at hand
	visited  bool
}

type arrival struct {
	block, from ir.Block
	edges       int32
	undo        int32
}

type assignment struct {
	variable variableID
	value    ir.Value
}

func (p *repairer) reset(f *ir.Func) {
	p.f, p.variables, p.copies, p.phis = f, append(p.variables[:0], variable{}), p.copies[:0], p.phis[:0]
	p.roles.Reset(f.NumValues())
}

// declare makes v a variable, if it is not one yet. The order of declaration shows in the output.
func (p *repairer) declare(v ir.Value) variableID {
	role := p.roles.Get(v)
	if role.is == 0 {
		role.is, role.sets = variableID(len(p.variables)), variableID(len(p.variables))
		p.roles.Set(v, role)
		p.variables = append(p.variables, variable{original: v, current: v})
	}
	return role.is
}

// redefine gives the variable original the value of an instruction, from that instruction on.
func (p *repairer) redefine(original, instr ir.Value) {
	role := p.roles.Get(instr)
	role.sets = p.declare(original)
	p.roles.Set(instr, role)
}

// copyOf returns a stand-in for what v is just before an instruction. It may be declared or
// used to redefine, and is gone after the repair.
func (p *repairer) copyOf(v, before ir.Value) ir.Value {
	standIn := p.f.Emit(before, ir.OpFreeze, p.f.Type(v), v)
	p.copies = append(p.copies, standIn)
	return standIn
}

// runRepair rewrites every use of the declared variables.
func (r *Rewriter) runRepair() {
	p := &r.repair
	p.survey()
	p.placePhis()
	p.rename()
	for _, standIn := range p.copies {
		r.replaceAndRemove(standIn, p.f.Arg(standIn, 0))
	}
	// Only copies can make two definitions the same.
	for changed := len(p.copies) > 0; changed; {
		changed = false
		p.phis = slices.DeleteFunc(p.phis, func(phi ir.Value) bool {
			only, isTrivial := r.onlyInput(phi)
			if isTrivial {
				r.replaceAndRemove(phi, only)
				changed = true
			}
			return isTrivial
		})
	}
	r.replace.Apply(p.f)
}

// survey finds, for each variable, the blocks that define it and those that use it before they do.
func (p *repairer) survey() {
	f := p.f
	p.defBlocks.Reset()
	p.useBlocks.Reset()
	p.redefinedIn.Reset(f.NumBlocks())
	p.phiInputs.Compute(f, func(v ir.Value) bool { return p.roles.Get(v).is != 0 })
	for _, param := range f.Params {
		p.noteDef(param, f.Entry())
	}
	for _, b := range f.Blocks() {
		for v := range f.Instrs(b) {
			if op := f.Op(v); op != ir.OpPhi && op != ir.OpDebugRecord {
				for _, arg := range f.Args(v) {
					p.noteUse(arg, b)
				}
			}
			p.noteDef(v, b)
		}
		for _, input := range p.phiInputs.From(b) {
			p.noteUse(f.Arg(input.User, int(input.Index)), b)
		}
	}
	p.defBlocks.Finish(len(p.variables))
	p.useBlocks.Finish(len(p.variables))
}

func (p *repairer) noteDef(v ir.Value, b ir.Block) {
	if id := p.roles.Get(v).sets; id != 0 && p.variables[id].lastDef != b {
		p.variables[id].lastDef = b
		p.variables[id].seeIn(b)
		if p.defBlocks.Add(id, b); v != p.variables[id].original {
			p.redefinedIn.Add(b)
		}
	}
}

func (p *repairer) noteUse(v ir.Value, b ir.Block) {
	if id := p.roles.Get(v).is; id != 0 && p.variables[id].lastDef != b && p.variables[id].lastUse != b {
		p.variables[id].lastUse = b
		p.variables[id].seeIn(b)
		p.useBlocks.Add(id, b)
	}
}

func (v *variable) seeIn(b ir.Block) {
	if v.home == 0 {
		v.home = b
	}
	v.spansBlocks = v.spansBlocks || v.home != b
}

func (p *repairer) placePhis() {
	if len(p.f.Blocks()) == 1 {
		return
	}
	p.anchors.Compute(p.f, p.redefinedIn.Has)
	p.order = p.order[:0]
	for id := 1; id < len(p.variables); id++ {
		p.order = append(p.order, variableID(id))
	}
	for i := 0; i < len(p.order); {
		if id := p.order[i]; p.variables[id].spansBlocks {
			p.placePhisOf(id)
			i++
		} else { // it needs no phi, and as in LLVM the last variable takes its turn
			p.order[i] = p.order[len(p.order)-1]
			p.order = p.order[:len(p.order)-1]
		}
	}
}

func (p *repairer) placePhisOf(id variableID) {
	f, definitions := p.f, p.defBlocks.Of(id)
	original := p.variables[id].original
	p.frontier.start(f, definitions)
	p.frontier.includeLiveRange(f, &p.anchors, f.DefiningBlock(original), p.useBlocks.Of(id))
	for version, b := range p.frontier.findJoins(f, definitions) {
		preds := f.Preds(b)
		p.noValues = dense.Extend(p.noValues, len(preds))
		phi := f.NewValue(ir.OpPhi, f.Type(original), p.noValues[:len(preds)]...)
		f.SetTargets(phi, preds...)
		f.SetPos(phi, f.Pos(original))
		var name [16]byte
		f.SetName(phi, string(strconv.AppendInt(append(name[:0], '.'), int64(version), 10)))
		f.Prepend(phi, b)
		p.roles.Set(phi, role{sets: id, isNew: true})
		p.phis = append(dense.Reserve(p.phis, 1), phi)
	}
}

// rename walks the CFG depth first, carrying each variable's current value and undoing assignments as it backs up.
func (p *repairer) rename() {
	f := p.f
	p.blocks, p.undo = dense.Zeroed(p.blocks, f.NumBlocks()), p.undo[:0]
	p.stack = append(p.stack[:0], arrival{block: f.Entry()})
	for len(p.stack) > 0 {
		next := dense.Pop(&p.stack)
		for len(p.undo) > int(next.undo) {
			undone := dense.Pop(&p.undo)
			p.variables[undone.variable].current = undone.value
		}
		p.fillPhis(next)
		if state := &p.blocks[next.block]; !state.visited {
			state.visited = true
			p.renameBlock(next.block)
			p.pushSuccessors(next.block)
		}
	}
}

func (p *repairer) fillPhis(edge arrival) {
	f, state := p.f, &p.blocks[edge.block]
	for phi := f.First(edge.block); p.roles.Get(phi).isNew; phi = f.Next(phi) {
		value := p.variables[p.roles.Get(phi).sets].current
		for i := state.arrivals; i < state.arrivals+edge.edges; i++ {
			f.SetArg(phi, int(i), value)
			f.SetTarget(phi, int(i), edge.from)
		}
	}
	state.arrivals += edge.edges
}

func (p *repairer) renameBlock(b ir.Block) {
	f := p.f
	for v := range f.Instrs(b) {
		if f.Op(v) != ir.OpPhi {
			p.renameOperands(v)
		}
		if id := p.roles.Get(v).sets; id != 0 {
			p.undo = append(dense.Reserve(p.undo, 1), assignment{id, p.variables[id].current})
			p.variables[id].current = v
		}
	}
	for _, input := range p.phiInputs.From(b) {
		id := p.roles.Get(f.Arg(input.User, int(input.Index))).is
		f.SetArg(input.User, int(input.Index), p.variables[id].current)
	}
}

func (p *repairer) renameOperands(v ir.Value) {
	for i, arg := range p.f.Args(v) {
		if id := p.roles.Get(arg).is; id != 0 {
			p.f.SetArg(v, i, p.variables[id].current)
		} else if p.f.Op(arg) == ir.OpMetadataText {
			p.renameOperands(arg)
		}
	}
}

func (p *repairer) pushSuccessors(b ir.Block) {
	succs := p.f.Succs(b)
	for _, succ := range succs {
		p.blocks[succ].edges++
	}
	for _, succ := range slices.Backward(succs) {
		if state := &p.blocks[succ]; state.edges > 0 {
			p.stack = append(dense.Reserve(p.stack, 1), arrival{succ, b, state.edges, int32(len(p.undo))})
			state.edges = 0
		}
	}
}
