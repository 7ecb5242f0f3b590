package frame_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

func lower(t *testing.T, text string) (*irtest.Func, *frame.Frame) {
	t.Helper()
	return lowerHolding(t, text, false)
}

func lowerHolding(t *testing.T, text string, holdsArguments bool) (*irtest.Func, *frame.Frame) {
	t.Helper()
	f := irtest.Parse(t, text)
	sites := f.Found.Sites
	frame.Isolate(f.Func, sites, nil)
	crossing, operands := frame.Crossing(f.Func, sites, nil)
	found := bases.NewFinder(f.Func, f.Found).FindOf(append(crossing, operands...))
	lowered, err := frame.Lower(f.Func, frame.Request{Sites: sites, Bases: found, HoldsArguments: holdsArguments})
	if err != nil {
		t.Fatal(err)
	}
	return f, lowered
}

// masks returns the live masks of each site, which has one region or none.
func masks(f *irtest.Func, lowered *frame.Frame) (all [][]int64) {
	for site := range f.Found.Sites {
		record, _ := lowered.AppendRegions(nil, site)
		var own []int64
		for _, operand := range record[min(2, len(record)):] {
			mask, _ := f.IntValue(operand)
			own = append(own, mask)
		}
		all = append(all, own)
	}
	return all
}

func TestSlotsAreSharedAndMasksAreExact(t *testing.T) {
	f, lowered := lower(t, `define void @f(PTR %a) gc "statepoint-example" {
  %b = call PTR @make()
  call void @collect()
  call void @use(PTR %b)
  call void @collect()
  %c = load PTR, PTR %a
  call void @collect()
  call void @use(PTR %c)
  call void @collect()
  ret void
}`)
	if got := fmt.Sprint(masks(f, lowered), lowered.Words()); got != "[[1] [3] [1] [2] []] 2" {
		t.Errorf("the masks and the number of slots are %s", got)
	}
}

func TestBranchesShareASlot(t *testing.T) {
	_, lowered := lower(t, `define PTR @f(ptr %p, i1 %c) gc "statepoint-example" {
  br i1 %c, label %left, label %right
left:
  %a = load PTR, ptr %p
  call void @collect()
  ret PTR %a
right:
  %b = load PTR, ptr %p
  call void @collect()
  ret PTR %b
}`)
	if lowered.Words() != 1 {
		t.Errorf("there are %d slots", lowered.Words())
	}
}

func TestAnArgumentIsHeldThroughItsBase(t *testing.T) {
	const text = `declare void @take(PTR)
define void @f(PTR %a) gc "statepoint-example" {
  %field = getelementptr i8, PTR %a, i64 8
  call void @take(PTR %field)
  call void @collect()
  ret void
}`
	for holds, want := range map[bool]string{true: "[[1] []] 1 0", false: "[[] []] 0 0"} {
		f, lowered := lowerHolding(t, text, holds)
		if got := fmt.Sprint(masks(f, lowered), len(lowered.Stores), len(lowered.Loads)); got != want {
			t.Errorf("holding is %v: the masks, stores and loads are %s, want %s", holds, got, want)
		}
		f.ExpectCount("store PTR %a,", len(lowered.Stores))
	}
}

// The slot of %a is free in the other branch, but not below its own definition.
func TestOnlyASlotOfAnotherBranchIsReused(t *testing.T) {
	f, lowered := lower(t, `define void @f(ptr %p, i1 %c) gc "statepoint-example" {
  %outer = load PTR, ptr %p
  br i1 %c, label %left, label %right
left:
  %a = load PTR, ptr %p
  br label %below
below:
  %b = load PTR, ptr %p
  call void @collect()
  call void @use(PTR %outer)
  call void @use(PTR %a)
  call void @use(PTR %b)
  ret void
right:
  %d = load PTR, ptr %p
  call void @collect()
  call void @use(PTR %outer)
  call void @use(PTR %d)
  ret void
}`)
	if got := fmt.Sprint(masks(f, lowered), lowered.Words()); got != "[[7] [3]] 3" {
		t.Errorf("the masks and the number of slots are %s", got)
	}
}

