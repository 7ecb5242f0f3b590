package dense_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may override it
	m.Run()
}

type id int32

func TestReusedMemoryIsZeroed(t *testing.T) {
	dirty := func() []int { return []int{1, 2, 3, 4}[:1] }
	for name, test := range map[string]struct{ got, want []int }{
		"Zeroed in place": {dense.Zeroed(dirty(), 3), []int{0, 0, 0}},
		"Zeroed larger":   {dense.Zeroed(dirty(), 5), []int{0, 0, 0, 0, 0}},
		"Extend in place": {dense.Extend(dirty(), 3), []int{1, 0, 0}},
		"Extend larger":   {dense.Extend(dirty(), 5), []int{1, 0, 0, 0, 0}},
		"Extend shorter":  {dense.Extend(dirty(), 0), []int{1}},
	} {
		if !slices.Equal(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestReserveDoubles(t *testing.T) {
	var s []int32
	growths := 0
	for i := range int32(1 << 20) {
		before := cap(s)
		if s = append(dense.Reserve(s, 1), i); cap(s) != before {
			growths++
		}
	}
	if growths > 20 || dense.Pop(&s) != 1<<20-1 || len(s) != 1<<20-1 || s[12345] != 12345 {
		t.Errorf("grew %d times, to length %d", growths, len(s))
	}
}

func TestSetAndTableActAsMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set dense.Set[id]
		var table dense.Table[id, int]
		for range 3 {
			bound := rapid.IntRange(1, 40).Draw(t, "bound")
			set.Reset(bound)
			table.Reset(bound / 2)
			model := map[id]int{}
			for _, step := range rapid.SliceOf(rapid.IntRange(0, 999)).Draw(t, "steps") {
				k, value := id(step/3%bound), step%3
				if value == 0 {
					set.Remove(k)
				} else if set.Add(k) != (model[k] == 0) {
					t.Fatalf("Add(%d) is wrong about its being new", k)
				}
				table.Set(k, value)
				model[k] = value
			}
			for k := range id(50) {
				if set.Has(k) != (model[k] != 0) || table.Get(k) != model[k] {
					t.Fatalf("for %d the set says %v and the table %d, want %d", k, set.Has(k), table.Get(k), model[k])
				}
			}
		}
	})
}

func TestGroupsKeepOrder(t *testing.T) {
	var groups dense.Groups[id, int]
	rapid.Check(t, func(t *rapid.T) {
		bound := rapid.Int32Range(1, 10).Draw(t, "bound")
		model := map[id][]int{}
		groups.Reset()
		for i, k := range rapid.SliceOf(rapid.Int32Range(0, bound-1)).Draw(t, "keys") {
			groups.Add(id(k), i)
			model[id(k)] = append(model[id(k)], i)
		}
		groups.Finish(int(bound))
		for k := range id(15) {
			if got := groups.Of(k); !slices.Equal(got, model[k]) {
				t.Fatalf("group %d is %v, want %v", k, got, model[k])
			}
		}
	})
}

func TestArenaSlicesAreApart(t *testing.T) {
	var arena dense.Arena[int]
	rapid.Check(t, func(t *rapid.T) {
		arena.Reset()
		originals := rapid.SliceOf(rapid.SliceOfN(rapid.Int(), 0, 100)).Draw(t, "slices")
		var copies [][]int
		for _, original := range originals {
			copies = append(copies, arena.Copy(original))
		}
		for _, copied := range copies {
			_ = append(copied, -1) // must not reach its neighbour
		}
		if !slices.EqualFunc(copies, originals, slices.Equal) {
			t.Fatalf("got %v, want %v", copies, originals)
		}
	})
}
