package irdiff

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The tests abbreviate what is long in real IR.
var longhand = strings.NewReplacer(
	"PTR", "ptr addrspace(1)",
	"STATEPOINT", "call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)",
	"FRAMEPOINT", "call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 8246992961297317889, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)",
	"RELOCATE", "call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1",
)

const rewritten = `@count = global i32 1
declare void @g()
define PTR @f(PTR %p, PTR %q, i64 %n, i1 %c) gc "statepoint-example" {
entry:
  %d = getelementptr i8, PTR %p, i64 %n
  %e = getelementptr i8, PTR %q, i64 8
  br i1 %c, label %slow, label %join
slow:
  %t = STATEPOINT [ "gc-live"(PTR %d, PTR %p, PTR %q) ]
  %d1 = RELOCATE(token %t, i32 1, i32 0)
  %p1 = RELOCATE(token %t, i32 1, i32 1)
  %q1 = RELOCATE(token %t, i32 2, i32 2)
  %e1 = getelementptr i8, PTR %q1, i64 8
  br label %join
join:
  %d2 = phi PTR [ %d, %entry ], [ %d1, %slow ]
  %e2 = phi PTR [ %e, %entry ], [ %e1, %slow ]
  store i64 %n, PTR %d2, align 4, !tbaa !0
  ret PTR %e2
}
!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2}
!2 = !{!"root"}
`

func differences(t *testing.T, a, b string) (found []string) {
	t.Helper()
	result, err := Compare(Input{"A", longhand.Replace(a)}, Input{"B", longhand.Replace(b)})
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range result.Groups {
		for _, d := range group.Differences {
			found = append(found, fmt.Sprintf("%s: %s", d.Kind, d.Message))
		}
	}
	return found
}

func TestPlantedDifferences(t *testing.T) {
	tests := map[string]planting{
		"names and metadata numbers": {edits: []string{"%p", "%x", "%slow", "%0", "slow:", "0:", "!0", "!7", "!1", "!0"}},
		"order of live values, phis and inputs": {edits: []string{
			"(PTR %d, PTR %p, PTR %q)", "(PTR %q, PTR %p, PTR %d)", "i32 1, i32 0)", "i32 1, i32 2)", "i32 2, i32 2)", "i32 0, i32 0)",
			"%d2 = phi PTR [ %d, %entry ], [ %d1, %slow ]", "%e2 = phi PTR [ %e1, %slow ], [ %e, %entry ]",
			"%e2 = phi PTR [ %e, %entry ], [ %e1, %slow ]", "%d2 = phi PTR [ %d1, %slow ], [ %d, %entry ]",
		}},
		"unused declaration": {edits: []string{"declare", "declare void @__tmp_use(...)\ndeclare"}},
		"dropped relocate": {
			[]string{"  %d1 = RELOCATE(token %t, i32 1, i32 0)\n", "", "[ %d1,", "[ %d,"},
			[]string{
				"live set: %d is relocated after the statepoint for @g only in A",
				"stale use: the input from %slow of the phi %d2 is %d1 in A and %d in B; these are copies of %d from different points",
			},
		},
		"dropped unused relocate": {
			[]string{"  %p1 = RELOCATE(token %t, i32 1, i32 1)\n", ""},
			[]string{"live set: %p is relocated after the statepoint for @g only in A"},
		},
		"swapped base": {
			[]string{"i32 1, i32 0)", "i32 2, i32 0)"},
			[]string{"base: the base of %d is %p in A and %q in B"},
		},
		"stale use": {
			[]string{"PTR %d2, align", "PTR %d, align"},
			[]string{"stale use: operand 2 of the store is %d2 in A and %d in B; these are copies of %d from different points"},
		},
		"clone of a stale base": {
			[]string{"PTR %q1, i64 8", "PTR %q, i64 8"},
			[]string{"stale use: operand 1 of the getelementptr %e1 is %q1 in A and %q in B; these are copies of %q from different points"},
		},
		"changed threshold": {
			[]string{"PTR %q) ]", "PTR %q, PTR %e) ]", "getelementptr i8, PTR %q1, i64 8", "RELOCATE(token %t, i32 2, i32 3)"},
			[]string{"live set: %e is live at the statepoint for @g only in B", "clone: %e is recomputed as %e1 only in A"},
		},
		"statepoint id": {
			[]string{"STATEPOINT", strings.Replace(longhand.Replace("STATEPOINT"), "i64 7", "i64 8", 1)},
			[]string{"statepoint: the id of the statepoint for @g is 7 in A and 8 in B"},
		},
		"deopt state": {
			[]string{`[ "gc-live"`, `[ "deopt"(), "gc-live"`},
			[]string{`statepoint: the statepoint for @g differs in bundles (none in A, "deopt" of 0 in B)`},
		},
		"added instruction": {[]string{"  store", "  fence acquire\n  store"}, []string{"code: the fence is only in B"}},
		"flag":              {[]string{"store i64", "store volatile i64"}, []string{"code: the store differs in flags (none in A, volatile in B)"}},
		"alignment":         {[]string{"align 4", "align 2"}, []string{"code: the store differs in alignment"}},
		"metadata content":  {[]string{`"root"`, `"other"`}, []string{"code: the store differs in metadata"}},
		"dead block": {
			[]string{"  br label %join\njoin:", "  br label %join\ndead:\n  unreachable\njoin:"},
			[]string{"control flow: block %dead is only in B"},
		},
		"split edge": {
			[]string{"%c, label %slow, label %join", "%c, label %edge, label %join\nedge:\n  br label %slow"},
			[]string{"control flow: block %edge is only in B", "control flow: the br names different blocks"},
		},
		"variable's linkage": {
			[]string{"= global", "= weak thread_local global"},
			[]string{"global: @count differs in linkage (none in A, weak thread_local in B)"},
		},
		"implied linkage": {edits: []string{"= global", "= dso_local addrspace(0) global"}},
		"variable's alignment": {
			[]string{"global i32 1", `global i32 1, align 8, section " align 2"`},
			[]string{"global: @count differs in alignment (none in A, 8 in B)"},
		},
		"function's alignment":    {[]string{") gc", ") align 16 gc"}, []string{"global: @f differs in alignment (none in A, 16 in B)"}},
		"alloca of variable size": {[]string{"  store", "  %s = alloca i8, i64 %n\n  store"}, []string{"code: the alloca %s is only in B"}},
		"function":                {[]string{"@f(", "@h("}, []string{"global: @f is defined only in A", "global: @h is defined only in B"}},
		"initializer":             {[]string{"global i32 1", "global i32 2"}, []string{"global: @count differs in initializer"}},
		"attributes":              {[]string{"PTR %q, i64 %n", "PTR noalias %q, i64 %n"}, []string{"global: @f differs in attributes (none in A, argument 2: noalias in B)"}},
	}
	plantEach(t, rewritten, tests)
}

