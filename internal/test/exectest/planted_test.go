package exectest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/progen"
)

// A relocate is a line of rewritten IR that relocates a scalar pointer.
type relocate struct {
	line          int
	name, token   string
	base, derived string // indices into gc-live
	original      string // the name of the derived pointer before the safepoint
}

func (r relocate) withBase(base string) string {
	return fmt.Sprintf("  %s = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %s, i32 %s, i32 %s)",
		r.name, r.token, base, r.derived)
}

// usedRelocates returns the relocates of a function, and those that an address is computed from.
func usedRelocates(lines []string, function string) (used, all []relocate) {
	pattern := regexp.MustCompile(`^ +(%\S+) = call .*gc\.relocate\.p1\(token (%\S+), i32 (\d+), i32 (\d+)\) ; \(\S+, (%\S+)\)$`)
	start := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "define") && strings.Contains(l, function) })
	end := start + slices.Index(lines[start:], "}")
	for i := start; i < end; i++ {
		m := pattern.FindStringSubmatch(lines[i])
		if m == nil {
			continue
		}
		r := relocate{i, m[1], m[2], m[3], m[4], m[5]}
		all = append(all, r)
		if slices.ContainsFunc(lines[i:end], func(l string) bool { return strings.Contains(l, "getelementptr i8, ptr addrspace(1) "+r.name+",") }) {
			used = append(used, r)
		}
	}
	return used, all
}

// TestPlantedFaults shows that the execution test can fail, by spoiling single lines of
// a sound rewrite. A line may never run, or its fault may not matter, so not all are caught.
func TestPlantedFaults(t *testing.T) {
	faults := []struct {
		name    string
		plant   func(r relocate, all []relocate) (line string, applies bool)
		symptom string
	}{
		{"dropped relocate", func(r relocate, _ []relocate) (string, bool) {
			return fmt.Sprintf("  %s = getelementptr i8, ptr addrspace(1) %s, i64 0", r.name, r.original), true
		}, "stale pointer"},
		{"interior pointer as base", func(r relocate, _ []relocate) (string, bool) {
			return r.withBase(r.derived), r.base != r.derived
		}, "is not the start of an object"},
		{"another object as base", func(r relocate, all []relocate) (string, bool) {
			i := slices.IndexFunc(all, func(o relocate) bool { return o.token == r.token && o.base != r.base })
			if i < 0 || r.base == r.derived {
				return "", false
			}
			return r.withBase(all[i].base), true
		}, "but with nothing moving"},
	}
	c := newToolchain(t)
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			const attempts = 20
			tried := 0
			for seed := uint64(1); seed <= attempts && tried < attempts; seed++ {
				seeds := []uint64{seed}
				b := newBatch(t, c, recipe{Options: progen.Options{Features: progen.Unwinding}, level: "-O2"}, seeds)
				v := b.judge()[seed]
				if v.outcome != right {
					t.Fatalf("seed %d fails with nothing planted: %s", seed, v.detail)
				}
				lines := strings.Split(read(t, b.path("rewritten.ll")), "\n")
				used, all := usedRelocates(lines, ".f0(")
				for _, r := range used {
					line, applies := fault.plant(r, all)
					if !applies || tried == attempts {
						continue
					}
					tried++
					spoiled := slices.Clone(lines)
					spoiled[r.line] = line
					b.write("rewritten.ll", strings.Join(spoiled, "\n"))
					b.runQuiet(seeds)
					if v := b.verdicts[seed]; v.outcome == failed && strings.Contains(v.detail, fault.symptom) {
						t.Logf("caught at attempt %d: %s", tried, v.detail)
						return
					}
				}
			}
			t.Errorf("none of %d planted faults gave %q", tried, fault.symptom)
		})
	}
}