// A vector needs free slots in a row, so it passes over the one that %b leaves.
func TestEachLaneHasASlot(t *testing.T) {
	f, lowered := lower(t, `define void @f(ptr %p, PTR %a, PTR %b, PTR %c) gc "statepoint-example" {
  call void @collect()
  call void @use(PTR %b)
  call void @collect()
  %v = load <3 x PTR>, ptr %p
  call void @collect()
  store <3 x PTR> %v, ptr %p
  call void @use(PTR %a)
  call void @use(PTR %c)
  ret void
}`)
	if got := fmt.Sprintf("%b %d", masks(f, lowered), lowered.Words()); got != "[[111] [101] [111101]] 6" {
		t.Errorf("the masks and the number of slots are %s", got)
	}
	f.Expect("alloca [6 x PTR]", "ptr %gc.frame, i64 24", "store <3 x PTR> %v")
}

func TestASlotIsNotFoldedIntoAStackArgument(t *testing.T) {
	for params, isFirstUse := range map[string]bool{"": false, "i64, i64, i64, i64, i64, i64, ": true} {
		f, _ := lower(t, `define PTR @f(`+params+`PTR %a) gc "statepoint-example" {
entry:
  br label %call
call:
  call void @collect()
  ret PTR %a
}`)
		entry, _, _ := strings.Cut(f.Text(), "store")
		if strings.Contains(entry, "asm") != isFirstUse {
			t.Errorf("the capture is misplaced in:\n%s", f.Text())
		}
	}
}

func TestAHotLoopKeepsItsPointersInRegisters(t *testing.T) {
	f, _ := lower(t, `define void @f(PTR %start, PTR %fixed, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi PTR [ %start, %entry ], [ %next, %latch ]
  br i1 %c, label %poll, label %latch, !prof !0
poll:
  call void @collect()
  br label %latch
latch:
  call void @use(PTR %fixed)
  %next = load PTR, PTR %p
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 1000}`)
	_, loop, _ := strings.Cut(f.Text(), "loop:")
	header, rest, _ := strings.Cut(loop, "poll:")
	_, latch, _ := strings.Cut(rest, "latch:")
	if strings.Contains(header+latch, "%gc.frame") {
		t.Errorf("the hot path touches the frame:\n%s", f.Text())
	}
}

func TestALoadIsHoistedOutOfAQuietLoop(t *testing.T) {
	f, _ := lower(t, `define void @f(PTR %a, i1 %c) gc "statepoint-example" {
  call void @collect()
  br label %loop
loop:
  call void @use(PTR %a)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}`)
	f.Expect("store PTR %a", "@collect", "%a.reloaded = load", "loop:", "@use(PTR %a.reloaded)")
}

func TestOutputIsLinear(t *testing.T) {
	const n = 130
	var before, after strings.Builder
	for i := range n {
		fmt.Fprintf(&before, "%%p%d = load volatile PTR, ptr %%from\n", i)
		fmt.Fprintf(&after, "call void @use(PTR %%p%d)\n", i)
	}
	f, lowered := lower(t, "define void @f(ptr %from) gc \"statepoint-example\" {\n"+before.String()+strings.Repeat("call void @collect()\n", n)+after.String()+"ret void\n}")
	if got := fmt.Sprint(len(lowered.Stores), len(lowered.Loads), masks(f, lowered)[n-1]); got != "130 130 [-1 -1 3]" {
		t.Errorf("the stores, the loads and the last masks are %s", got)
	}
}

func TestAnOffsetIsTakenWhereItIsCold(t *testing.T) {
	f := irtest.Parse(t, `define PTR @f(PTR %a, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi PTR [ %a, %entry ], [ %next, %loop ]
  %next = getelementptr i8, PTR %p, i64 8
  br i1 %c, label %loop, label %exit
exit:
  call void @collect()
  ret PTR %p
}`)
	derived := []ir.Value{f.Value("p")}
	frame.DeferOffsets(f.Func, f.Found.Sites, derived, bases.NewFinder(f.Func, f.Found).FindOf(derived))
	f.Expect("getelementptr i8, PTR %p,", "exit:\n%p.kept = freeze PTR %p", "ret PTR %p.kept")
	if got := f.Names(derived); got != "p.kept" {
		t.Errorf("%s crosses", got)
	}
}