// A planting is pairs of old and new text, and the differences that they make.
type planting struct{ edits, want []string }

func plantEach(t *testing.T, original string, tests map[string]planting) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			edited := strings.NewReplacer(test.edits...).Replace(original)
			if edited == original {
				t.Fatal("the edit changed nothing")
			}
			if diff := cmp.Diff(test.want, differences(t, original, edited)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if reversed := differences(t, edited, original); len(reversed) != len(test.want) {
				t.Errorf("with the sides swapped: %q", reversed)
			}
		})
	}
}

func TestFrameRoots(t *testing.T) {
	const framed = `declare void @g()
define void @f(PTR %p, PTR %q) gc "statepoint-example" {
  %frame = alloca [2 x PTR]
  %second = getelementptr i8, ptr %frame, i64 8
  store PTR %p, ptr %frame
  store PTR %q, ptr %second
  %t = FRAMEPOINT [ "deopt"(i64 7, i32 1, ptr %frame, i32 520, i64 3) ]
  %p1 = load PTR, ptr %frame
  %q1 = load PTR, ptr %second
  store PTR %p1, PTR %q1
  ret void
}
`
	plantEach(t, framed, map[string]planting{
		"order of reloads": {edits: []string{"%p1 = load PTR, ptr %frame", "%q1 = load PTR, ptr %second", "%q1 = load PTR, ptr %second", "%p1 = load PTR, ptr %frame"}},
		"cleared bit":      {[]string{"i64 3)", "i64 1)"}, []string{"live set: word 1 of %frame is live at the statepoint for @g only in A"}},
		"no record": {
			[]string{`FRAMEPOINT [ "deopt"(i64 7, i32 1, ptr %frame, i32 520, i64 3) ]`, "STATEPOINT", "  %p1 = load PTR, ptr %frame\n  %q1 = load PTR, ptr %second\n", "", "%p1, PTR %q1", "%p, PTR %q"},
			[]string{
				"live set: word 0 of %frame is live at the statepoint for @g only in A", "live set: word 1 of %frame is live at the statepoint for @g only in A",
				"live set: the reload of %p is only in A", "live set: the reload of %q is only in A",
				"stale use: operand 1 of the store is %p1 in A and %p in B; these are copies of %p from different points",
				"stale use: operand 2 of the store is %q1 in A and %q in B; these are copies of %q from different points",
			},
		},
		"own id":          {[]string{"(i64 7,", "(i64 8,"}, []string{"statepoint: the id of the statepoint for @g is 7 in A and 8 in B"}},
		"own deopt state": {[]string{"i64 3)", "i64 3, i32 5)"}, []string{`statepoint: the statepoint for @g differs in bundles (none in A, "deopt" of 1 in B)`, "statepoint: the statepoint for @g has 8 operands in A and 9 in B"}},
		"relocates": {
			[]string{`FRAMEPOINT [ "deopt"(i64 7, i32 1, ptr %frame, i32 520, i64 3) ]`, `STATEPOINT [ "gc-live"(PTR %p) ]`, "load PTR, ptr %frame", "RELOCATE(token %t, i32 0, i32 0)"},
			[]string{"live set: the roots are in a frame in A and relocated in B; rewrite both with the same --roots"},
		},
	})
}

