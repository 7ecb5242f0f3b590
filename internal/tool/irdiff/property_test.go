package irdiff

import (
	"context"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

func load(t *testing.T, text string) (*pipeline.Input, *pipeline.Config) {
	t.Helper()
	config := pipeline.DefaultConfig()
	input, err := pipeline.Load(text, &config)
	if err != nil {
		t.Fatal(err)
	}
	return input, &config
}

// edited returns the module with edit applied to each function.
func edited(t *testing.T, text string, edit func(*ir.Func)) string {
	t.Helper()
	input, _ := load(t, text)
	var out strings.Builder
	writer := printer.NewWriter(&out, input.Module, printer.Options{})
	bodies, bodyPrinter := input.NewBodyReader(), writer.NewPrinter()
	var f ir.Func
	for _, g := range input.Functions() {
		if err := bodies.Read(g, &f); err != nil {
			t.Fatal(err)
		}
		edit(&f)
		var chunk printer.Chunk
		bodyPrinter.Print(&f, &chunk)
		if err := writer.WriteBody(&chunk); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Finish(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func permuted[T any](items []T, order []int) []T {
	result := make([]T, len(items))
	for from, to := range order {
		result[to] = items[from]
	}
	return result
}

// scramble changes all that must not count: names, and the order of live values, relocations, phis and their inputs.
func scramble(f *ir.Func, random *rand.Rand) {
	liveOrders := map[ir.Value][]int{}
	instrs := slices.Collect(f.AllInstrs())
	for _, v := range instrs {
		if f.Type(v) != ir.Void {
			f.SetName(v, "v"+strconv.Itoa(random.Int()))
		}
		if f.Intrinsic(v) == ir.GCStatepoint {
			live, _ := f.Bundle(v, liveBundle)
			liveOrders[v] = random.Perm(len(live))
			copy(live, permuted(live, liveOrders[v]))
		}
	}
	for _, v := range instrs {
		switch {
		case f.Op(v) == ir.OpPhi:
			order := random.Perm(len(f.Args(v)))
			f.SetArgs(v, permuted(f.Args(v), order)...)
			f.SetTargets(v, permuted(f.Targets(v), order)...)
		case f.Intrinsic(v) == ir.GCRelocate:
			for i := 1; i <= 2; i++ {
				index, _ := f.IntValue(f.Arg(v, i))
				f.SetArg(v, i, f.Index(liveOrders[f.StatepointOf(f.Arg(v, 0))][index]))
			}
		default:
			continue
		}
		before := v
		for prev := f.Prev(v); f.Op(prev) == f.Op(v) && f.Intrinsic(prev) == f.Intrinsic(v) && random.IntN(8) > 0; prev = f.Prev(prev) {
			before = prev
		}
		if before != v {
			f.Unlink(v)
			f.InsertBefore(v, before)
		}
	}
}

// misdirect makes one operand an earlier copy of the pointer that it was, and reports whether it found one.
func misdirect(f *ir.Func, random *rand.Rand) bool {
	type use struct {
		user  ir.Value
		index int
	}
	var uses []use
	for v := range f.AllInstrs() {
		for i, arg := range f.Args(v) {
			if f.Intrinsic(arg) == ir.GCRelocate {
				uses = append(uses, use{v, i})
			}
		}
	}
	if len(uses) == 0 {
		return false
	}
	chosen := uses[random.IntN(len(uses))]
	_, stale := f.Relocated(f.Arg(chosen.user, chosen.index))
	f.SetArg(chosen.user, chosen.index, stale)
	return true
}

func programs() string {
	seeds := make([]uint64, 16)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	return progen.Module(seeds, progen.Options{Features: progen.Vectors})
}

func checkProperties(t *testing.T, text string) {
	random := rand.New(rand.NewPCG(1, 2))
	var planted []string
	for _, plants := range []bool{false, false, true, true} {
		planted = planted[:0]
		result, err := Compare(Input{"A", text}, Input{"B", edited(t, text, func(f *ir.Func) {
			if scramble(f, random); plants && misdirect(f, random) {
				planted = append(planted, f.Global.Ref)
			}
		})})
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, group := range result.Groups {
			if found = append(found, group.Ref); !slices.Contains(planted, group.Ref) {
				t.Errorf("%s was only scrambled, but: %v", group.Ref, group.Differences[0])
			}
		}
		if !slices.Equal(found, planted) || plants && len(planted) == 0 {
			t.Errorf("found stale uses in %v, planted them in %v", found, planted)
		}
	}
}

func TestScramblingIsIgnoredAndStaleUsesAreNot(t *testing.T) {
	t.Run("rs4gc", func(t *testing.T) {
		input, config := load(t, programs())
		var out strings.Builder
		if report, err := pipeline.Run(context.Background(), input, &out, config); err != nil {
			t.Fatal(err, report.Diagnostics)
		}
		checkProperties(t, out.String())
	})
	t.Run("opt", func(t *testing.T) {
		opt := exec.Command(testtools.LLVM(t, "opt"), "-S", "-passes=rewrite-statepoints-for-gc")
		opt.Stdin = strings.NewReader(programs())
		out, err := opt.Output()
		if err != nil {
			t.Fatal(err)
		}
		checkProperties(t, string(out))
	})
}
