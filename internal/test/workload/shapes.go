package workload

import (
	"fmt"
	"slices"
	"strconv"
)

var shapes = [...]struct {
	name  string
	build func(b *builder, n int)
	size  int // n at scale 1
}{
	{"straight", straight, 4000},
	{"blocks", diamonds, 4000},
	{"loops-deep", func(b *builder, n int) { nests(b, 1, n) }, 3000},
	{"loops-wide", func(b *builder, n int) { nests(b, n, 3) }, 1500},
	{"web", web, 2000},
	{"invokes", invokes, 2000},
	{"remat", remat, 6000},
	{"functions", functions, 10000},
	{"wide", func(b *builder, n int) { allLive(b, "wide", n, 8) }, 8000},
	{"backwards", backwards, 1000},
	{"loops-quiet", quietLoops, 4000},
	{"slots", escapingSlots, 4000},
	{"addresses", staleAddresses, 4000},
	{"dense", func(b *builder, n int) { allLive(b, "dense", 1000, n) }, 1000},
}

// straight is one block of n calls; about five pointers are live at each.
func straight(b *builder, n int) {
	b.begin("straight", "")
	recent := []string{"a", "b", "a", "b"}
	for i := range n {
		v, k := id("v", i), b.rng.IntN(len(recent))
		b.next(v, recent[k])
		b.store(v, "a")
		recent = append(slices.Delete(recent, k, k+1), v)
	}
	b.end("a")
}

// diamonds is n if-then-else diamonds in a row, each with short-lived pointers.
func diamonds(b *builder, n int) {
	b.begin("blocks", "")
	b.load("v0", "a")
	b.fallInto("b0")
	for i := range n {
		then, otherwise, join := id("t", i), id("e", i), id("b", i+1)
		b.randomCondition(id("c", i))
		b.branch(id("c", i), then, otherwise)
		b.label(then)
		b.next(id("x", i), id("v", i))
		b.jump(join)
		b.label(otherwise)
		b.load(id("y", i), "b")
		b.fallInto(join)
		b.phi(id("v", i+1), id("x", i), then, id("y", i), otherwise)
		b.store(id("v", i), id("v", i+1))
	}
	b.end("a")
}

// nests is loop nests in a row; a derived cursor is threaded through every level.
func nests(b *builder, count, depth int) {
	b.begin("loops", "")
	cursor := "a"
	for first := 0; first < count*depth; first += depth {
		for i := first; i < first+depth; i++ {
			from := b.current().name
			b.fallInto(id("h", i))
			b.phi(id("p", i), cursor, from, id("q", i), id("l", i))
			b.poll()
			cursor = id("p", i)
		}
		for i := first + depth - 1; i >= first; i-- {
			b.fallInto(id("l", i))
			b.offset(id("q", i), cursor, b.randomOffset(8))
			cursor = id("q", i)
			b.compare(id("c", i), "ult", cursor, "%b")
			b.branch(id("c", i), id("h", i), id("x", i))
			b.label(id("x", i))
		}
		b.load(id("r", first), cursor)
		cursor = id("r", first)
	}
	b.end(cursor)
}

// web is a loop of n stages that shuffle four derived pointers with conflicting
// bases through phis and selects; every eighth stage calls.
func web(b *builder, n int) {
	const lanes = 4
	p := func(stage, lane int) string { return fmt.Sprintf("p%d.%d", stage, lane) }
	b.begin("web", "")
	b.fallInto("b0")
	for k := range lanes {
		b.phi(p(0, k), pointerParams[k%2], "entry", p(n, k), id("b", n))
	}
	for i := range n {
		order := b.rng.Perm(lanes)
		b.randomCondition(id("c", i))
		b.emit("%%s%d = select i1 %%c%[1]d, %s %%%s, %[2]s %%%[4]s", i, gcPointer, p(i, order[0]), p(i, order[1]))
		b.compare(id("d", i), "eq", p(i, order[2]), "null")
		b.branch(id("d", i), id("t", i), id("b", i+1))
		b.label(id("t", i))
		b.offset(id("g", i), id("s", i), 8)
		if i%8 == 0 {
			b.poll()
		}
		b.fallInto(id("b", i+1))
		for k, lane := range order {
			moved := p(i, lane)
			if k == 0 {
				moved = id("g", i)
			}
			b.phi(p(i+1, k), moved, id("t", i), p(i, k), id("b", i))
		}
	}
	b.compare("z", "eq", p(n, 0), "%b")
	b.branch("z", "exit", "b0")
	b.label("exit")
	b.end(p(n, 1))
}

