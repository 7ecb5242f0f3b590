package stackmap

import (
	"encoding/binary"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Section is the bytes of one or more maps, at their address.
type Section struct {
	Address     uint64
	Data        []byte
	IsBigEndian bool
}

// A Cursor is a Source over the bytes of a section. Its positions are offsets into them.
type Cursor struct {
	Fault
	Section
	At int
}

// Pos returns the offset of the next byte.
func (c *Cursor) Pos() diag.Pos { return diag.Pos(c.At) }

// More reports whether there is something left to read, and no fault.
func (c *Cursor) More() bool { return c.At < len(c.Data) && c.Err() == nil }

// Take returns the next bytes, or nil if there are too few.
func (c *Cursor) Take(count uint64) []byte {
	if count > uint64(len(c.Data)-c.At) {
		c.Fail(c.Pos(), "the stack map is cut short")
	}
	if c.Err() != nil {
		return nil
	}
	c.At += int(count)
	return c.Data[c.At-int(count) : c.At]
}

// Uint reads a field of up to 8 bytes.
func (c *Cursor) Uint(width int) uint64 {
	var field [8]byte
	if c.IsBigEndian {
		copy(field[8-width:], c.Take(uint64(width)))
		return binary.BigEndian.Uint64(field[:])
	}
	copy(field[:], c.Take(uint64(width)))
	return binary.LittleEndian.Uint64(field[:])
}

// Number reads a field that the linker has filled in.
func (c *Cursor) Number(width int) Number { return Number{Value: c.Uint(width)} }

// Align passes the padding up to a multiple of 8 bytes.
func (c *Cursor) Align() { c.Take(uint64(-c.At & 7)) }

// DecodeLLVM reads the maps of a section, in which a linker puts one after another.
func DecodeLLVM(section Section) ([]*Map, error) {
	var maps []*Map
	for in := (&Cursor{Section: section}); in.More(); {
		m, err := ReadLLVM(in)
		if err != nil {
			return nil, err
		}
		maps = append(maps, m)
	}
	return maps, nil
}
