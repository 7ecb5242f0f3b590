package pipeline

import (
	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Pass is one step of a pipeline.
type Pass uint8

// The passes. Each has a row in passTable.
const (
	RewriteStatepoints Pass = iota
	PlaceSafepoints
	StripRelocates
	Verify
	VerifySafepoints
	checkRewrite
	numPasses
)

type passInfo struct {
	// name is empty for a pass that a pipeline cannot name.
	name string
	// edits says that it may change a function, and verifies that it needs all input verified.
	edits, verifies bool
	newStage        func(*worker) stage
}

var passTable = [numPasses]passInfo{
	RewriteStatepoints: {name: "rewrite-statepoints-for-gc", edits: true, newStage: (*worker).rewriteStage},
	PlaceSafepoints:    {name: "place-safepoints", edits: true, newStage: (*worker).pollStage},
	StripRelocates:     {name: "strip-gc-relocates", edits: true, newStage: (*worker).stripRelocatesStage},
	Verify:             {name: "verify", verifies: true, newStage: (*worker).verifyStage},
	VerifySafepoints:   {name: "verify<safepoint-ir>", verifies: true, newStage: (*worker).safepointVerifierStage},
	checkRewrite:       {verifies: true, newStage: (*worker).checkStage},
}

// A stage is one worker's instance of a pass. It gets functions that have been
// verified, and adds its warnings and printed text to the outcome.
type stage func(f *ir.Func, out *outcome) (changed bool, err error)

func (p Pass) String() string { return passTable[p].name }

// Edits reports whether the pass may change a function.
func (p Pass) Edits() bool { return passTable[p].edits }

func (p Pass) verifies() bool { return passTable[p].verifies }

// PassNames returns the names that a pipeline may use.
func PassNames() (names []string) {
	for _, pass := range passTable {
		if pass.name != "" {
			names = append(names, pass.name)
		}
	}
	return names
}
