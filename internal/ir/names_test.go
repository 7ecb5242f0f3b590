package ir

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOneCounterMakesNamesUnique(t *testing.T) {
	f := emptyFunc()
	long := strings.Repeat("n", MaxNameLen)
	f.SetBlockName(f.NewBlock(), "block")
	for _, test := range [][2]string{
		{"x", "x"}, {"x", "x1"}, {"y", "y"}, {"y", "y2"}, {"x3", "x3"}, {"x", "x4"}, {"block", "block5"}, {"", ""},
		{long + "cut", long}, {long, long[1:] + "7"},
	} {
		v := f.NewValue(OpFence, I32)
		if f.SetName(v, test[0]); f.Name(v) != test[1] {
			t.Errorf("asked for %q and got %q, want %q", test[0], f.Name(v), test[1])
		}
	}
}

func TestDerivedNames(t *testing.T) {
	s := newSample()
	expect := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	v := s.Clone(s.a)
	expect(s.Describe(v), "an unnamed add")
	s.NameAfter(v, s.a, ".relocated", "fallback")
	expect(s.Describe(v), "%a.relocated")
	s.NameAfter(v, s.phi, ".relocated", "two words")
	expect(s.Describe(v), `%"two words"`)
	s.TakeName(v, s.a)
	expect(s.Name(v)+"/"+s.Name(s.a), "a/")
	s.Remove(s.b)
	s.SetName(s.a, "b")
	expect(s.Name(s.a), "b")
	s.NameBlockAfter(s.second, s.first, ".split")
	expect(s.DescribeBlock(s.second), "%entry.split")
}

func TestNamesActAsAMap(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		f := emptyFunc()
		values := make([]Value, 60)
		for i := range values {
			values[i] = f.NewValue(OpFence, I32)
		}
		owners, counter := map[string]Value{}, 0
		for range 200 { // enough to grow the table
			v, stem := rapid.SampledFrom(values).Draw(t, "value"), rapid.SampledFrom([]string{"a", "a1", "a2", "b", "b10"}).Draw(t, "name")
			delete(owners, f.Name(v))
			want := stem
			for owners[want] != 0 {
				counter++
				want = stem + strconv.Itoa(counter)
			}
			owners[want] = v
			if f.SetName(v, stem); f.Name(v) != want {
				t.Fatalf("asked for %q and got %q, want %q", stem, f.Name(v), want)
			}
		}
		for n := range counter + 1 {
			name := "a" + strconv.Itoa(n)
			if got, _ := f.Lookup(name); got != owners[name] {
				t.Fatalf("%q belongs to %d, want %d", name, got, owners[name])
			}
		}
	})
}

func TestQuotingRoundTrips(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		name := string(rapid.SliceOfN(rapid.Byte(), 1, 8).Draw(t, "name"))
		if got := Unquote(Quote(name)); got != name {
			t.Fatalf("%q is spelled %s and read back as %q", name, Quote(name), got)
		}
	})
}
