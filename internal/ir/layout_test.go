package ir

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

const (
	x86Layout   = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
	i386Layout  = "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128"
	armLayout   = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
	oddLayout   = "E-p1:128:128:128:32-i8:8:32-i16:32-i24:64-a:32-P2-A5-G3"
	emptyLayout = ""
)

func mustParseLayout(t *testing.T, spec string) *DataLayout {
	t.Helper()
	layout, err := ParseDataLayout(spec)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestSizesAndAlignments(t *testing.T) {
	var types Types
	for _, test := range []struct {
		spec string
		typ  *Type
		want [4]uint64 // store size, size, alignment, preferred alignment
	}{
		{emptyLayout, I1, [4]uint64{1, 1, 1, 1}},
		{emptyLayout, I64, [4]uint64{8, 8, 4, 8}},
		{emptyLayout, types.Int(24), [4]uint64{3, 4, 4, 4}},
		{emptyLayout, types.Int(129), [4]uint64{17, 20, 4, 8}},
		{emptyLayout, types.Struct(false), [4]uint64{0, 0, 1, 8}},
		{x86Layout, X86FP80, [4]uint64{10, 16, 16, 16}},
		{i386Layout, X86FP80, [4]uint64{10, 12, 4, 4}},
		{x86Layout, types.Pointer(270), [4]uint64{4, 4, 4, 4}},
		{i386Layout, Ptr1, [4]uint64{4, 4, 4, 4}},
		{x86Layout, types.Vector(3, false, Ptr1), [4]uint64{24, 32, 32, 32}},
		{x86Layout, types.Vector(9, false, I1), [4]uint64{2, 2, 2, 2}},
		{armLayout, types.Vector(4, false, Float), [4]uint64{16, 16, 8, 16}},
		{x86Layout, types.Struct(false, I8, I64, I8), [4]uint64{24, 24, 8, 8}},
		{x86Layout, types.Struct(true, I8, I64, I8), [4]uint64{10, 10, 1, 8}},
		{x86Layout, types.Array(3, types.Int(24)), [4]uint64{12, 12, 4, 4}},
	} {
		d, typ := mustParseLayout(t, test.spec), test.typ
		if got := [4]uint64{d.StoreSize(typ), d.Size(typ), d.Align(typ), d.PreferredAlign(typ)}; got != test.want {
			t.Errorf("%s in %q: got %v, want %v", typ, test.spec, got, test.want)
		}
	}
}

func TestAddressSpacesOfLayout(t *testing.T) {
	d := mustParseLayout(t, oddLayout)
	got := [...]uint32{d.ProgramSpace, d.AllocaSpace, d.GlobalSpace, d.PointerBits(1), d.IndexBits(1), d.IndexBits(7)}
	if want := [...]uint32{2, 5, 3, 128, 32, 64}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMalformedLayouts(t *testing.T) {
	for _, spec := range []string{"p", "p:64", "p:0:8", "i32", "i32:x", "p:64:64:64:0", "A99999999999"} {
		if _, err := ParseDataLayout(spec); err == nil {
			t.Errorf("%q is accepted", spec)
		}
	}
}

func typeGenerator(types *Types, depth int) *rapid.Generator[*Type] {
	return rapid.Custom(func(t *rapid.T) *Type {
		scalar := rapid.SampledFrom([]*Type{I1, I8, I16, I32, I64, types.Int(20), types.Int(100), Half, Double, X86FP80, FP128, Ptr, Ptr1})
		switch kind := rapid.IntRange(0, min(1+2*depth, 4)).Draw(t, "kind"); kind {
		case 0:
			return scalar.Draw(t, "scalar")
		case 1:
			return types.Vector(rapid.Uint64Range(1, 9).Draw(t, "lanes"), false, scalar.Draw(t, "lane"))
		case 2:
			return types.Array(rapid.Uint64Range(0, 3).Draw(t, "length"), typeGenerator(types, depth-1).Draw(t, "element"))
		}
		return types.Struct(rapid.Bool().Draw(t, "packed"), rapid.SliceOfN(typeGenerator(types, depth-1), 0, 4).Draw(t, "fields")...)
	})
}

// LLVM folds the offsets, and states the alignments that a load and an alloca leave out.
func TestLayoutAgreesWithLLVM(t *testing.T) {
	opt := testtools.LLVM(t, "opt")
	for _, spec := range []string{emptyLayout, x86Layout, i386Layout, armLayout, strings.TrimSuffix(oddLayout, "-P2-A5-G3")} {
		var types Types
		d := mustParseLayout(t, spec)
		source := fmt.Sprintf("target datalayout = %q\ndeclare void @use(...)\n", spec)
		var samples []*Type
		for seed := range 200 {
			typ := typeGenerator(&types, 2).Example(seed)
			samples = append(samples, typ)
			source += fmt.Sprintf("define void @f%d() {\n%%p = alloca %[2]s\n%%v = load volatile %[2]s, ptr %%p\n"+
				"%%end = getelementptr %[2]s, ptr null, i32 1\n%%size = ptrtoint ptr %%end to i32\n"+
				"call void (...) @use(i32 %%size)\nret void\n}\n", seed, typ)
		}
		cmd := exec.CommandContext(t.Context(), opt, "-S", "-passes=instsimplify")
		cmd.Stdin = strings.NewReader(source)
		output, err := cmd.CombinedOutput()
		bodies := strings.Split(string(output), "define ")[1:]
		if err != nil || len(bodies) != len(samples) {
			t.Fatalf("opt: %v\n%s", err, output)
		}
		for i, typ := range samples {
			want := fmt.Sprintf("alloca %[1]s, align %d\n  %%v = load volatile %[1]s, ptr %%p, align %[3]d\n  call void (...) @use(i32 %d)",
				typ, d.PreferredAlign(typ), d.Align(typ), d.Size(typ))
			if !strings.Contains(bodies[i], want) {
				t.Errorf("in %q we expect\n%s\nbut opt gives\n%s", spec, want, bodies[i])
			}
		}
	}
}
