// Package facts answers questions whose answers LLVM keeps in tables: how a target lays
// types out, which calls go to its C library, and which attributes an intrinsic has.
// The tables are static data, so they cost nothing at start-up.
package facts

//go:generate go run ./gen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Arch is a processor family.
type Arch uint8

// The processor families that the rewriter tells apart.
const (
	NoArch Arch = iota // an empty or unknown triple
	X86_64
	X86
	AArch64
	Wasm
	OtherArch
)

// Target is what a target triple says about a machine and its C library.
type Target struct {
	arch    Arch
	windows bool
	layout  int16 // an index into layouts
	library int16 // an index into libraries
}

// Arch returns the target's processor family.
func (t Target) Arch() Arch { return t.arch }

// IsWindows reports whether the target's system is Windows, with any environment.
func (t Target) IsWindows() bool { return t.windows }

// Layout returns the entries of the target's data layout that give sizes, alignments
// and address spaces, or "" if the processor is unknown.
func (t Target) Layout() string { return layouts[t.layout] }

// A component is a part of a triple.
type component uint8

const (
	processor component = iota
	vendor
	system
	environment
	objectFormat
	components
)

// A spelling gives the class of a component that starts with a name, from a version on.
// LLVM gives the same answers for all of a class. What no spelling fits is of class 0.
type spelling struct {
	name    string
	version int // 100 times the major number, plus the minor
	class   uint8
}

// A decision is a node of a diagram that leads from a triple's classes to an answer.
type decision struct {
	on   component
	next []int16 // by class: an index into decisions, or the complement of an answer
}

// ParseTarget reads a triple, which may be empty. Like opt and llc it goes by position:
// in "x86_64-linux-gnu" the vendor is linux and the system is unknown.
func ParseTarget(triple string) Target {
	var parts [components]string
	copy(parts[:], strings.SplitN(triple, "-", int(objectFormat)))
	parts[objectFormat] = parts[environment][strings.LastIndexByte(parts[environment], '-')+1:]
	if name := parts[processor]; strings.HasSuffix(name, "eb") && (strings.HasPrefix(name, "arm") || strings.HasPrefix(name, "thumb")) {
		parts[processor] = "armeb" // the version may stand in the middle
	}
	var found [components]spelling
	for c, part := range parts {
		found[c] = findSpelling(spellings[c], part)
	}
	answer := func(at int16) int16 {
		for at >= 0 {
			at = decisions[at].next[found[decisions[at].on].class]
		}
		return ^at
	}
	return Target{
		arch:    familyOf(found[processor].name),
		windows: found[system].name == "windows" || found[system].name == "win32",
		layout:  answer(firstLayoutDecision),
		library: answer(firstLibraryDecision),
	}
}

// CompleteTriple fills in what people leave out of a triple on a command line, as opt and llc do with
// -mtriple. Within a module "x86_64-windows-msvc" would be taken for an ELF target.
func CompleteTriple(triple string) string {
	parts := strings.Split(triple, "-")
	isSystem := func(at component) bool {
		return int(at) < len(parts) && (findSpelling(spellings[system], parts[at]).name != "" || windowsEnvironments[parts[at]] != "")
	}
	switch {
	case len(parts) == 1:
		return triple
	case isSystem(vendor), parts[vendor] == "none" && len(parts) == 3 && !isSystem(system):
		parts = slices.Insert(parts, int(vendor), "")
	case len(parts) == 2 && findSpelling(spellings[objectFormat], parts[vendor]).name != "":
		parts = slices.Insert(parts, int(vendor), "", "")
	}
	if isSystem(system) && windowsEnvironments[parts[system]] != "" {
		if len(parts) == int(environment) {
			parts = append(parts, windowsEnvironments[parts[system]])
		}
		parts[system] = "windows"
	}
	for i, part := range parts {
		parts[i] = cmp.Or(part, "unknown")
	}
	return strings.Join(parts, "-")
}

// windowsEnvironments has the environment that each name for Windows implies.
var windowsEnvironments = map[string]string{"windows": "msvc", "win32": "msvc", "mingw32": "gnu", "cygwin": "cygnus"}

// findSpelling returns the longest name that fits, and of that the latest version.
func findSpelling(sorted []spelling, part string) (found spelling) {
	for _, s := range sorted {
		rest, fits := strings.CutPrefix(part, s.name)
		if fits && s.version <= parseVersion(rest) {
			found = s
		}
	}
	return found
}

// parseVersion reads the start of "10.9.1-elf" as 1009. Missing numbers are 0.
func parseVersion(text string) int {
	text, _, _ = strings.Cut(text, "-")
	first, rest, _ := strings.Cut(text, ".")
	second, _, _ := strings.Cut(rest, ".")
	major, _ := strconv.ParseUint(first, 10, 16)
	minor, _ := strconv.ParseUint(second, 10, 16)
	return int(100*major + min(minor, 99))
}

func familyOf(processor string) Arch {
	switch processor {
	case "":
		return NoArch
	case "x86_64", "amd64":
		return X86_64
	case "i386", "i486", "i586", "i686", "i786", "i886", "i986":
		return X86
	case "aarch64", "aarch64_be", "aarch64_32", "arm64", "arm64_32", "arm64ec":
		return AArch64
	case "wasm32", "wasm64":
		return Wasm
	}
	return OtherArch
}
