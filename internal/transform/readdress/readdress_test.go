package readdress_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/readdress"
)

// repair returns the function after the repair, and how many stale uses a new search finds in it.
func repair(t *testing.T, body string) (f *irtest.Func, left int) {
	f = irtest.Parse(t, `
@cards = global [256 x i16] zeroinitializer
declare void @take(i64) "gc-leaf-function"
define void @f(PTR %p, PTR %q, i64 %n, i1 %c) gc "statepoint-example" {
entry:
  %a = ptrtoint PTR %p to i64
  %b = ptrtoint PTR %q to i64`+body+`
  ret void
}`)
	flow := addresses.Trace(f.Func, f.Found, addresses.Options{})
	readdress.Uses(f.Func, flow, flow.StaleUses())
	f.Text()
	return f, len(addresses.Trace(f.Func, f.Policy.Survey(f.Func), addresses.Options{}).StaleUses())
}

// merge joins %x and %y as %v, and collects.
func merge(typ string) string {
	return `
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = phi ` + typ + ` [ %x, %entry ], [ %y, %side ]
  call void @collect()`
}

func TestRepairs(t *testing.T) {
	for name, test := range map[string]struct {
		body string
		want []string
	}{
		"a hash keeps its value": {`
  %tagged = or i64 %a, 1
  %hash = mul i64 %tagged, 2654435761
  call void @collect()
  call void @take(i64 %hash)
  call void @take(i64 %tagged)
  call void @take(i64 %tagged)`,
			[]string{"@collect", "@take(i64 %hash)", "%a.repaired = ptrtoint PTR %p", "or i64 %a.repaired, 1", "@take(i64 %tagged.repaired)", "@take(i64 %tagged.repaired)"}},
		"plain addresses need no rest": {`
  %x = bitcast i64 %a to i64
  %y = bitcast i64 %b to i64` + merge("i64") + `
  call void @take(i64 %v)`,
			[]string{"%v.object = phi PTR [ %p, %entry ], [ %q, %side ]\ncall void @collect()\n%v.repaired = ptrtoint PTR %v.object"}},
		"a tag and a number": {`
  %x = or i64 %a, 1
  %y = shl i64 %n, 1` + merge("i64") + `
  call void @take(i64 %v)`,
			[]string{"phi PTR [ %p, %entry ], [ null, %side ]", "%v.rest = xor i64 %v, %v.old", "@collect", "ptrtoint PTR %v.object", "%v.repaired = xor"}},
		"computed tags": {`
  %low = and i64 %n, 3
  %high = shl i64 %n, 48
  %x = or i64 %low, %a
  %y = xor i64 %b, %high` + merge("i64") + `
  call void @take(i64 %v)`,
			[]string{"phi PTR [ %p, %entry ], [ %q, %side ]", "%v.rest = xor", "@collect", "%v.repaired = xor"}},
		"a bit moves with its word": {`
  %i = lshr i64 %a, 8
  %word = getelementptr i16, ptr @cards, i64 %i
  %j = lshr i64 %a, 4
  %k = trunc i64 %j to i16
  %count = and i16 %k, 15
  %bit = shl i16 1, %count
  call void @collect()
  %old = load i16, ptr %word
  %new = or i16 %old, %bit
  store i16 %new, ptr %word
  atomicrmw or ptr %word, i16 %bit monotonic`,
			[]string{"load i16, ptr %word.repaired", "or i16 %old, %bit.repaired", "atomicrmw or ptr %word.repaired, i16 %bit.repaired"}},
		"cards of fields": {`
  %field = add i64 %a, %n
  %i = lshr i64 %field, 9
  %j = lshr i64 %b, 9
  %x = getelementptr [256 x i16], ptr @cards, i64 0, i64 %i
  %y = getelementptr i16, ptr @cards, i64 %j` + merge("ptr") + `
  store i16 1, ptr %v`,
			[]string{"getelementptr i8, PTR %p", "%v.rest = sub", "@collect", "ptrtoint PTR %v.object", "lshr", "shl", "add", "store i16 1, ptr %v.repaired"}},
		"a variable": {`
  %s = alloca i64
  store i64 %a, ptr %s
  br i1 %c, label %side, label %join
side:
  store i64 %b, ptr %s
  br label %join
join:
  call void @collect()
  %v = load i64, ptr %s
  call void @take(i64 %v)`,
			[]string{"store i64 %a, ptr %s", "store i64 %b, ptr %s", "phi PTR [ %q, %side ], [ %p, %entry ]", "@collect", "ptrtoint PTR", "@take(i64 %"}},
		"the distance between two objects": {`
  %x = call PTR @make()
  %y = call PTR @make()
  %x.bits = ptrtoint PTR %x to i64
  %y.bits = ptrtoint PTR %y to i64
  %d = sub i64 %y.bits, %x.bits
  call void @collect()
  call void @take(i64 %d)
  %r = getelementptr i8, PTR %x, i64 %d
  store i8 0, PTR %r`,
			[]string{"@collect", "@take(i64 %d)", "%d.repaired = sub i64 %y.bits.repaired, %x.bits.repaired", "PTR %x, i64 %d.repaired"}},
		"a cursor stays a view": {`
  %start = addrspacecast PTR %p to ptr
  br label %loop
loop:
  %v = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i8 0, ptr %v
  %next = getelementptr i8, ptr %v, i64 1
  call void @collect()
  br i1 %c, label %loop, label %exit
exit:`,
			[]string{"%v.rest = sub", "addrspacecast PTR %v.object to ptr", "store i8 0, ptr %v.repaired"}},
		"an address that comes round the loop": {`
  br label %loop
loop:
  %v = phi i64 [ 42, %entry ], [ %next, %loop ]
  call void @collect()
  call void @take(i64 %v)
  %new = call PTR @make()
  %next = ptrtoint PTR %new to i64
  br i1 %c, label %loop, label %exit
exit:`,
			[]string{"phi PTR [ null, %entry ], [ %new, %loop ]", "@take(i64 %v.repaired)"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, left := repair(t, test.body)
			f.Expect(test.want...)
			if left != 0 {
				t.Errorf("%d stale uses are left in:\n%s", left, f.Text())
			}
		})
	}
}

