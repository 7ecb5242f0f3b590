package runtimetest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var peer = flag.String("peer", "", "the absolute `path` of another release's runtime folder, to measure beside this one")

// safepoints returns a module of 10,000 safepoints, at each of which up to six pointers are live.
func safepoints() string {
	const functions, calls, widest = 1000, 10, 6
	var out strings.Builder
	out.WriteString("declare ptr addrspace(1) @measure()\n")
	for f := range functions {
		fmt.Fprintf(&out, "define internal void @f%d() gc \"statepoint-example\" {\n", f)
		for call := range calls {
			fmt.Fprintf(&out, "  %%p%d = call ptr addrspace(1) @measure()\n", call)
			fmt.Fprintf(&out, "  store ptr addrspace(1) %%p%d, ptr addrspace(1) %%p%d\n", call, max(call-1-f%widest, 0))
		}
		out.WriteString("  ret void\n}\n")
	}
	return out.String()
}

// BenchmarkLibrary reports the median CPU time to load 100,000 safepoints, and the time and instructions to walk a frame of three roots.
func BenchmarkLibrary(b *testing.B) {
	prepare(b, "valgrind")
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "many.ll"), []byte(safepoints()), 0o666); err != nil {
		b.Fatal(err)
	}
	mustRun(b, dir, `
		rs4gc opt many.ll | llc-22 -o many-llvm.s
		rs4gc opt "$C/deep.ll" | llc-22 -o deep-llvm.s
		rs4gc stackmap --to=packed many-llvm.s -o many-packed.s
		rs4gc stackmap --to=packed deep-llvm.s -o deep-packed.s
		cc -c many-llvm.s many-packed.s`)
	for _, format := range []string{"llvm", "packed"} {
		for _, library := range []struct{ name, folder string }{{"ours", filepath.Join(root, "runtime")}, {"peer", *peer}} {
			if library.folder == "" {
				continue
			}
			if err := os.Symlink(library.folder, filepath.Join(dir, "library")); err != nil {
				b.Fatal(err)
			}
			mustRun(b, dir, "format="+format+`
				cc -O2 -no-pie "$C/measure.c" deep-$format.s $(for i in $(seq 10); do echo many-$format.o; done) library/*.c
				rm library`)
			b.Run(format+"/"+library.name, func(b *testing.B) { measure(b, dir) })
		}
	}
}

func mustRun(b *testing.B, dir, script string) string {
	b.Helper()
	printed, err := shell(dir, script)
	if err != nil {
		b.Fatal(err)
	}
	return printed
}

// measure runs a.out, which prints lines of a value and a unit.
func measure(b *testing.B, dir string) {
	const framesWalked = 100 * 1000
	samples := map[string][]float64{}
	for b.Loop() {
		for line := range strings.Lines(mustRun(b, dir, "./a.out")) {
			var value float64
			var unit string
			if _, err := fmt.Sscan(line, &value, &unit); err != nil {
				b.Fatal(err)
			}
			samples[unit] = append(samples[unit], value)
		}
	}
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
	counted := mustRun(b, dir, `valgrind -q --tool=callgrind --toggle-collect=walk_often --callgrind-out-file=counts ./a.out >/dev/null; grep '^totals:' counts`)
	var instructions float64
	if _, err := fmt.Sscanf(counted, "totals: %g", &instructions); err != nil {
		b.Fatal(counted, err)
	}
	b.ReportMetric(instructions/framesWalked, "instructions/frame")
}
