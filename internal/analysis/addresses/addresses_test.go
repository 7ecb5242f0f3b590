package addresses_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

// trace runs some instructions before a collection and some after it. %a is the address of %p.
func trace(t *testing.T, before, after string) (*irtest.Func, *addresses.Flow) {
	lines := strings.NewReplacer("; ", "\n")
	f := irtest.Parse(t, fmt.Sprintf(`
@table = global [64 x i8] zeroinitializer
declare void @take(i64) "gc-leaf-function"
declare void @peek(ptr) "gc-leaf-function"
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(PTR %%p, PTR %%q, i64 %%n, ptr %%out) gc "statepoint-example" {
  %%s = alloca [2 x i64]
  %%t = alloca [2 x i64]
  %%a = ptrtoint PTR %%p to i64
  %%b = ptrtoint PTR %%q to i64
  %s
  call void @collect()
  %s
  ret void
}`, lines.Replace(before), lines.Replace(after)))
	return f, addresses.Trace(f.Func, f.Found, addresses.Options{})
}

func TestStaleUses(t *testing.T) {
	const (
		pass  = "call void @take(i64 %v)"
		index = "%at = getelementptr i8, ptr @table, i64 %v; store i8 1, ptr %at"
	)
	for name, test := range map[string]struct {
		before, after string
		want          addresses.Reliance
	}{
		"tagged":                {"%v = or i64 %a, 1", pass, addresses.PassedOn},
		"tagged after a shift":  {"%x = shl i64 %a, 3; %v = or i64 %x, 5", "store i64 %v, ptr %out", addresses.Stored},
		"sign-extended":         {"%x = shl i64 %a, 16; %v = ashr i64 %x, 16", pass, addresses.PassedOn},
		"page":                  {"%v = and i64 %a, -4096", pass, addresses.PassedOn},
		"low tag":               {"%v = and i64 %a, 7", index, ""},
		"high tag":              {"%v = lshr i64 %a, 48", index, ""},
		"misalignment":          {"%v = and i64 %a, 63", index, ""},
		"shifted, as a hash":    {"%v = lshr i64 %a, 4", pass, ""},
		"rotated, as a hash":    {"%v = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 60)", pass, ""},
		"rotated by shifts":     {"%x = lshr i64 %a, 4; %y = shl i64 %a, 60; %v = or i64 %x, %y", pass, ""},
		"halves swapped":        {"%v = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 32)", pass, ""},
		"narrow signed hash":    {"%x = lshr i64 %a, 3; %y = trunc i64 %x to i32; %v = sext i32 %y to i64", pass, ""},
		"hash in the high half": {"%x = and i64 %a, 4294967295; %v = shl i64 %x, 32", pass, ""},
		"halves joined":         {"%lo = and i64 %a, 4294967295; %hi = lshr i64 %a, 32", "%x = shl i64 %hi, 32; %v = or i64 %x, %lo; " + pass, addresses.PassedOn},
		"same region, by xor":   {"", "%v = ptrtoint PTR %q to i64; xor i64 %a, %v", addresses.Compared},
		"same region, by shift": {"%x = lshr i64 %a, 20", "%v = ptrtoint PTR %q to i64; %y = lshr i64 %v, 20; icmp eq i64 %x, %y", addresses.Compared},
		"shifted, as a card":    {"%v = lshr i64 %a, 9", index, addresses.Dereferenced},
		"shifted by a variable": {"%v = lshr i64 %a, %n", index, addresses.Dereferenced},
		"region of a table":     {"%x = lshr i64 %a, 20; %v = mul i64 %x, 24", index, addresses.Dereferenced},
		"shifted back":          {"%x = lshr i64 %a, 4", "%v = shl i64 %x, 4; " + pass, addresses.PassedOn},
		"compressed": {"%x = sub i64 %a, %n; %y = trunc i64 %x to i32",
			"%z = zext i32 %y to i64; %v = add i64 %z, %n; %r = inttoptr i64 %v to PTR; call void @use(PTR %r)", addresses.MadePointer},
		"product":                {"%x = mul i64 %a, 2654435761; %v = and i64 %x, 63", index, ""},
		"remainder":              {"%v = urem i64 %a, 61", index, ""},
		"xor of parts":           {"%x = lshr i64 %a, 4; %y = lshr i64 %a, 9; %v = xor i64 %x, %y", index, ""},
		"combined hash":          {"%x = mul i64 %b, 31; %v = add i64 %x, %a", pass, ""},
		"difference":             {"%v = sub i64 %a, %b", index, ""},
		"difference by negation": {"%x = sub i64 8, %b; %v = add i64 %x, %a", pass, ""},
		"late difference":        {"", "%v = sub i64 %a, %b; " + pass, ""},
		"less a difference":      {"%x = sub i64 %a, %b; %y = sub i64 %a, %x", "%v = inttoptr i64 %y to ptr; load i8, ptr %v", addresses.Dereferenced},
		"saved copy":             {"", "icmp eq i64 %a, %n", ""},
		"two times":              {"", "%v = ptrtoint PTR %q to i64; icmp eq i64 %a, %v", addresses.Compared},
		"boxed number":           {"%x = bitcast i64 %a to double", "%v = fadd double %x, 1.0; store double %v, ptr %out", ""},
		"other member": {"%x = insertvalue {i64, i64} poison, i64 %a, 0; %y = insertvalue {i64, i64} %x, i64 %n, 1",
			"%v = extractvalue {i64, i64} %y, 1; " + pass, ""},
		"slot":                {"store i64 %a, ptr %s", "%v = load i64, ptr %s; " + pass, addresses.PassedOn},
		"other word":          {"store i64 %a, ptr %s", "%x = getelementptr i64, ptr %s, i64 1; %v = load i64, ptr %x; " + pass, ""},
		"unknown word":        {"%x = getelementptr i64, ptr %s, i64 %n; store i64 %a, ptr %x", "%v = load i64, ptr %s; " + pass, addresses.PassedOn},
		"overwritten":         {"store i64 %a, ptr %s", "store i64 %n, ptr %s; %v = load i64, ptr %s; " + pass, ""},
		"copied slot":         {"store i64 %a, ptr %s; call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 16, i1 false)", "%v = load i64, ptr %t; " + pass, addresses.PassedOn},
		"lent slot":           {"store i64 %a, ptr %s", "call void @peek(ptr %s)", addresses.PassedOn},
		"lent in time":        {"store i64 %a, ptr %s; call void @lend(ptr %s)", "", ""},
		"bits of a pointer":   {"store PTR %p, ptr %s; %v = load i64, ptr %s", pass, addresses.PassedOn},
		"pointer from a slot": {"store i64 %a, ptr %s", "%v = load PTR, ptr %s; call void @use(PTR %v)", addresses.MadePointer},
	} {
		t.Run(name, func(t *testing.T) {
			_, flow := trace(t, test.before, test.after)
			var got addresses.Reliance
			if flow != nil {
				for _, use := range flow.StaleUses() {
					got = use.Reliance
				}
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestLostBases(t *testing.T) {
	for steps, isLost := range map[string]bool{
		"%v = or i64 %a, 1":                        true,
		"%v = add i64 %a, 1":                       true,
		"%v = or i64 %a, 72057594037927936":        true,
		"%v = or i64 %a, %n":                       true,
		"%v = xor i64 %n, %a":                      true,
		"%x = or i64 %a, %n; %v = and i64 %x, -8":  false,
		"%x = xor i64 %a, %n; %v = xor i64 %x, %n": false,
		"%x = or i64 %a, 72057594037927936; %v = sub i64 %x, 72057594037927936":      false,
		"%x = or i64 %a, 72057594037927936; %y = shl i64 %x, 8; %v = lshr i64 %y, 8": false,
		"%x = or i64 %a, 1; %v = add i64 %x, -1":                                     false,
		"%x = add i64 %a, 16; %v = sub i64 %x, 16":                                   false,
		"%x = lshr i64 %a, 4; %v = shl i64 %x, 4":                                    false,
		"%x = or i64 %a, -1125899906842624; %v = and i64 %x, 281474976710655":        false,
		"%v = add i64 %a, -16":                                                       true,
		"%v = add i64 %a, %n":                                                        true,
		"%v = sub i64 %a, %n":                                                        true,
		"%v = xor i64 %a, 8":                                                         true,
		"%v = and i64 %a, -64":                                                       true,
		"%x = add i64 %a, 4; %v = add i64 %x, 4":                                     true,
		"%x = add i64 %a, 32; %v = add i64 %x, -8":                                   true,
		"%x = lshr i64 %a, 3; %y = add i64 %x, 1; %v = shl i64 %y, 3":                true,
	} {
		f, flow := trace(t, steps+"; %r = inttoptr i64 %v to PTR", "call void @use(PTR %r)")
		if lost := addresses.LostBases(f.Func, flow.Epochs(), flow.Interiors()); (len(lost) > 0) != isLost {
			t.Errorf("%s: got %v, want a lost base: %t", steps, lost, isLost)
		}
	}
}

func TestUseNamesItsOwnSafepoint(t *testing.T) {
	f := irtest.Parse(t, `
define i8 @f(PTR %p, i1 %c) gc "statepoint-example" {
entry:
  %earlier = call PTR @make()
  %view = addrspacecast PTR %p to ptr
  br i1 %c, label %slow, label %join
slow:
  %between = call PTR @make()
  br label %join
join:
  %byte = load i8, ptr %view
  ret i8 %byte
}`)
	uses := addresses.Trace(f.Func, f.Found, addresses.Options{}).StaleUses()
	if len(uses) != 1 || uses[0].Conversion != f.Value("view") || uses[0].Safepoint != f.Value("between") || uses[0].User != f.Value("byte") {
		t.Errorf("got %+v", uses)
	}
}
