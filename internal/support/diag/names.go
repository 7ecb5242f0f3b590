package diag

import (
	"fmt"
	"slices"
	"strings"
)

// A Name says which kind of warning a diagnostic is. The rewrite and the checker use the same name for the same fault.
type Name uint8

// The names. Errors have none.
const (
	NoName Name = iota
	StaleSlot
	StaleAddress
	Unrelocated
	ReturnsTwice
	InteriorInSlot
	InteriorFromInteger
	InteriorDeopt
	InteriorHandover
	FalseLeaf
	MissingGC
	NeverRewritten
	InFunclet
	UnsupportedTarget
	MiscompiledCall
	BadDirective
	DoubtfulFrame
	TooTangled
	BitcodeVersion
	NoObject
	UnlistedGlobal
	NumNames
)

// Users write these in their builds, so none may change.
var names = [NumNames]string{
	StaleSlot:           "stale-slot",
	StaleAddress:        "stale-address",
	Unrelocated:         "unrelocated",
	ReturnsTwice:        "returns-twice",
	InteriorInSlot:      "interior-in-slot",
	InteriorFromInteger: "interior-from-integer",
	InteriorDeopt:       "interior-deopt",
	InteriorHandover:    "interior-handover",
	FalseLeaf:           "false-leaf",
	MissingGC:           "missing-gc",
	NeverRewritten:      "never-rewritten",
	InFunclet:           "in-funclet",
	UnsupportedTarget:   "unsupported-target",
	MiscompiledCall:     "miscompiled-call",
	BadDirective:        "bad-directive",
	DoubtfulFrame:       "doubtful-frame",
	TooTangled:          "too-tangled",
	BitcodeVersion:      "bitcode-version",
	NoObject:            "no-object",
	UnlistedGlobal:      "unlisted-global",
}

func (n Name) String() string { return names[n] }

// ParseName returns the warning that users call text.
func ParseName(text string) (Name, error) {
	index := slices.Index(names[:], text)
	if index < 1 {
		return NoName, fmt.Errorf("unknown warning %q; the warnings are %s", text, strings.Join(names[1:], ", "))
	}
	return Name(index), nil
}
