package runtimetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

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

// BenchmarkLibrary reports the median CPU time to load 100,000 safepoints, and to walk a frame of three roots.
func BenchmarkLibrary(b *testing.B) {
	prepare(b)
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "many.ll"), []byte(safepoints()), 0o666); err != nil {
		b.Fatal(err)
	}
	_, err := shell(dir, `
		rs4gc opt many.ll | llc-22 -o many-llvm.s
		rs4gc opt "$C/deep.ll" | llc-22 -o deep-llvm.s
		rs4gc stackmap --to=packed many-llvm.s -o many-packed.s
		rs4gc stackmap --to=packed deep-llvm.s -o deep-packed.s
		for format in llvm packed; do
			cc -c many-$format.s
			cc -O2 -no-pie "$C/measure.c" deep-$format.s $(for i in $(seq 10); do echo many-$format.o; done) "$LIBRARY" -o $format
		done`)
	if err != nil {
		b.Fatal(err)
	}
	for _, format := range []string{"llvm", "packed"} {
		b.Run(format, func(b *testing.B) {
			samples := map[string][]float64{}
			for b.Loop() {
				printed, err := shell(dir, "./"+format)
				if err != nil {
					b.Fatal(err)
				}
				for line := range strings.Lines(printed) {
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
		})
	}
}