func TestWhatHasNoFormulaIsLeft(t *testing.T) {
	for name, body := range map[string]string{
		"unlike shifts": "\n%x = shl i64 %a, 1\n%y = shl i64 %b, 2" + merge("i64"),
		"any tag":       "\n%x = or i64 %a, %n\n%y = or i64 %b, 1" + merge("i64"),
		"a slot":        "\n%s = alloca [2 x i64]\nstore i64 %a, ptr %s\ncall void @collect()\n%v = load i64, ptr %s",
	} {
		f, left := repair(t, body+"\ncall void @take(i64 %v)")
		f.ExpectCount(".repaired", 0)
		if left != 1 {
			t.Errorf("%s: %d stale uses are left, want 1", name, left)
		}
	}
}

func TestHalfAComparisonIsNotRepaired(t *testing.T) {
	f, left := repair(t, `
  %s = alloca [2 x i64]
  store i64 %a, ptr %s
  call void @collect()
  %later = ptrtoint PTR %q to i64
  call void @collect()
  %earlier = load i64, ptr %s
  %same = icmp eq i64 %earlier, %later`)
	f.Expect("icmp eq i64 %earlier, %later\n")
	if left != 2 {
		t.Errorf("%d stale uses are left, want both operands", left)
	}
}

func TestRepairIsReusedOnlyWhereItIsFresh(t *testing.T) {
	for name, test := range map[string]struct {
		before, between string
		copies          int
	}{
		"in one stretch":     {"", "", 1},
		"after a collection": {"", "call void @collect()", 2},
		"in another branch":  {"br i1 %c, label %one, label %other\none:", "ret void\nother:", 2},
	} {
		t.Run(name, func(t *testing.T) {
			const use = "\ncall void @take(i64 %a)\n"
			f, left := repair(t, "\ncall void @collect()\n"+test.before+use+test.between+use)
			f.ExpectCount("ptrtoint PTR %p", 1+test.copies)
			if left != 0 {
				t.Errorf("%d stale uses are left in:\n%s", left, f.Text())
			}
		})
	}
}
