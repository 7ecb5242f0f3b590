package assembly

// A packed map in assembly is read by assembling it. A label in the code gets its offset in the text
// for an address, which keeps the labels' order and leads back to their names.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"sort"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
)

const (
	referenceWidth = 4
	// distanceWidth holds any distance, so that sizes are known before distances are.
	distanceWidth = 5
)

// An assembler puts the map's bytes at address 0.
type assembler struct {
	stackmap.Fault
	data      []byte
	lines     []assembledLine
	addresses map[string]int64
	names     map[uint64]string // of the code's labels; ours for a function has the function's
}

type assembledLine struct {
	line
	offset int
}

func (f *File) unpack() (*stackmap.Map, error) {
	a := &assembler{addresses: map[string]int64{}, names: map[uint64]string{}}
	previous := ""
	eachLabel(f.text, func(l label) {
		a.addresses[l.name], a.names[uint64(l.end)] = int64(l.end), l.name
		if strings.Contains(l.name, ownLabel) {
			a.names[uint64(l.end)] = previous
		}
		previous = l.name
	})
	for _, section := range f.packedSections {
		a.layOut(f.text, section)
	}
	for _, l := range a.lines {
		a.resolve(l)
	}
	if err := a.Err(); err != nil {
		return nil, err
	}
	m, err := packed.Decode([]stackmap.Section{{Data: a.data}})
	var fault *diag.Diagnostic
	if errors.As(err, &fault) {
		return nil, diag.Errorf(a.textPos(fault.Pos), "%s", fault.Message)
	}
	m.Size = 0
	for i := range m.Functions {
		a.name(&m.Functions[i])
	}
	return m, nil
}

// layOut appends the bytes of one section, with zeros for those that depend on labels.
func (a *assembler) layOut(text string, section line) {
	for l := lineAt(text, section.next); ; l = lineAt(text, l.next) {
		assembled := assembledLine{l, len(a.data)}
		switch {
		case l.isLabel():
			a.addresses[strings.TrimSuffix(l.word, ":")] = int64(len(a.data))
			continue
		case isPreamble(l.word):
			continue
		case l.word == ".byte":
			a.appendBytes(l)
		case l.word == ".uleb128":
			a.data = append(a.data, make([]byte, distanceWidth)...)
		case widthOf(l.word) == referenceWidth:
			a.data = append(a.data, make([]byte, referenceWidth)...)
		default:
			return
		}
		a.lines = append(a.lines, assembled)
	}
}

func (a *assembler) appendBytes(l line) {
	for _, operand := range splitOperands(l.operand) {
		value, err := strconv.ParseUint(operand, 0, 8)
		if err != nil {
			a.Fail(diag.Pos(l.start), "the packed stack map is damaged: %q is not a byte", operand)
		}
		a.data = append(a.data, byte(value))
	}
}

func (a *assembler) resolve(l assembledLine) {
	if l.word == ".byte" {
		return
	}
	a.addresses["."] = int64(l.offset)
	value, ok := a.evaluate(l.operand)
	if !ok {
		a.Fail(diag.Pos(l.start), "the packed stack map is damaged: expected the distance between two labels of this file")
	}
	if l.word != ".uleb128" {
		binary.LittleEndian.PutUint32(a.data[l.offset:], uint32(value))
		return
	}
	for i := range distanceWidth {
		a.data[l.offset+i] = byte(value>>(7*i)) | 0x80
	}
	a.data[l.offset+distanceWidth-1] &^= 0x80
}

// evaluate reads what difference writes.
func (a *assembler) evaluate(expression string) (value int64, ok bool) {
	toName, rest, _ := cutUnquoted(expression, '-')
	end := indexUnquoted(rest, func(i int) bool { return rest[i] == '+' || rest[i] == '-' })
	to, hasTo := a.addresses[toName]
	from, hasFrom := a.addresses[rest[:end]]
	addend, err := strconv.ParseInt(cmp.Or(rest[end:], "0"), 10, 32)
	return to - from + addend, hasTo && hasFrom && err == nil
}

// textPos returns where the line is that made a byte.
func (a *assembler) textPos(offset diag.Pos) diag.Pos {
	after := sort.Search(len(a.lines), func(i int) bool { return a.lines[i].offset > int(offset) })
	return diag.Pos(a.lines[max(after-1, 0)].start)
}

// name turns a function's made-up addresses back into labels. An offset that llc gave as a number stays one.
func (a *assembler) name(f *stackmap.Function) {
	start := f.Start.Value
	f.Start = stackmap.Number{Expression: a.names[start]}
	for i := range f.Records {
		record := &f.Records[i]
		record.Pos = a.textPos(record.Pos)
		if name, known := a.names[start+record.Offset.Value]; known && record.Offset.Value != 0 {
			record.Offset = stackmap.Number{Expression: name + "-" + f.Start.Expression}
		}
	}
}
