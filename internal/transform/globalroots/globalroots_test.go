package globalroots

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

func drawType(t *rapid.T, types *ir.Types, depth int) *ir.Type {
	leaves := []*ir.Type{types.Pointer(1), types.Pointer(271), types.Pointer(0), types.Int(8), types.Vector(3, false, types.Pointer(1))}
	switch shape := rapid.IntRange(0, 2).Draw(t, "shape"); {
	case depth == 0 || shape == 0:
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	case shape == 1:
		return types.Array(rapid.Uint64Range(0, 4).Draw(t, "length"), drawType(t, types, depth-1))
	}
	return types.Struct(rapid.Bool().Draw(t, "packed"), drawType(t, types, depth-1), drawType(t, types, depth-1))
}

// A word is the offset and size of a pointer.
type word [2]uint64

func appendWords(words []word, layout *ir.DataLayout, t *ir.Type, offset uint64) []word {
	switch {
	case t.Kind == ir.PointerKind && t.Space != 0:
		words = append(words, word{offset, layout.Size(t)})
	case t.IsVector():
		for lane := range t.Len {
			words = appendWords(words, layout, t.Elem, offset+8*lane)
		}
	case t.IsAggregate():
		for i := range t.NumMembers() {
			words = appendWords(words, layout, t.Member(i), offset+layout.FieldOffset(t, i))
		}
	}
	return words
}

func TestRunsCoverEachPointerOnce(t *testing.T) {
	for seed := range 500 {
		m := ir.NewModule("")
		if err := m.SetTarget("x86_64-unknown-linux-gnu", ""); err != nil {
			t.Fatal(err)
		}
		typ := rapid.Custom(func(t *rapid.T) *ir.Type { return drawType(t, &m.Types, 5) }).Example(seed)
		m.Types.Seal()
		finder := runFinder{layout: m.Layout, strategy: &gc.Strategy{Spaces: []uint32{1, 271}}, known: map[*ir.Type][]run{}}
		var got []word
		for _, r := range finder.runsOf(typ) {
			for i := range r.count {
				got = append(got, word{r.offset + i*r.stride, r.size})
			}
		}
		slices.SortFunc(got, func(a, b word) int { return slices.Compare(a[:], b[:]) })
		if want := appendWords(nil, m.Layout, typ, 0); !slices.Equal(got, want) {
			t.Fatalf("%s has the pointers %v, and its runs have %v", typ, want, got)
		}
	}
}
