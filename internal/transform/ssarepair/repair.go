// Package ssarepair restores SSA form after values have been given further definitions.
package ssarepair

import (
	"iter"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Definition is an instruction whose value a variable takes.
type Definition struct{ Variable, Value ir.Value }

// A Repair treats values as variables: every use of one is to see the
// definition that last ran. The result is what promoting one stack slot for
// each variable would give, down to the names and order of the phis.
//
// The original definition must dominate every use. Call Start, then Declare and
// Redefine, then Run.
type Repair struct {
	f         *ir.Func
	variables []variable
	roles     dense.Table[ir.Value, role]
	copies    []ir.Value

	defBlocks, useBlocks dense.Groups[variableID, ir.Block]
	phiInputs            ir.PhiInputs
	redefinedIn          dense.Set[ir.Block]
	anchors              ir.Anchors
	frontier             ir.Frontier
	phis                 []ir.Value
	blocks               []renamedBlock
	stack                []arrival
	undo                 []assignment
	order                []variableID
	// Placeholders for the entries of a new phi.
	noValues []ir.Value
}

// A variableID indexes Repair.variables. Zero is none.
type variableID int32

type variable struct {
	original, current ir.Value
	// The last blocks in which the survey saw a definition and an upward use.
	lastDef, lastUse ir.Block
	firstBlock       ir.Block // where it is first seen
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

// Start returns a repair with no variables. It lasts until the next one of f.
func Start(f *ir.Func) *Repair {
	p := ir.Scratch[Repair](f)
	p.f, p.variables, p.copies, p.phis = f, append(p.variables[:0], variable{}), p.copies[:0], p.phis[:0]
	p.roles.Reset(f.NumValues())
	return p
}

// Declare makes v a variable, if it is not one yet. The order of declaration shows in the output.
func (p *Repair) Declare(v ir.Value) {
	role := p.roles.Get(v)
	if role.is == 0 {
		role.is, role.sets = variableID(len(p.variables)), variableID(len(p.variables))
		p.roles.Set(v, role)
		p.variables = append(p.variables, variable{original: v, current: v})
	}
}

// Redefine gives the variable original the value of an instruction, from that instruction on.
func (p *Repair) Redefine(original, instr ir.Value) {
	p.Declare(original)
	role := p.roles.Get(instr)
	role.sets = p.roles.Get(original).is
	p.roles.Set(instr, role)
}

// CopyOf returns a stand-in for what v is just before an instruction. It may be declared or
// used to redefine, and is gone after the repair.
func (p *Repair) CopyOf(v, before ir.Value) ir.Value {
	standIn := p.f.Emit(before, ir.OpFreeze, p.f.Type(v), v)
	p.copies = append(p.copies, standIn)
	return standIn
}

// Variables yields the declared variables.
func (p *Repair) Variables() iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for _, v := range p.variables[1:] {
			if !yield(v.original) {
				return
			}
		}
	}
}

// VariableOf returns the variable that v defines, be it a phi that Run made, or 0.
func (p *Repair) VariableOf(v ir.Value) ir.Value { return p.variables[p.roles.Get(v).sets].original }

// Run rewrites every use of the declared variables.
func (p *Repair) Run() {
	if len(p.variables) == 1 {
		return
	}
	p.survey()
	p.placePhis()
	p.rename()
	for _, standIn := range p.copies {
		p.f.Replace(standIn, p.f.Arg(standIn, 0))
	}
	// Only copies can make two definitions the same.
	for before := 0; len(p.copies) > 0 && before != len(p.phis); {
		before = len(p.phis)
		p.phis = slices.DeleteFunc(p.phis, p.f.FoldIfTrivial)
	}
	p.f.ApplyReplacements()
}

// survey finds, for each variable, the blocks that define it and those that use it before they do.
func (p *Repair) survey() {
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

func (p *Repair) noteDef(v ir.Value, b ir.Block) {
	if id := p.roles.Get(v).sets; id != 0 && p.variables[id].lastDef != b {
		p.variables[id].lastDef = b
		p.variables[id].seeIn(b)
		p.defBlocks.Add(id, b)
		if v != p.variables[id].original {
			p.redefinedIn.Add(b)
		}
	}
}

func (p *Repair) noteUse(v ir.Value, b ir.Block) {
	if id := p.roles.Get(v).is; id != 0 && p.variables[id].lastDef != b && p.variables[id].lastUse != b {
		p.variables[id].lastUse = b
		p.variables[id].seeIn(b)
		p.useBlocks.Add(id, b)
	}
}

func (v *variable) seeIn(b ir.Block) {
	if v.firstBlock == 0 {
		v.firstBlock = b
	}
	v.spansBlocks = v.spansBlocks || v.firstBlock != b
}

func (p *Repair) placePhis() {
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

func (p *Repair) placePhisOf(id variableID) {
	f, definitions := p.f, p.defBlocks.Of(id)
	original := p.variables[id].original
	p.frontier.Start(f, definitions)
	p.frontier.IncludeLiveRange(f, &p.anchors, f.DefiningBlock(original), p.useBlocks.Of(id))
	for version, b := range p.frontier.FindJoins(f, definitions) {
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
func (p *Repair) rename() {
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

func (p *Repair) fillPhis(edge arrival) {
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

func (p *Repair) renameBlock(b ir.Block) {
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

func (p *Repair) renameOperands(v ir.Value) {
	isCall := p.f.Op(v).IsCall()
	for i, arg := range p.f.Args(v) {
		if id := p.roles.Get(arg).is; id != 0 {
			p.f.SetArg(v, i, p.variables[id].current)
		} else if isCall && p.f.Op(arg) == ir.OpMetadataText {
			p.renameOperands(arg)
		}
	}
}

func (p *Repair) pushSuccessors(b ir.Block) {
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
