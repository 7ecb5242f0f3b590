package ir

import (
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestIntValue(t *testing.T) {
	f := emptyFunc()
	for _, test := range []struct {
		bits    uint32
		literal string
		want    int64
		fits    bool
	}{
		{1, "true", -1, true}, {1, "false", 0, true}, {1, "1", -1, true}, {8, "255", -1, true}, {8, "256", 0, true},
		{8, "-129", 127, true}, {32, "007", 7, true}, {64, "-9223372036854775808", -1 << 63, true},
		{64, "18446744073709551615", -1, true}, {128, "-5", -5, true}, {128, "18446744073709551615", 0, false},
		{128, "340282366920938463463374607431768211455", -1, true}, {16, "u0xFF", 255, true}, {16, "s0xFF", -1, true},
	} {
		got, fits := f.IntValue(f.Const(OpInt, f.Module.Types.Int(test.bits), test.literal))
		if fits != test.fits || fits && got != test.want {
			t.Errorf("i%d %s is %d, %v; want %d, %v", test.bits, test.literal, got, fits, test.want, test.fits)
		}
	}
	if _, ok := f.IntValue(f.Poison(I32)); ok {
		t.Error("poison has a value")
	}
}

func TestSpellingsOfAnIntegerAreTheSame(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		f := emptyFunc()
		bits, n := rapid.Uint32Range(1, 64).Draw(t, "bits"), rapid.Int64().Draw(t, "n")
		typ, want := f.Module.Types.Int(bits), n<<(64-bits)>>(64-bits)
		for _, literal := range []string{strconv.FormatInt(n, 10), strconv.FormatUint(uint64(n), 10), fmt.Sprintf("u0x%X", uint64(n))} {
			v := f.Const(OpInt, typ, literal)
			if got, ok := f.IntValue(v); !ok || got != want {
				t.Fatalf("%s %s is %d, want %d", typ, literal, got, want)
			}
			if !f.Same(v, f.Int(typ, want)) || f.Same(v, f.Int(typ, want^1)) || f.IsZero(v) != (want == 0) {
				t.Fatalf("%s %s compares wrongly", typ, literal)
			}
		}
	})
}

// There are more constants here than the cache holds.
func TestConstantsSurviveCollisions(t *testing.T) {
	f := emptyFunc()
	for _, n := range []int{5000, 3, 70} {
		for i := range n {
			for _, v := range []Value{f.Index(n - i), f.Int(I64, int64(n-i))} {
				if got, _ := f.IntValue(v); got != int64(n-i) {
					t.Fatalf("%d became %d", n-i, got)
				}
			}
			if f.Same(f.Index(i), f.Int(I64, int64(i))) {
				t.Fatalf("i32 %d is the same as i64 %d", i, i)
			}
		}
	}
}

func TestConstantOffset(t *testing.T) {
	f := emptyFunc()
	types := &f.Module.Types
	record := types.Struct(false, I8, types.Array(4, I16), I32) // 16 bytes
	offset := func(elem *Type, indices ...Value) string {
		gep := f.NewValue(OpGEP, Ptr, append([]Value{f.Zero(Ptr)}, indices...)...)
		f.SetElemType(gep, elem)
		if n, ok := f.ConstantOffset(gep); ok {
			return strconv.FormatInt(n, 10)
		}
		return "unknown"
	}
	for i, test := range [][2]string{
		{offset(record, f.Int(I64, -1), f.Index(1), f.Index(3)), "-8"},
		{offset(record, f.Index(0), f.Index(2)), "12"},
		{offset(record), "0"},
		{offset(record, f.Poison(I32)), "unknown"},
		{offset(types.Vector(2, true, I32), f.Index(1)), "unknown"},
	} {
		if test[0] != test[1] {
			t.Errorf("case %d: got %s, want %s", i, test[0], test[1])
		}
	}
}
