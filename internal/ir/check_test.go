package ir

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sample is "entry: %a = add; %b = add %a; br next   next: %phi = phi %b; ret".
type sample struct {
	*Func
	first, second Block
	a, b, phi     Value
}

func newSample() sample {
	f := funcWithEdges([][]Block{{2}, {}})
	s := sample{Func: f, first: 1, second: 2}
	s.a = f.Emit(f.Last(1), OpAdd, I32, f.Index(1), f.Index(2))
	s.b = f.Emit(f.Last(1), OpAdd, I32, s.a, s.a)
	s.phi = f.Emit(f.Last(2), OpPhi, I32, s.b)
	f.SetTargets(s.phi, 1)
	f.SetName(s.a, "a")
	f.SetName(s.b, "b")
	f.SetBlockName(1, "entry")
	f.SetBlockName(2, "next")
	return s
}

func TestCheckFindsEachFault(t *testing.T) {
	if err := newSample().Check(); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		want  string
		fault func(s sample)
	}{
		{"operand 0 of %b has been removed", func(s sample) { s.Remove(s.a) }},
		{"operand 0 of %b has been removed", func(s sample) { s.Unlink(s.a) }},
		{"has been removed", func(s sample) { s.SetArg(s.b, 1, s.NewValue(OpMetadataText, Metadata, s.Clone(s.a))) }},
		{"a terminator must be last", func(s sample) { s.Remove(s.Last(s.first)) }},
		{"a terminator must be last", func(s sample) { s.Emit(s.b, OpUnreachable, Void) }},
		{"the block is empty", func(s sample) { s.PlaceBlock(s.NewBlock(), 0, 0) }},
		{"names a block that is not in the function", func(s sample) { s.RemoveBlock(s.second) }},
		{"unequal numbers", func(s sample) { s.SetTargets(s.phi) }},
		{"%b is badly linked", func(s sample) { s.values[s.b].prev = 0 }},
		{"%b is badly linked", func(s sample) { s.values[s.b].block = s.second }},
		{"%a does not own its name", func(s sample) { s.values[s.b].name = s.values[s.a].name }},
		{"%entry does not own its name", func(s sample) { s.blocks[s.second].name = s.blocks[s.first].name }},
		{"%next is badly linked into the layout", func(s sample) { s.blocks[s.second].prev = 0 }},
		{"does not end at its last block", func(s sample) { s.exit = s.first }},
	} {
		s := newSample()
		test.fault(s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}

func TestEditsKeepTheOrder(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		f := funcWithEdges([][]Block{{}})
		want := []Value{f.Last(1)}
		for _, step := range rapid.SliceOf(rapid.IntRange(0, 999)).Draw(t, "steps") {
			at, v := step/4%len(want), f.NewValue(OpFence, Void)
			switch action := step % 4; {
			case action == 0:
				f.Prepend(v, 1)
				want = slices.Insert(want, 0, v)
			case action < 3 || at == len(want)-1:
				f.InsertBefore(v, want[at])
				want = slices.Insert(want, at, v)
			default:
				f.Remove(want[at])
				want = slices.Delete(want, at, at+1)
			}
		}
		if got, err := slices.Collect(f.Instrs(1)), f.Check(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v and %v, want %v", got, err, want)
		}
	})
}

func TestReplacementsFollowChains(t *testing.T) {
	s := newSample()
	var uses Uses
	if uses.Compute(s.Func, nil); !slices.Equal(uses.Of(s.a), []Use{{s.b, 0}, {s.b, 1}}) {
		t.Errorf("the uses of %%a are %v", uses.Of(s.a))
	}
	seven := s.Index(7)
	s.Replace(s.b, s.a)
	s.Replace(s.a, seven)
	s.ApplyReplacements()
	if s.Incoming(s.phi, s.first) != seven || s.Resolve(s.a) != s.a {
		t.Errorf("the phi takes %s", s.Describe(s.Arg(s.phi, 0)))
	}
}
