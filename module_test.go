package rs4gc_test

import (
	"bytes"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc"
)

// A builder holds a managed function, @f, whose entry block is still open.
type builder struct {
	*ir.Block
	module  *ir.Module
	collect *ir.Func
}

func newBuilder() builder {
	module := ir.NewModule()
	collect, f := module.NewFunc("collect", types.Void), module.NewFunc("f", types.Void, ir.NewParam("flag", types.I1))
	f.GC = "statepoint-example"
	return builder{f.NewBlock("entry"), module, collect}
}

func i64(n int64) constant.Constant { return constant.NewInt(types.I64, n) }

// rewrite ends the entry block if need be, and checks that llir logs nothing.
func (b builder) rewrite(t *testing.T) (*rs4gc.Result, error) {
	t.Helper()
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	if b.Term == nil {
		b.NewRet(nil)
	}
	result, err := rs4gc.RewriteModule(t.Context(), b.module, rs4gc.Options{})
	if logged.Len() > 0 {
		t.Errorf("llir logged %q", &logged)
	}
	return result, err
}

func (b builder) mustHave(t *testing.T, parts ...string) {
	t.Helper()
	result, err := b.rewrite(t)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if !bytes.Contains(result.Text, []byte(part)) {
			t.Errorf("no %q in:\n%s", part, result.Text)
		}
	}
}

// withAddressSpaces sets each space after the constructor has cached a type without it.
func withAddressSpaces() builder {
	b := newBuilder()
	global := b.module.NewGlobalDef("", i64(0))
	global.AddrSpace = 1
	slot := b.NewAlloca(types.I64)
	slot.AddrSpace = 1
	loop, exit := b.Parent.NewBlock(""), b.Parent.NewBlock("")
	first := b.NewSelect(b.Parent.Params[0], constant.NewGetElementPtr(types.I64, global, i64(1)), slot)
	b.NewBr(loop)

	last := loop.NewPhi(ir.NewIncoming(constant.NewNull(types.I64Ptr), b.Block))
	cursor := loop.NewPhi(ir.NewIncoming(first, b.Block))
	cursor.SetName("cursor")
	next := loop.NewGetElementPtr(types.I64, cursor, i64(1))
	last.Incs, cursor.Incs = append(last.Incs, ir.NewIncoming(next, loop)), append(cursor.Incs, ir.NewIncoming(next, loop))
	loop.NewCondBr(loop.NewICmp(enum.IPredEQ, last, next), exit, loop)

	exit.NewCall(b.collect)
	exit.NewStore(i64(1), cursor)
	exit.NewRet(nil)
	return b
}

func TestAddressSpacesReachAllThatIsDerived(t *testing.T) {
	withAddressSpaces().mustHave(t, "@0 = addrspace(1) global", "%cursor = phi ptr addrspace(1)", "store i64 1, ptr addrspace(1) %cursor.relocated")

	b := newBuilder()
	global := b.module.NewGlobal("outside", types.I64)
	global.Typ.AddrSpace = 1
	b.NewLoad(types.I64, global)
	b.mustHave(t, "@outside = external addrspace(1) global i64", "load i64, ptr addrspace(1) @outside")
}

func TestModuleIsLeftUnchanged(t *testing.T) {
	build := func() builder {
		b := withAddressSpaces()
		b.Insts = append(b.Insts, &ir.InstAdd{X: i64(1), Y: i64(2)}) // no cached type
		b.NewFNeg(constant.NewFloat(types.Half, 0.1))
		b.module.MetadataDefs = append(b.module.MetadataDefs, &metadata.Tuple{MetadataID: -1})
		return b
	}
	b := build()
	b.mustHave(t, "add i64 1, 2", "fneg half 0xH2E66", "!0 = !{}")
	if !reflect.DeepEqual(b.module, build().module) {
		t.Error("the module was changed")
	}
}

func TestModuleMayBeEditedAfterPrinting(t *testing.T) {
	b := newBuilder()
	b.NewMul(b.NewAdd(i64(1), i64(2)), i64(3))
	b.NewRet(nil)
	_ = b.module.String()
	b.Insts = append([]ir.Instruction{ir.NewSub(i64(4), i64(5))}, b.Insts...)
	b.mustHave(t, "%2 = mul i64 %1, 3")
}

