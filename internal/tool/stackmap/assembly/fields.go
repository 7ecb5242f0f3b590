package assembly

// The fields of a map, as data directives.

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// widthOf returns how many bytes a data directive emits, or 0 for any other word.
// On x86 ".word" has two, but llc never writes it there.
func widthOf(directive string) int {
	switch directive {
	case ".byte":
		return 1
	case ".short", ".hword", ".half", ".2byte":
		return 2
	case ".long", ".word", ".4byte":
		return 4
	case ".quad", ".xword", ".dword", ".8byte":
		return 8
	}
	return 0
}

// A spelling is how one target's llc, of one version, writes fields.
type spelling struct {
	directives [9]string // by width
	alignment  string    // the operand of .p2align
	ending     string
}

// A fieldReader is a stackmap.Source over the lines of a map. It notes their spelling.
type fieldReader struct {
	stackmap.Fault
	text     string
	current  line
	end      int // of the last line that was read
	spelling spelling
}

func newFieldReader(text string, offset int) *fieldReader {
	r := &fieldReader{text: text, current: line{next: offset}}
	r.advance()
	r.spelling.ending = lineEnding(text, r.current.start)
	return r
}

func (r *fieldReader) advance() {
	r.end = r.current.next
	r.current = lineAt(r.text, r.end)
}

func (r *fieldReader) Pos() diag.Pos { return diag.Pos(r.current.start) }

// take returns the operand of the current line, which must be what expected describes.
func (r *fieldReader) take(matches bool, expected string) string {
	switch {
	case r.Err() != nil:
	case r.current.word == "":
		r.Fail(r.Pos(), "the stack map is cut short: expected %s", expected)
	case !matches || r.current.operand == "":
		r.Fail(r.Pos(), "the stack map is damaged: expected %s here", expected)
	default:
		operand := r.current.operand
		r.advance()
		return operand
	}
	return "0"
}

var fieldNames = [9]string{1: "a field of 1 byte", 2: "a field of 2 bytes", 4: "a field of 4 bytes", 8: "a field of 8 bytes"}

func (r *fieldReader) Number(width int) stackmap.Number {
	pos, directive := r.Pos(), r.current.word
	operand := r.take(widthOf(directive) == width, fieldNames[width])
	r.spelling.directives[width] = directive
	if c := operand[0]; c != '-' && (c < '0' || c > '9') {
		return stackmap.Number{Expression: operand}
	}
	value, ok := parseField(operand, width)
	if !ok {
		r.Fail(pos, "the stack map is damaged: this is not a number that fits %s", fieldNames[width])
	}
	return stackmap.Number{Value: value}
}

// parseField returns the bits of a signed or unsigned number.
func parseField(operand string, width int) (value uint64, ok bool) {
	if operand[0] != '-' {
		value, err := strconv.ParseUint(operand, 0, 8*width)
		return value, err == nil
	}
	signed, err := strconv.ParseInt(operand, 0, 8*width)
	return uint64(signed) << (64 - 8*width) >> (64 - 8*width), err == nil
}

func (r *fieldReader) Uint(width int) uint64 {
	pos := r.Pos()
	number := r.Number(width)
	if number.Expression != "" {
		r.Fail(pos, "the stack map is damaged: expected a number here")
	}
	return number.Value
}

func (r *fieldReader) Align() {
	power, _, _ := cutUnquoted(r.current.operand, ',')
	r.spelling.alignment = r.take(r.current.word == ".p2align" && power == "3", "\".p2align 3\"")
}

// A fieldWriter is a stackmap.Sink that writes lines. Its writer must buffer, and keep its error.
type fieldWriter struct {
	out      io.Writer
	spelling spelling
	buffer   []byte
}

func (w *fieldWriter) begin(directive string) {
	w.buffer = append(w.buffer[:0], '\t')
	w.buffer = append(w.buffer, directive...)
	w.buffer = append(w.buffer, '\t')
}

func (w *fieldWriter) finish() {
	w.buffer = append(w.buffer, w.spelling.ending...)
	_, _ = w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
}

func (w *fieldWriter) directive(name, operand string) {
	w.begin(name)
	w.buffer = append(w.buffer, operand...)
	w.finish()
}

func (w *fieldWriter) Int(width int, value int64) {
	w.begin(w.spelling.directives[width])
	w.buffer = strconv.AppendInt(w.buffer, value, 10)
	w.finish()
}

func (w *fieldWriter) Number(width int, number stackmap.Number) {
	if number.Expression == "" {
		w.Int(width, int64(number.Value))
		return
	}
	w.directive(w.spelling.directives[width], number.Expression)
}

func (w *fieldWriter) Align() { w.directive(".p2align", w.spelling.alignment) }

func (w *fieldWriter) label(name string) { fmt.Fprintf(w.out, "%s:%s", name, w.spelling.ending) }

func (w *fieldWriter) Bytes(data []byte) {
	const perLine = 32
	for part := range slices.Chunk(data, perLine) {
		w.begin(".byte")
		for _, b := range part {
			w.buffer = append(strconv.AppendInt(w.buffer, int64(b), 10), ',')
		}
		w.buffer = w.buffer[:len(w.buffer)-1]
		w.finish()
	}
}
