// Package progen writes random programs in LLVM IR for the collector in examples/.
//
// A program is a few functions that call one another. Each has a random control flow
// graph, filled with random operations on values that dominate them. What the program
// reads through its pointers goes into a checksum, which no address ever enters, so the
// checksum is the same wherever the objects are.
//
// Programs are safe because each value carries its offsets from its bases (see value).
// With Lawful features they keep the rules for front ends: arguments, results and pointers
// in memory are bases, and no raw pointer lives across a safepoint. They end because every
// branch and call burns fuel; without fuel, branches go forward and calls return at once.
package progen

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Options say what kind of module to write.
type Options struct {
	Features Features
	// Swarm has each program leave out a third of the features, so that the others meet more often.
	Swarm bool
	// Rare are the features that a swarm leaves out of seven programs in eight.
	Rare Features
	// Scarce are those that it leaves out of all but one in a hundred.
	Scarce Features
	Target Target
	// Reference asks for the same programs in a form that llc takes without rewriting.
	Reference bool
}

// A Target is what a module says about its machine.
type Target string

// The ways to ask llc for x86-64 Linux. The first relies on the host.
const (
	NoTarget      Target = ""
	ImpliedLayout Target = "target triple = \"x86_64-unknown-linux-gnu\"\n"
	OldLayout            = layoutStart + "-f80:128-n8:16:32:64-S128\"\n" + ImpliedLayout
	NonIntegral          = layoutStart + "-i128:128-f80:128-n8:16:32:64-S128-ni:1\"\n" + ImpliedLayout

	layoutStart = "target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64"
)

// Other machines.
const (
	Wasm32  Target = "target triple = \"wasm32-unknown-wasi\"\n"
	ARMv7   Target = "target triple = \"armv7-unknown-linux-gnueabihf\"\n"
	I386    Target = "target triple = \"i686-unknown-linux-gnu\"\n"
	RISCV64 Target = "target triple = \"riscv64-unknown-linux-gnu\"\n"
	Windows Target = "target triple = \"x86_64-w64-windows-gnu\"\n"
)

// pointerSize is in bytes. The fields of a heap object are 8 bytes apart on every target.
func (t Target) pointerSize() int {
	if t == Wasm32 || t == ARMv7 || t == I386 {
		return 4
	}
	return 8
}

// adapt respells a module that is written for x86-64 Linux.
func (t Target) adapt(module string) string {
	switch {
	case t == Windows: // where setjmp takes a frame to unwind to, or null
		return strings.NewReplacer("_personality_v0", "_personality_seh0", "@_longjmp", "@longjmp", ") returns_twice", ", ptr null) returns_twice").Replace(
			strings.Replace(module, "@_setjmp(ptr) returns_twice", "@_setjmp(ptr, ptr) nounwind returns_twice", 1))
	case t.pointerSize() == 4:
		return strings.NewReplacer("align 8", "align 4", "@__cxa_allocate_exception(i64", "@__cxa_allocate_exception(i32").Replace(module)
	}
	return module
}

var (
	//go:embed prelude.ll
	prelude string
	//go:embed helpers.ll
	helpers string
	//go:embed cxx.ll
	cxxHelpers string
	//go:embed ordinary.ll
	ordinaryGlobals string
)

// Module returns a module whose main runs one program for each seed, and prints a
// line of seed and checksum for each. With CxxExceptions it needs the C++ library.
func Module(seeds []uint64, options Options) string { return Programs(seeds, options) + Main(seeds) }