func TestVectorLaneIsAddressedQuietly(t *testing.T) {
	b := newBuilder()
	vector := types.NewVector(2, types.I64)
	lane := &ir.InstGetElementPtr{ElemType: vector, Src: b.NewAlloca(vector), Indices: []value.Value{i64(0), i64(1)}}
	b.Insts = append(b.Insts, lane, ir.NewLoad(types.I64, lane))
	b.mustHave(t, "getelementptr <2 x i64>, ptr %0, i64 0, i64 1")
}

func TestParsedModuleIsRewrittenAsItsText(t *testing.T) {
	for _, path := range []string{"internal/ir/llirconv/testdata/managed.ll", "internal/ir/llirconv/testdata/instructions.ll"} {
		module, err := asm.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		result, err := rs4gc.RewriteModule(t.Context(), module, rs4gc.Options{})
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// The spellings are llir's, so only the instructions are counted.
		want := rewritten(t, string(text), rs4gc.Options{})
		for _, part := range []string{"\n  ", "gc.relocate", "ptr addrspace("} {
			if got, want := strings.Count(string(result.Text), part), strings.Count(want, part); got != want {
				t.Errorf("%s: %d times %q, want %d", path, got, part, want)
			}
		}
	}
}

type wrapped struct {
	value.Value
	origin *ir.Func
}

func TestMalformedModules(t *testing.T) {
	for name, test := range map[string]struct {
		damage func(b builder)
		want   string
	}{
		"no terminator": {func(b builder) { b.Parent.NewBlock("open") }, "missing terminator"},
		"nil operand":   {func(b builder) { b.Insts = append(b.Insts, &ir.InstAdd{}) }, "missing operand"},
		"nil function":  {func(b builder) { b.module.Funcs = append(b.module.Funcs, nil) }, "malformed"},
		"wrong result":  {func(b builder) { b.NewRet(i64(1)) }, "<input>:5:2: error: "},
		"foreign value": {func(b builder) { b.NewAdd(wrapped{i64(1), b.collect}, i64(1)) }, "not llir's own"},
		"detached value": {func(b builder) {
			b.NewAdd(i64(1), i64(2))
			b.NewAdd(ir.NewAdd(i64(3), i64(4)), i64(5))
		}, "use of undefined value"},
		"detached global": {func(b builder) {
			b.module.NewGlobalDef("", i64(0))
			b.NewLoad(types.I64, ir.NewGlobalDef("", i64(1)))
		}, "use of undefined global"},
		"value of another function": {func(b builder) {
			other := b.module.NewFunc("other", types.Void, ir.NewParam("", types.I64))
			b.NewAdd(i64(1), i64(2))
			b.NewAdd(other.Params[0], i64(3)) // both are %0
		}, "belongs to its function"},
		"untyped cycle": {func(b builder) {
			add := &ir.InstAdd{Y: i64(1)}
			add.X, b.Insts = add, append(b.Insts, add)
		}, "depends on itself"},
		"cyclic type": {func(b builder) {
			node := &types.StructType{}
			node.Fields = []types.Type{types.NewPointer(node)}
			b.NewAlloca(node)
		}, "contains itself"},
		"cyclic metadata": {func(b builder) {
			node := &metadata.Tuple{MetadataID: -1}
			node.Fields = []metadata.Field{node}
			b.Parent.Metadata = ir.Metadata{{Name: "loop", Node: node}}
		}, "contains itself"},
		"deep constant": {func(b builder) {
			sum := i64(1)
			for range 100_000 {
				sum = constant.NewAdd(sum, i64(1))
			}
			b.NewAdd(sum, sum)
		}, "levels deep"},
		"exponential constant": {func(b builder) {
			sum := i64(1)
			for range 100 {
				sum = constant.NewAdd(sum, sum)
			}
			b.NewAdd(sum, sum)
		}, "too long"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBuilder()
			test.damage(b)
			result, err := b.rewrite(t)
			if got := failure(t, result, err).Error(); !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
	result, err := rs4gc.RewriteModule(t.Context(), nil, rs4gc.Options{})
	if got := failure(t, result, err).Error(); got != "<input>: error: the llir module is nil" {
		t.Errorf("got %q", got)
	}
}