func TestAPhiPassesThroughNestedCatchswitches(t *testing.T) {
	f, _ := lower(t, `define PTR @f(PTR %a, PTR %b, PTR %c) gc "statepoint-example" personality ptr null {
entry:
  invoke void @collect() to label %second unwind label %inner
second:
  invoke void @collect() to label %third unwind label %inner
third:
  invoke void @collect() to label %done unwind label %outer
done:
  ret PTR null
inner:
  %x = phi PTR [ %a, %entry ], [ %b, %second ]
  %first = catchswitch within none [label %narrow] unwind label %outer
narrow:
  %pad = catchpad within %first []
  catchret from %pad to label %done
outer:
  %y = phi PTR [ %x, %inner ], [ %c, %third ]
  %last = catchswitch within none [label %wide] unwind to caller
wide:
  %any = catchpad within %last []
  catchret from %any to label %caught
caught:
  ret PTR %y
}`)
	f.Expect("store PTR %a, ptr %y.root", "second:", "store PTR %b.reloaded, ptr %y.root", "third:", "store PTR %c.reloaded, ptr %y.root",
		"wide:", "%y.merged = load PTR, ptr %y.root", "ret PTR %y.merged")
}

// lowerObjects lends each of the allocas, and reports all in place.
func lowerObjects(t *testing.T, allocas []string) (*irtest.Func, *frame.Frame) {
	t.Helper()
	var body strings.Builder
	for i, alloca := range allocas {
		fmt.Fprintf(&body, "%%s%d = alloca %s\ncall void @lend(ptr %%s%[1]d)\n", i, alloca)
	}
	f := irtest.Parse(t, "define void @f() gc \"statepoint-example\" {\n"+body.String()+"ret void\n}")
	var objects []frame.Object
	for _, s := range (slots.Context{}).Find(f.Func, f.Found).WithPointers() {
		objects = append(objects, frame.Object{Memory: s.Memory, Words: s.Cells})
	}
	lowered, err := frame.Lower(f.Func, frame.Request{Sites: f.Found.Sites, Bases: bases.NewFinder(f.Func, f.Found).FindOf(nil), Objects: objects})
	if err != nil {
		t.Fatal(err)
	}
	return f, lowered
}

func TestManyObjectsShareARegion(t *testing.T) {
	f, lowered := lowerObjects(t, slices.Repeat([]string{"{ i64, PTR }"}, 40))
	if got := fmt.Sprintf("%x", masks(f, lowered)[0]); got != "[-5555555555555556 aaaa]" {
		t.Errorf("the masks are %s, and not every other word of 80", got)
	}
	f.Expect("%gc.objects = alloca [640 x i8], align 8", "%s39.packed = getelementptr inbounds i8, ptr %gc.objects, i64 624", "@lend(ptr %s39.packed)")
}

func TestPackedObjectsKeepTheirAlignment(t *testing.T) {
	f, lowered := lowerObjects(t, append([]string{"<{ PTR, i8 }>, align 8", "{ PTR }, align 16", "PTR, align 64"}, slices.Repeat([]string{"PTR"}, 14)...))
	f.Expect("%gc.objects = alloca [184 x i8], align 64", "%s1.packed = getelementptr inbounds i8, ptr %gc.objects, i64 16",
		"%s2.packed = getelementptr inbounds i8, ptr %gc.objects, i64 64")
	if got := fmt.Sprintf("%x", masks(f, lowered)[0]); got != "[7fff05]" {
		t.Errorf("the masks are %s", got)
	}
}

func TestAByvalParameterIsCopiedWhereAStackMapCannotPlaceIt(t *testing.T) {
	for _, c := range []struct {
		triple, passing string
		copies          int
	}{
		{"x86_64-unknown-linux-gnu", "", 0},
		{"x86_64-unknown-linux-gnu", "byval(PTR)", 1},
		{"x86_64-pc-windows-msvc", "", 1},
		{"riscv64-unknown-linux-gnu", "", 1},
	} {
		f := irtest.Parse(t, fmt.Sprintf(`target triple = %q
define void @f(ptr byval(PTR) %%s) gc "statepoint-example" {
  call void @lend(ptr %%s)
  call void @lend(ptr %s %%s)
  ret void
}`, c.triple, c.passing))
		frame.Adopt(f.Func, slots.Context{}.Find(f.Func, f.Found).WithPointers(), f.Found.Sites)
		f.ExpectCount("%s.copy = alloca", c.copies)
	}
}
