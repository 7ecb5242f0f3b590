package frame

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line says otherwise
	m.Run()
}

// A layout is the pointer words of a type, which is so many words long.
type layout struct {
	indices []int32
	length  int32
}

var pointer = layout{[]int32{0}, 1}

func data(words int32) layout { return layout{nil, words} }

func structOf(fields ...layout) (whole layout) {
	for _, field := range fields {
		for _, index := range field.indices {
			whole.indices = append(whole.indices, whole.length+index)
		}
		whole.length += field.length
	}
	return whole
}

func arrayOf(count int, element layout) layout {
	return structOf(slices.Repeat([]layout{element}, count)...)
}

func drawLayout(t *rapid.T, depth int) layout {
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case kind == 0:
		return data(rapid.SampledFrom([]int32{1, 2, 63, 64, 400, 9000}).Draw(t, "data"))
	case depth == 0:
		return pointer
	case kind == 1:
		return structOf(drawLayout(t, depth-1), pointer, drawLayout(t, depth-1))
	}
	element := drawLayout(t, depth-1)
	most := max(1, min(20000/(1+len(element.indices)), 1<<22/int(element.length)))
	return arrayOf(rapid.IntRange(1, most).Draw(t, "count"), element)
}

func (l layout) regions() []gc.Region { return regionsOf([]wordSet{{size: 8, indices: l.indices}}) }

func TestRegionsHaveEachWordOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := structOf(drawLayout(t, 4), pointer, drawLayout(t, 3))
		var live []int32
		for _, r := range l.regions() {
			if r.Count > 1 && r.Stride < r.Words*r.Size || r.End() > 8*int64(l.length) {
				t.Fatalf("%+v overlaps itself, or passes the end", r)
			}
			for k := range r.Count {
				for word := range r.Live.All() {
					live = append(live, int32((r.Offset+k*r.Stride)/r.Size+word))
				}
			}
		}
		if slices.Sort(live); !slices.Equal(live, l.indices) {
			t.Fatalf("%d words are live, and they are not the %d pointers", len(live), len(l.indices))
		}
	})
}

func TestRegionsDoNotGrowWithTheirObject(t *testing.T) {
	triple := structOf(pointer, data(1), pointer)
	for name, c := range map[string]struct {
		layout
		operands int
	}{
		"an array":         {arrayOf(65536, pointer), 6},
		"a far pointer":    {structOf(data(62500), pointer), 6},
		"structs":          {arrayOf(30000, triple), 6},
		"a header":         {structOf(pointer, data(1125), arrayOf(1000, triple)), 12},
		"rows":             {arrayOf(256, structOf(arrayOf(255, pointer), data(1))), 9},
		"sparse elements":  {arrayOf(50, structOf(pointer, data(700), pointer, data(300))), 12},
		"two arrays apart": {structOf(arrayOf(9000, pointer), data(9000), arrayOf(9000, triple)), 12},
	} {
		operands := 0
		for _, r := range c.regions() {
			operands += regionCost + len(r.Live)
		}
		if operands != c.operands {
			t.Errorf("%s takes %d operands, want %d", name, operands, c.operands)
		}
	}
}

func TestASmallObjectNeedsNoSecondVersion(t *testing.T) {
	for count, want := range map[int]gc.RecordVersion{1024: gc.PlainRegions, 1025: gc.RepeatedRegions} {
		if got := gc.VersionFor(arrayOf(count, pointer).regions()); got != want {
			t.Errorf("%d pointers take version %d", count, got)
		}
	}
}
