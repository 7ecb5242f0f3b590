package workload

// A builder writes functions in opt's layout. It holds the blocks of one function
// until its end, because the comment on a label lists the block's predecessors.

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	gcPointer = "ptr addrspace(1)"
	gcClause  = `gc "statepoint-example"`

	prelude = `; ModuleID = '<stdin>'
source_filename = "<stdin>"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

declare void @poll()

declare void @use(ptr addrspace(1))

declare ptr addrspace(1) @next(ptr addrspace(1))

declare i32 @personality(...)
`
)

type block struct {
	name string
	text []byte
}

type builder struct {
	rng    *rand.Rand
	out    *bytes.Buffer
	blocks []block
	preds  map[string][]string
}

func newBuilder(rng *rand.Rand) *builder {
	return &builder{rng: rng, out: bytes.NewBufferString(prelude)}
}

// id numbers a name: id("b", 3) is "b3".
func id(prefix string, n int) string { return fmt.Sprint(prefix, n) }

// begin opens a function with the parameters %a, %b and %n, and its entry block.
func (b *builder) begin(name, suffix string) {
	fmt.Fprintf(b.out, "\ndefine %s @%s(%[1]s %%a, %[1]s %%b, i64 %%n) %[3]s%s {\n", gcPointer, name, gcClause, suffix)
	b.blocks, b.preds = []block{{name: "entry"}}, map[string][]string{}
}

// end returns a value and closes the function.
func (b *builder) end(result string) {
	b.ret(result)
	b.out.WriteString("entry:\n")
	for i, blk := range b.blocks {
		if i > 0 {
			preds := b.preds[blk.name]
			slices.Reverse(preds)
			fmt.Fprintf(b.out, "\n%-49s ; preds = %%%s\n", blk.name+":", strings.Join(preds, ", %"))
		}
		b.out.Write(blk.text)
	}
	b.out.WriteString("}\n")
}

func (b *builder) current() *block { return &b.blocks[len(b.blocks)-1] }

func (b *builder) label(name string) { b.blocks = append(b.blocks, block{name: name}) }

func (b *builder) emit(format string, args ...any) {
	blk := b.current()
	blk.text = append(fmt.Appendf(append(blk.text, "  "...), format, args...), '\n')
}

func (b *builder) edges(targets ...string) {
	for _, target := range targets {
		b.preds[target] = append(b.preds[target], b.current().name)
	}
}

func (b *builder) jump(target string) {
	b.emit("br label %%%s", target)
	b.edges(target)
}

// fallInto jumps to a new block and opens it.
func (b *builder) fallInto(name string) {
	b.jump(name)
	b.label(name)
}

func (b *builder) branch(condition, yes, no string) {
	b.emit("br i1 %%%s, label %%%s, label %%%s", condition, yes, no)
	b.edges(yes, no)
}

func (b *builder) ret(value string) { b.emit("ret %s %%%s", gcPointer, value) }

func (b *builder) poll() { b.emit("call void @poll()") }

func (b *builder) next(result, arg string) {
	b.emit("%%%s = call %s @next(%[2]s %%%s)", result, gcPointer, arg)
}

func (b *builder) load(result, address string) {
	b.emit("%%%s = load %s, %[2]s %%%s, align 8", result, gcPointer, address)
}

func (b *builder) store(value, address string) {
	b.emit("store %s %%%s, %[1]s %%%[3]s, align 8", gcPointer, value, address)
}

func (b *builder) storeInt(operand, address string) {
	b.emit("store i64 %s, %s %%%s, align 8", operand, gcPointer, address)
}

// keep uses a pointer in a way that cannot be optimized out.
func (b *builder) keep(value string) {
	b.emit("store volatile %s %%%s, %[1]s %%b, align 8", gcPointer, value)
}

func (b *builder) offset(result, base string, bytes int) {
	b.emit("%%%s = getelementptr i8, %s %%%s, i64 %d", result, gcPointer, base, bytes)
}

func (b *builder) phi(result, value1, from1, value2, from2 string) {
	b.emit("%%%s = phi %s [ %%%s, %%%s ], [ %%%s, %%%s ]", result, gcPointer, value1, from1, value2, from2)
}

func (b *builder) compare(result, predicate, value, operand string) {
	b.emit("%%%s = icmp %s %s %%%s, %s", result, predicate, gcPointer, value, operand)
}

func (b *builder) randomCondition(result string) {
	b.emit("%%%s = icmp ult i64 %%n, %d", result, b.rng.IntN(1000))
}

// randomOffset returns the size of 1 to words words.
func (b *builder) randomOffset(words int) int { return 8 * (1 + b.rng.IntN(words)) }

func (b *builder) randomParam() string { return pointerParams[b.rng.IntN(2)] }

var pointerParams = [2]string{"a", "b"}

// loadFields loads n unrelated pointers, %v0 and up.
func (b *builder) loadFields(n int) {
	for i := range n {
		b.emit("%%f%d = getelementptr %s, %[2]s %%a, i64 %[1]d", i, gcPointer)
		b.load(id("v", i), id("f", i))
	}
}
