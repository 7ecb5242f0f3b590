package offload

import "fmt"

// A MapType is an entry's word of OMP_MAP flags, with its parent in the top 16 bits.
type MapType uint64

const (
	mapTo          MapType = 0x1
	mapFrom        MapType = 0x2
	mapPtrAndObj   MapType = 0x10
	mapReturnParam MapType = 0x40
	mapLiteral     MapType = 0x100
	mapAttach      MapType = 0x4000
	mapNonContig   MapType = 1 << 44

	memberShift = 48
)

var flagNames = [memberShift]string{
	"TO", "FROM", "ALWAYS", "DELETE", "PTR_AND_OBJ", "TARGET_PARAM", "RETURN_PARAM", "PRIVATE", "LITERAL", "IMPLICIT",
	"CLOSE", 12: "PRESENT", "OMPX_HOLD", "ATTACH", 44: "NON_CONTIG",
}

// Flags returns the names of the flags, lowest bit first. A bit without a name is in hexadecimal.
func (t MapType) Flags() []string {
	names := []string{}
	for bit, name := range flagNames {
		if t>>bit&1 == 0 {
			continue
		}
		if name == "" {
			name = fmt.Sprintf("%#x", uint64(1)<<bit)
		}
		names = append(names, name)
	}
	return names
}

// Parent returns the index of the entry of which this one is a member.
func (t MapType) Parent() (index int, ok bool) { return int(t>>memberShift) - 1, t>>memberShift != 0 }

// has reports whether the entry is known to have any of the flags.
func (e *Entry) has(flags MapType) bool { return e.Type != nil && *e.Type&flags != 0 }

func (e *Entry) parent() (index int, ok bool) {
	if e.Type == nil {
		return 0, false
	}
	return e.Type.Parent()
}
