package diag

import (
	"fmt"
	"slices"
	"strings"
)

// A Name says which kind of fault a diagnostic is about, so that users can waive it.
// Phases report a named one as a warning, and the Policy decides what it becomes.
type Name uint8

// The names. An error that leaves no output to write has none.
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

// IsErrorByDefault reports whether the name may mean a wrong program or a failing llc.
func (n Name) IsErrorByDefault() bool { return n != NoName && n != BitcodeVersion }

// ParseName returns the name that users call text.
func ParseName(text string) (Name, error) {
	index := slices.Index(names[:], text)
	if index < 1 {
		return NoName, fmt.Errorf("unknown diagnostic %q; the names are %s", text, strings.Join(names[1:], ", "))
	}
	return Name(index), nil
}
