package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Pass is one step of a pipeline.
type Pass uint8

// The passes.
const (
	RewriteStatepoints Pass = iota
	PlaceSafepoints
	StripRelocates
	Verify
	VerifySafepoints
	numPasses
)

var passNames = [numPasses]string{
	"rewrite-statepoints-for-gc", "place-safepoints", "strip-gc-relocates", "verify", "verify<safepoint-ir>",
}

func (p Pass) String() string { return passNames[p] }

func (p Pass) edits() bool { return p <= StripRelocates }

// A stage is one worker's instance of a pass. It gets functions that have been
// verified, and adds its warnings and printed text to the outcome.
type stage func(f *ir.Func, out *outcome) (changed bool, err error)

func (w *worker) newStage(pass Pass) stage {
	switch pass {
	case RewriteStatepoints:
		return w.rewriteStage()
	case PlaceSafepoints:
		return w.pollStage()
	case StripRelocates:
		return w.stripRelocatesStage()
	case VerifySafepoints:
		return w.safepointVerifierStage()
	}
	return func(f *ir.Func, out *outcome) (bool, error) { return false, w.verifyIfEdited(f, out) }
}

// ParsePasses reads a pipeline as opt spells it. The wrappers module(...) and function(...) change nothing.
func ParsePasses(text string) ([]Pass, error) {
	var list []Pass
	depth := 0
	for name := range strings.SplitSeq(text, ",") {
		for name = strings.TrimSpace(name); strings.HasPrefix(name, "module(") || strings.HasPrefix(name, "function("); depth++ {
			_, name, _ = strings.Cut(name, "(")
		}
		inner := strings.TrimRight(name, ")")
		if depth -= len(name) - len(inner); depth < 0 {
			break
		}
		index := slices.Index(passNames[:], strings.TrimSpace(inner))
		if index < 0 {
			return nil, fmt.Errorf("unknown pass %q; the passes are %s. Pipe the output to LLVM's opt for any other",
				inner, strings.Join(passNames[:], ", "))
		}
		list = append(list, Pass(index))
	}
	if depth != 0 {
		return nil, fmt.Errorf("the parentheses in the pipeline %q do not match", text)
	}
	return list, nil
}
