package ir

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestKeyAndValue(t *testing.T) {
	for attr, want := range map[Attr][2]string{
		"nounwind": {"nounwind", ""}, "align 8": {"align", "8"}, "alignstack=16": {"alignstack", "16"},
		"elementtype(void (i32))": {"elementtype", "void (i32)"}, `"a b"`: {`"a b"`, ""}, `"k="="v\22"`: {`"k="`, `v"`},
	} {
		if got := [2]string{attr.Key(), attr.Value()}; got != want {
			t.Errorf("%s has key and value %q, want %q", attr, got, want)
		}
	}
}

func TestAttrSets(t *testing.T) {
	var sets AttrSets
	set := sets.Of(`"b"`, "align 4", "newer", `"a"="1"`, "nonnull", "dereferenceable_or_null(8)", "noalias", "align 8")
	for _, test := range []struct {
		got  *Attrs
		want string
	}{
		{set, `noalias nonnull align 8 dereferenceable_or_null(8) newer "a"="1" "b"`},
		{sets.Only(set, NoAlias|Dereferenceable), "noalias dereferenceable_or_null(8)"},
		{sets.Without(set, NoAlias|Dereferenceable), `nonnull align 8 newer "a"="1" "b"`},
		{sets.Union(sets.Of("align 8", "inreg"), sets.Of("align 2")), "inreg align 2"},
	} {
		if test.got.String() != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
	if attr, found := set.Find("dereferenceable"); found {
		t.Errorf("found %s by a prefix of its key", attr)
	}
	if empty := sets.Without(sets.Of("noalias"), NoAlias); empty != nil || empty.Has(NoAlias) {
		t.Errorf("the empty set is %q, not nil", empty)
	}
}

func TestEqualAttrSetsAreOnePointer(t *testing.T) {
	pool := []Attr{"noalias", "nonnull", "align 8", "byval({ i8, i8 })", "memory(argmem: read)", "nounwind", `"gc-leaf-function"`, `"k"="a b"`, "newer"}
	var sets AttrSets
	seeded(t, func(t *rapid.T) {
		attrs := rapid.SliceOf(rapid.SampledFrom(pool)).Draw(t, "attrs")
		set, traits := sets.Of(attrs...), Traits(rapid.Uint32().Draw(t, "traits"))
		for how, same := range map[string]*Attrs{
			"shuffled":         sets.Of(rapid.Permutation(attrs).Draw(t, "shuffled")...),
			"printed and read": sets.Of(SplitAttrs(set.String())...),
			"split and joined": sets.Union(sets.Only(set, traits), sets.Without(set, traits)),
		} {
			if same != set {
				t.Fatalf("%s, %q becomes %q", how, set, same)
			}
		}
		if set.Has(GCLeaf) != slices.Contains(attrs, `"gc-leaf-function"`) || sets.Without(set, traits).Has(traits) {
			t.Fatalf("%q has the wrong traits", set)
		}
	})
}
