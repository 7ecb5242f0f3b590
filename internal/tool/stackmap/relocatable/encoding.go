package relocatable

import (
	"debug/elf"
	"encoding/binary"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// An Encoding is how a file stores numbers.
type Encoding struct {
	// WordSize is the size of an address: 4 or 8.
	WordSize    int
	IsBigEndian bool
}

// EncodingOf returns the encoding that a file's header states.
func EncodingOf(class elf.Class, data elf.Data) Encoding {
	return Encoding{WordSize: 4 * int(class), IsBigEndian: data == elf.ELFDATA2MSB}
}

// Cursor returns a reader of data.
func (e Encoding) Cursor(data []byte) *stackmap.Cursor {
	return &stackmap.Cursor{Section: stackmap.Section{Data: data, IsBigEndian: e.IsBigEndian}}
}

// Append appends a field of up to 8 bytes.
func (e Encoding) Append(out []byte, width int, value uint64) []byte {
	var field [8]byte
	if e.IsBigEndian {
		binary.BigEndian.PutUint64(field[:], value)
		return append(out, field[8-width:]...)
	}
	binary.LittleEndian.PutUint64(field[:], value)
	return append(out, field[:width]...)
}

func (e Encoding) headerSize() int        { return 40 + 3*e.WordSize }
func (e Encoding) sectionHeaderSize() int { return 16 + 6*e.WordSize }
func (e Encoding) symbolSize() int        { return 8 + 2*e.WordSize }

// signed extends the sign of a word.
func (e Encoding) signed(word uint64) int64 {
	if e.WordSize == 4 {
		return int64(int32(word))
	}
	return int64(word)
}