func TestLocationOfARelocatedValue(t *testing.T) {
	const located = `declare void @g()
define PTR @f(PTR %p) gc "statepoint-example" {
  %d = getelementptr i8, PTR %p, i64 8, !dbg !0
  %t = STATEPOINT [ "gc-live"(PTR %p, PTR %d) ]
  %d1 = RELOCATE(token %t, i32 0, i32 1)
  ret PTR %d1
}
!0 = !DILocation(line: 2, scope: !2)
!1 = !DILocation(line: 3, scope: !2)
!2 = distinct !DISubprogram(name: "f")
`
	plantEach(t, located, map[string]planting{
		"location": {[]string{"!dbg !0", "!dbg !1"}, []string{"debug info: the getelementptr %d differs in debug information"}},
		"flag":     {[]string{"getelementptr", "getelementptr inbounds"}, []string{"code: the getelementptr %d differs in flags (none in A, inbounds nusw in B)"}},
	})
}

func TestSpellingsOfOtherVersions(t *testing.T) {
	const older = `%0 = type { i8 }
@s = constant [2 x i8] [i8 104, i8 0]
@zero = global float zeroinitializer
@same = global <2 x i8**> splat (i8** @to)
@to = global i8* blockaddress(@f, %3)
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @use(i8* nocapture, double, <2 x i32>) readonly
declare cc 99 i8* @make(i64, i64) allocsize(0, 1) #0
attributes #0 = { align=8 }
define void @f(%0* %0) {
  %2 = alloca i8, i32 1
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %2)
  call void @llvm.dbg.value(metadata i8* %2, metadata !0, metadata !DIExpression()), !dbg !1
  %x = getelementptr %0, %0* %0, i32 0, i32 0
  call ccc void @use(i8* getelementptr ([2 x i8], [2 x i8]* @s, i64 0, i64 0), double 1.0, <2 x i32> <i32 1, i32 1>)
  store half -1.5, half* null
  %m = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* null, i32 4, <2 x i1> undef, <2 x i32> undef)
  %s = shufflevector <2 x i32> %m, <2 x i32> %m, <2 x i32> <i32 undef, i32 1>
  br label %3
3:
  ret void
}
!0 = !DILocalVariable(name: "v", scope: !2)
!1 = !DILocation(line: 3, column: 0, scope: !2)
!2 = distinct !DISubprogram(name: "f")
`
	const newer = `%1 = type { i8 }
@s = constant [2 x i8] c"h\00"
@zero = global float 0.000000e+00
@same = global <2 x ptr> <ptr @to, ptr @to>
@to = global ptr blockaddress(@f, %done)
declare void @use(ptr captures(none), double, <2 x i32>) #3
declare cc99 ptr @make(i64, i64) allocsize(0,1) align 8
define void @f(ptr %p) {
  %slot = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %slot)
    #dbg_value(ptr %slot, !5, !DIExpression(), !4)
  %x = getelementptr %1, ptr %p, i32 0, i32 0
  call void @use(ptr @s, double 1.000000e+00, <2 x i32> splat (i32 1))
  store half 0xHBE00, ptr null, align 2
  %m = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 null, <2 x i1> undef, <2 x i32> undef)
  %s = shufflevector <2 x i32> %m, <2 x i32> %m, <2 x i32> <i32 poison, i32 1>
  br label %done
done:
  ret void
}
attributes #3 = { memory(read) }
!5 = !DILocalVariable(name: "v", scope: !2)
!4 = !DILocation(line: 3, scope: !2)
!2 = distinct !DISubprogram(name: "f", spFlags: 0)
`
	if found := differences(t, older, newer); found != nil {
		t.Errorf("found %q", found)
	}
	if found := differences(t, older, strings.Replace(newer, "ptr %slot, !5", "ptr %p, !5", 1)); len(found) == 0 || !strings.HasPrefix(found[0], "debug info:") {
		t.Errorf("a debug record of another value gave %q", found)
	}
}

func TestUnreadableSide(t *testing.T) {
	const good = "define void @f() {\n  ret void\n}\n"
	for _, bad := range []string{"nonsense", strings.Replace(good, "ret", "frob", 1), "define void @other() {\n  frob\n}\n"} {
		_, err := Compare(Input{"A", good}, Input{"B", bad})
		if unreadable, ok := errors.AsType[*ReadError](err); !ok || unreadable.Side != 1 {
			t.Errorf("%q: got %v, want an error in the second side", bad, err)
		}
	}
}
