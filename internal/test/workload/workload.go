// Package workload generates benchmark inputs for a statepoint rewriter.
//
// A synthetic workload stresses one shape; its text and its rewritten form grow
// linearly with the scale. A real one is a C or C++ library, compiled by clang
// and turned into managed IR.
package workload

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// MaxScale bounds the scale: beyond it a workload takes many gigabytes.
const MaxScale = 1000

// SyntheticNames lists the workloads that Synthetic generates.
func SyntheticNames() []string {
	var names []string
	for _, s := range shapes {
		names = append(names, s.name)
	}
	return names
}

// CheckScale returns an error unless Synthetic accepts the scale.
func CheckScale(scale float64) error {
	if scale > 0 && scale <= MaxScale {
		return nil
	}
	return fmt.Errorf("scale %g is out of range: give a number above 0 and at most %d", scale, MaxScale)
}

// Synthetic returns a module, laid out as opt prints it. It needs no LLVM, and
// the same arguments always give the same text.
func Synthetic(name string, scale float64, seed uint64) ([]byte, error) {
	if err := CheckScale(scale); err != nil {
		return nil, err
	}
	for _, s := range shapes {
		if s.name == name {
			stream := fnv.New64a()
			stream.Write([]byte(name))
			b := newBuilder(rand.New(rand.NewPCG(seed, stream.Sum64())))
			s.build(b, max(1, int(math.Round(float64(s.size)*scale))))
			return b.out.Bytes(), nil
		}
	}
	return nil, fmt.Errorf("no synthetic workload is named %q", name)
}
