package offload_test

// Random programs fill, copy and leak a few slots in a random flow graph. Each
// is also executed along random paths: a size that is reported as a constant
// must be the one that every execution passes.

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const numSlots = 3

// A machine is the memory of one execution.
type machine struct {
	slots      [numSlots]int64
	pointer    int // the slot that %other points to
	leaked     [numSlots]bool
	conditions [4]bool // %c, %d, %either and %both
	random     *rand.Rand
	passed     func(call int, size int64)
}

type randomBlock struct {
	steps []func(*machine)
	// condition indexes the machine's conditions; beyond them, it is new each time.
	condition int
	targets   [2]int
}

func randomProgram(random *rand.Rand) (source string, blocks []randomBlock) {
	var text strings.Builder
	for i := range numSlots {
		fmt.Fprintf(&text, "%%s%d = alloca i64\nstore i64 1, ptr %%s%[1]d\n", i)
	}
	text.WriteString("%either = select i1 %c, i1 true, i1 %d\n%both = select i1 %d, i1 %c, i1 false\n")
	text.WriteString("store ptr %s0, ptr %other\nbr label %b0\n")
	blocks = make([]randomBlock, 2+random.IntN(6))
	calls := 0
	for i := range blocks {
		b := &blocks[i]
		fmt.Fprintf(&text, "b%d:\n", i)
		for j := range random.IntN(4) {
			step := func(ir string, do func(*machine)) {
				text.WriteString(strings.ReplaceAll(ir, "%t", fmt.Sprintf("%%t%d.%d", i, j)) + "\n")
				b.steps = append(b.steps, do)
			}
			x, y, n, call := random.IntN(numSlots), random.IntN(numSlots), random.Int64N(4), calls
			switch random.IntN(11) {
			case 0, 1:
				step(fmt.Sprintf("store i64 %d, ptr %%s%d", n, x), func(m *machine) { m.slots[x] = n })
			case 2:
				step(fmt.Sprintf("%%t = load i64, ptr %%s%d\n%%t.a = add i64 %%t, %d\nstore i64 %%t.a, ptr %%s%d", y, n, x),
					func(m *machine) { m.slots[x] = m.slots[y] + n })
			case 3:
				step(fmt.Sprintf("store ptr %%s%d, ptr %%other", x), func(m *machine) { m.pointer = x })
			case 4:
				step(fmt.Sprintf("%%t = load ptr, ptr %%other\nstore i64 %d, ptr %%t", n), func(m *machine) { m.slots[m.pointer] = n })
			case 5:
				step("%t = load ptr, ptr %other\nstore ptr %t, ptr @kept", func(m *machine) { m.leaked[m.pointer] = true })
			case 6:
				step("call void @unknown(ptr null)", func(m *machine) {
					for slot, leaked := range m.leaked {
						if leaked {
							m.slots[slot] = m.random.Int64()
						}
					}
				})
			case 7:
				step(fmt.Sprintf("call void @llvm.memcpy.p0.p0.i64(ptr %%s%d, ptr %%s%d, i64 8, i1 false)", x, y),
					func(m *machine) { m.slots[x] = m.slots[y] })
			default:
				step(callWith(fmt.Sprintf("%%s%d", x)), func(m *machine) { m.passed(call, m.slots[x]) })
				calls++
			}
		}
		b.condition, b.targets = random.IntN(6), [2]int{i + 1, random.IntN(len(blocks) + 1)}
		if random.IntN(2) == 0 {
			b.targets = [2]int{i + 1 + random.IntN(len(blocks)-i), i + 1}
		}
		fmt.Fprintf(&text, "%%new%d = load volatile i1, ptr %%p\n", i)
		condition := [...]string{"%c", "%d", "%either", "%both", fmt.Sprintf("%%new%d", i)}[min(b.condition, 4)]
		fmt.Fprintf(&text, "br i1 %s, label %%b%d, label %%b%d\n", condition, b.targets[0], b.targets[1])
	}
	fmt.Fprintf(&text, "b%d:", len(blocks))
	return module(text.String()), blocks
}

func (m *machine) run(blocks []randomBlock) {
	for at, fuel := 0, 30; at < len(blocks) && fuel > 0; fuel-- {
		b := blocks[at]
		for _, step := range b.steps {
			step(m)
		}
		taken := m.random.IntN(2) == 0
		if b.condition < len(m.conditions) {
			taken = m.conditions[b.condition]
		}
		if at = b.targets[1]; taken {
			at = b.targets[0]
		}
	}
}

func TestConstantsHoldInEveryExecution(t *testing.T) {
	const programs = 1500
	checked := 0
	for seed := range uint64(programs) {
		random := rand.New(rand.NewPCG(seed, 0))
		source, blocks := randomProgram(random)
		calls := analyze(t, source).Calls
		for i := range 32 {
			m := machine{slots: [numSlots]int64{1, 1, 1}, conditions: [4]bool{i&1 != 0, i&2 != 0, i&3 != 0, i&3 == 3}, random: random}
			m.passed = func(call int, size int64) {
				if got := calls[call].Entries[0].Size; got.IsConstant {
					if checked++; got.Value != size {
						t.Fatalf("seed %d: call %d is said to pass %d, but passes %d:\n%s", seed, call, got.Value, size, source)
					}
				}
			}
			m.run(blocks)
		}
	}
	if checked < programs {
		t.Errorf("only %d sizes were constant", checked)
	}
}
