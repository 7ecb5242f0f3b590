// Package packed encodes and decodes rs4gc's own stack map, which docs/packed-map.md specifies.
//
// A map is a table of the distinct root sets and details of one object file, and a code chunk
// for each section of code, which the linker may drop with it. Only the assembler knows how
// far apart the calls are, so a code chunk is written through a Sink that can defer that.
package packed

const (
	// The second version is that of a table whose spans may repeat. Code has only the first.
	version, repeatingVersion = 1, 2

	tableKind = 'T'
	codeKind  = 'C'

	// noRoots is the set of a record that is not a statepoint's. The table's sets count from 1.
	noRoots = 0
	// usualSize is the size of a location that states none.
	usualSize = 8
)

// The parts of a location's first number.
const (
	kindMask      = 3
	sizedBit      = 4
	registerShift = 3
)