// invokes is n invokes that all unwind to one landing pad.
func invokes(b *builder, n int) {
	b.begin("invokes", " personality ptr @personality")
	b.fallInto("b0")
	for i := range n {
		normal := id("b", i+1)
		b.emit("invoke void @use(%s %%%s)\n          to label %%%s unwind label %%pad", gcPointer, b.randomParam(), normal)
		b.edges(normal, "pad")
		b.label(normal)
	}
	b.ret("a")
	b.label("pad")
	b.emit("%%e = landingpad token\n          cleanup")
	b.end("b")
}

// remat is n short GEP chains, each live across one call and cheap to recompute.
func remat(b *builder, n int) {
	b.begin("remat", "")
	b.fallInto("b0")
	for i := range n {
		field, element := id("f", i), id("g", i)
		b.offset(field, b.randomParam(), b.randomOffset(64))
		b.emit("%%%s = getelementptr i64, %s %%%s, i64 %%n", element, gcPointer, field)
		b.poll()
		b.storeInt(strconv.Itoa(i), element)
		b.storeInt("%n", field)
		b.fallInto(id("u", i))
		b.storeInt("0", element)
		b.fallInto(id("b", i+1))
	}
	b.end("a")
}

// functions is n small functions, each a loop with two calls.
func functions(b *builder, n int) {
	for i := range n {
		b.begin(id("f", i), "")
		b.fallInto("loop")
		b.phi("p", "a", "entry", "r", "loop")
		b.offset("g", "p", b.randomOffset(64))
		b.next("q", "b")
		b.store("q", "g")
		b.emit("%%r = call %s @f%d(%[1]s %%q, %[1]s %%p, i64 %%n)", gcPointer, b.rng.IntN(n))
		b.compare("c", "eq", "r", "null")
		b.branch("c", "exit", "loop")
		b.label("exit")
		b.end("q")
	}
}

// allLive has every pointer live across every call.
func allLive(b *builder, name string, pointers, calls int) {
	b.begin(name, "")
	b.loadFields(pointers)
	for i := range calls {
		b.fallInto(id("b", i))
		b.poll()
	}
	for _, i := range b.rng.Perm(pointers) {
		b.keep(id("v", i))
	}
	b.end("b")
}

// backwards is a chain of n blocks, laid out last first. Each uses a pointer of
// its own that is live from the entry's one call, so a worklist that follows the
// layout moves every pointer up the chain separately.
func backwards(b *builder, n int) {
	b.begin("backwards", "")
	b.loadFields(n)
	b.poll()
	b.jump("b0")
	for i := n - 1; i >= 0; i-- {
		b.label(id("b", i))
		b.keep(id("v", i))
		b.jump(id("b", i+1))
	}
	b.label(id("b", n))
	b.end("b")
}

// quietLoops has n pointers live through n loops, with a call only before and after them all.
func quietLoops(b *builder, n int) {
	b.begin("quiet", "")
	b.loadFields(n)
	b.poll()
	for i := range n {
		loop, exit := id("h", i), id("x", i)
		b.fallInto(loop)
		b.load(id("r", i), "b")
		b.compare(id("c", i), "eq", id("r", i), "null")
		b.branch(id("c", i), loop, exit)
		b.label(exit)
	}
	b.poll()
	for i := range n {
		b.keep(id("v", i))
	}
	b.end("b")
}

// escapingSlots has n stack slots that escape across a few calls, and then a few that escape across n calls.
func escapingSlots(b *builder, n int) {
	const few = 4
	for function, size := range [...]struct{ slots, calls int }{{n, few}, {few, n}} {
		b.begin(id("slots", function), "")
		for i := range size.slots {
			b.emit("%%s%d = alloca %s, align 8", i, gcPointer)
		}
		for i := range size.slots {
			b.emit("store %s %%%s, ptr %%s%d, align 8", gcPointer, b.randomParam(), i)
			b.emit("store volatile ptr %%s%d, %s %%b, align 8", i, gcPointer)
		}
		for i := range max(size.slots, size.calls) {
			b.fallInto(id("b", i))
			if i < size.calls {
				b.poll()
			}
			b.emit("%%v%d = load %s, ptr %%s%d, align 8", i, gcPointer, i%size.slots)
			b.keep(id("v", i))
		}
		b.end("a")
	}
}

// staleAddresses is n pointers that each become an integer before a call, and a pointer again after it.
func staleAddresses(b *builder, n int) {
	b.begin("addresses", "")
	for i := range n {
		b.fallInto(id("b", i))
		b.load(id("v", i), "a")
		b.emit("%%i%d = ptrtoint %s %%v%[1]d to i64", i, gcPointer)
		b.emit("%%j%d = add i64 %%i%[1]d, %d", i, b.randomOffset(8))
		b.poll()
		b.emit("%%p%d = inttoptr i64 %%j%[1]d to %s", i, gcPointer)
		b.storeInt("%n", id("p", i))
	}
	b.end("a")
}