// Programs returns a module that lacks only Main. The functions of program 7 are
// named @p7.*, and it does not depend on its neighbours.
func Programs(seeds []uint64, options Options) string {
	var out strings.Builder
	out.WriteString(string(options.Target) + prelude)
	if options.Features&^All != 0 {
		out.WriteString(helpers)
	}
	if options.Features&CxxExceptions != 0 {
		out.WriteString(cxxHelpers)
	}
	if options.Features >= FrameLayouts {
		out.WriteString(ordinaryGlobals)
	}
	if options.Features&TaggedIntegers != 0 {
		out.WriteString("@gc_tag_mask = global i64 1\n")
	}
	for _, seed := range seeds {
		p := program{Options: options, asked: options.Features, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
		p.write(&out)
	}
	return options.Target.adapt(out.String())
}

// Main returns the function main. It skips one program for each argument that it is
// given, so that those after a crash can be run too.
func Main(seeds []uint64) string {
	var cases, calls strings.Builder
	for i, seed := range seeds {
		fmt.Fprintf(&cases, " i32 %d, label %%run%d", i+1, i)
		fmt.Fprintf(&calls, "run%d:\n  call void @run(i64 %d, ptr @p%[2]d.start)\n  br label %%run%d\n", i, seed, i+1)
	}
	return fmt.Sprintf("\ndefine i32 @main(i32 %%argc, ptr %%argv) {\n  switch i32 %%argc, label %%run%d [%s ]\n%srun%[1]d:\n  ret i32 0\n}\n",
		len(seeds), cases.String(), calls.String())
}

type program struct {
	Options
	asked     Features // before a swarm thins them
	seed      uint64
	random    *rand.Rand
	types     []*irType // the types that hold pointers; few, so that values of one type meet
	merged    []*irType // of phis and selects: types, and disguises
	shape     shape     // of every record
	functions []signature
	// A helper for records is written only if it is called.
	callsTake, callsMake bool
	ownHelpers           []string
}

type signature struct {
	name   string
	params []*irType
	record string // the type and attributes of a last parameter that points to a record, if any
	result *irType
}

func (p *program) has(f Features) bool { return p.Features&f == f }
func (p *program) below(n int) int     { return p.random.IntN(n) }
func (p *program) oneIn(n int) bool    { return p.below(n) == 0 }

func pick[T any](p *program, choices ...T) T { return choices[p.below(len(choices))] }

func (p *program) write(out *strings.Builder) {
	most := 3 // functions; a swarm has many small programs
	if p.Swarm {
		p.thinFeatures()
		most = 2
	}
	if p.Target == Windows { // where the forced unwinding of gc_throw cannot be ended by a cleanup
		p.Features |= p.asked & CxxExceptions
	}
	p.chooseTypes()
	p.chooseShape()
	for i := range 1 + p.below(most) {
		p.functions = append(p.functions, p.newSignature(i))
	}
	for _, s := range p.functions {
		f := function{program: p, signature: s}
		f.write(out)
	}
	if p.callsTake {
		p.writeTake(out)
	}
	if p.callsMake {
		p.writeMake(out)
	}
	p.writeStart(out)
	out.WriteString(strings.Join(p.ownHelpers, ""))
}

func (p *program) thinFeatures() {
	// Those from FrameLayouts on draw a number only if they were asked for, so that other programs stay as they are.
	for i := range featureNames {
		if feature := Features(1) << i; (feature < FrameLayouts || p.has(feature)) && p.oneIn(3) {
			p.Features &^= 1 << i
		}
	}
	if !p.oneIn(8) {
		p.Features &^= p.Rare
	}
	if p.Scarce != 0 && !p.oneIn(100) {
		p.Features &^= p.Scarce
	}
}

func (p *program) newSignature(index int) signature {
	s := signature{name: fmt.Sprintf("@p%d.f%d", p.seed, index), params: []*irType{pointer}}
	// Beyond six, arguments go on the stack.
	for range pick(p, 0, 1, 2, 3, 7) {
		s.params = append(s.params, pick(p, word, pointer, pick(p, p.types...)))
	}
	s.result = pick(p, word, pointer, pick(p, p.types...), pick(p, p.types...))
	if !s.result.fitsReturnRegisters() {
		s.result = pointer
	}
	if p.has(Escapes) {
		s.record = pick(p, "", "ptr", "ptr nocapture", p.shape.byValue())
	}
	return s
}

// define writes a function of one block, which fill may divide further.
func (p *program) define(out *strings.Builder, heading string, fill func(f *function)) {
	f := function{program: p, block: &block{lastLabel: "entry"}, unwinder: p.usualUnwinder()}
	fill(&f)
	fmt.Fprintf(out, "\ndefine void %s %s {\nentry:\n%s%s  ret void\n}\n", heading, f.attributes(), f.allocas.String(), f.block.body.String())
}

// writeStart writes the entry point, which calls each function and catches any throw.
func (p *program) writeStart(out *strings.Builder) {
	p.define(out, fmt.Sprintf("@p%d.start()", p.seed), func(f *function) {
		for _, callee := range p.functions {
			f.allocate()
			if callee.record != "" {
				f.addRecord(anyUse)
			}
			call := f.callText(callee)
			result, normal, pad, next := f.fresh("%v"), f.fresh("b"), f.fresh("b"), f.fresh("b")
			f.emit("%s = invoke %s to label %%%s unwind label %%%s", result, call, normal, pad)
			f.label(normal)
			f.observe(value{callee.result, result, noOffset})
			f.emit("br label %%%s", next)
			f.label(pad)
			f.catchAll()
			f.emit("br label %%%s", next)
			f.label(next)
			f.observeSome(2)
			f.observeRecords()
		}
	})
}
