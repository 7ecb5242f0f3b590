// Package progen writes random programs in LLVM IR for the collector in examples/.
//
// A program is a few functions that call one another. Each has a random control flow
// graph, filled with random operations on values that dominate them. What the program
// reads through its pointers goes into a checksum, which no address ever enters, so the
// checksum is the same wherever the objects are.
//
// Programs are safe because each value carries its offsets from its bases (see value).
// They keep the rules for front ends: arguments, results and pointers in the heap are
// bases, and no raw pointer lives across a safepoint. They end because every branch
// and call burns fuel; without fuel, branches go forward and calls return at once.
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
	// Reference asks for the same programs in a form that llc takes without rewriting.
	Reference bool
}

//go:embed prelude.ll
var prelude string

// Module returns a module whose main runs one program for each seed, and prints a
// line of seed and checksum for each. A program does not depend on its neighbours.
func Module(seeds []uint64, options Options) string {
	var out strings.Builder
	out.WriteString(prelude)
	for _, seed := range seeds {
		p := program{Options: options, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
		p.write(&out)
	}
	out.WriteString("\ndefine i32 @main() {\n")
	for _, seed := range seeds {
		fmt.Fprintf(&out, "  call void @run(i64 %d, ptr @p%d.start)\n", seed, seed)
	}
	out.WriteString("  ret i32 0\n}\n")
	return out.String()
}

const managed = `gc "statepoint-example" personality ptr @__gcc_personality_v0`

type program struct {
	Options
	seed      uint64
	random    *rand.Rand
	types     []*irType // the types that hold pointers; few, so that values of one type meet
	functions []signature
}

type signature struct {
	name   string
	params []*irType
	result *irType
}

func (p *program) has(f Features) bool { return p.Features&f == f }
func (p *program) below(n int) int     { return p.random.IntN(n) }
func (p *program) oneIn(n int) bool    { return p.below(n) == 0 }

func pick[T any](p *program, choices ...T) T { return choices[p.below(len(choices))] }

func (p *program) write(out *strings.Builder) {
	p.chooseTypes()
	for i := range 1 + p.below(3) {
		p.functions = append(p.functions, p.newSignature(i))
	}
	for _, s := range p.functions {
		f := function{program: p, signature: s}
		f.write(out)
	}
	p.writeStart(out)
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
	return s
}

// writeStart writes the entry point, which calls each function and catches any throw.
func (p *program) writeStart(out *strings.Builder) {
	f := function{program: p, block: &block{}}
	for _, callee := range p.functions {
		f.allocate()
		call := f.callText(callee)
		result, normal, pad, next := f.fresh("%v"), f.fresh("b"), f.fresh("b"), f.fresh("b")
		f.emit("%s = invoke %s to label %%%s unwind label %%%s", result, call, normal, pad)
		f.label(normal)
		f.observe(value{callee.result, result, noOffset})
		f.emit("br label %%%s", next)
		f.label(pad)
		f.assign("landingpad token cleanup")
		f.emit("br label %%%s", next)
		f.label(next)
		f.observeSome(2)
	}
	fmt.Fprintf(out, "\ndefine void @p%d.start() %s {\n%s  ret void\n}\n", p.seed, managed, f.block.body.String())
}
