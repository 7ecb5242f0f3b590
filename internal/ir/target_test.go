package ir

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

const (
	x86Triple    = "x86_64-unknown-linux-gnu"
	oldX86Layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
)

func targeted(t *testing.T, triple, layout string) *Module {
	t.Helper()
	m := NewModule("")
	if err := m.SetTarget(triple, layout); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTargetDecidesLayout(t *testing.T) {
	for _, test := range []struct {
		triple, layout string
		want           [4]uint64 // the alignments of i64 and i128, the size of a GC pointer, and opt's alignment of i64
	}{
		{"", "", [4]uint64{8, 16, 8, 4}},
		{"", "e-ni:1", [4]uint64{8, 16, 8, 4}},
		{"", "p:32:32", [4]uint64{4, 4, 4, 4}},
		{"", "i64:32-i128:64", [4]uint64{4, 8, 8, 4}},
		{x86Triple, "", [4]uint64{8, 16, 8, 8}},
		{x86Triple, oldX86Layout, [4]uint64{8, 16, 8, 8}},
		{x86Triple, "i64:32-p1:32:32", [4]uint64{8, 16, 4, 4}},
		{"x86_64-unknown-linux-gnux32", "", [4]uint64{8, 16, 4, 8}},
		{"i686-unknown-linux-gnu", "e-ni:1", [4]uint64{4, 16, 4, 4}},
	} {
		m := targeted(t, test.triple, test.layout)
		got := [4]uint64{m.Layout.Align(I64), m.Layout.Align(m.Types.Int(128)), m.Layout.Size(Ptr1), m.OptLayout.Align(I64)}
		if got != test.want {
			t.Errorf("%q with layout %q: got %v, want %v", test.triple, test.layout, got, test.want)
		}
	}
}

// llc states the size of each global in its assembly, and so shows how it lays types out.
func TestLayoutAgreesWithLLC(t *testing.T) {
	llc := testtools.LLVM(t, "llc")
	targets := [][2]string{
		{x86Triple, ""}, {x86Triple, oldX86Layout}, {x86Triple, "e-ni:1"}, {"x86_64-unknown-linux-gnux32", ""},
		{"i686-unknown-linux-gnu", "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128"}, {"i686-pc-windows-msvc-elf", ""},
		{"aarch64-linux-android21", ""}, {"aarch64-unknown-linux-gnu_ilp32", ""}, {"armv7-unknown-linux-gnueabihf", ""},
		{"riscv64-unknown-linux-gnu", ""}, {"loongarch64-unknown-linux-gnu", ""}, {"s390x-ibm-linux", ""},
		{"powerpc64le-unknown-linux-gnu", "e-m:e-i64:64-n32:64"}, {"msp430", ""},
	}
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		targets = append(targets, [2]string{"", ""}, [2]string{"", "e-ni:1"})
	}
	sizeLine := regexp.MustCompile(`\.size\s+g\d+, (\d+)`)
	for _, target := range targets {
		m := targeted(t, target[0], target[1])
		source := fmt.Sprintf("target triple = %q\ntarget datalayout = %q\n", target[0], target[1])
		var samples []*Type
		for seed := range 100 {
			// After a byte, the size shows the alignment too.
			samples = append(samples, m.Types.Struct(false, I8, typeGenerator(&m.Types, 2).Example(seed)))
			source += fmt.Sprintf("@g%d = global %s zeroinitializer\n", seed, samples[seed])
		}
		cmd := exec.CommandContext(t.Context(), llc)
		cmd.Stdin = strings.NewReader(source)
		output, err := cmd.CombinedOutput()
		sizes := sizeLine.FindAllStringSubmatch(string(output), -1)
		if err != nil || len(sizes) != len(samples) {
			t.Fatalf("llc for %q: %v\n%.500s", target, err, output)
		}
		for i, typ := range samples {
			if got := m.Layout.Size(typ); strconv.FormatUint(got, 10) != sizes[i][1] {
				t.Errorf("for %q, %s has %d bytes, but llc gives it %s", target, typ, got, sizes[i][1])
			}
		}
	}
}
