package offload

// Reading the arrays of one call off the model of memory.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The arrays, in the order in which the runtime takes them.
const (
	bases = iota
	pointers
	sizes
	mapTypes
	names
	mappers
	numArrays
)

var arrayNames = [numArrays]string{"base pointer", "pointer", "size", "map type", "name", "mapper"}

// A table is what one run found at one call. A nil term is unknown.
type table struct {
	site             *site
	ident, tripCount *term
	// rows is nil if their number is unknown.
	rows     []row
	warnings []string
}

type row struct {
	slots [numArrays]*term
	dims  [][3]*term
	// contents is the value of a scalar that is passed by its address.
	contents *term
}

func (w *row) mapType() (MapType, bool) {
	n, ok := w.slots[mapTypes].value()
	return MapType(n), ok
}

const (
	// maxRows is as many entries as a map type can name as a parent.
	maxRows = 1<<16 - 1
	maxDims = 64
	// newestKernelArguments is the last version of __tgt_kernel_arguments whose layout is known.
	newestKernelArguments = 3
)

func (t *table) warnf(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

func (r *run) pointerSize() int64 { return int64(r.module.Layout.PointerBits(0)+7) / 8 }

// slot returns what was stored at an offset from an address, or why that is unknown.
func (r *run) slot(address *term, offset, size int64) (*term, reason) {
	root, start := r.locate(r.terms.offset(address, offset))
	c, why := r.read(root, start, size)
	why = cmp.Or(why, c.gap)
	if why != "" {
		return nil, why
	}
	return c.value, ""
}

// offload records the table of a call, and then does what the call does to memory.
func (r *run) offload(fr *frame, v ir.Value, kind callKind, args []*term) {
	index, _ := slices.BinarySearchFunc(fr.sites, fr.Pos(v), func(s *site, pos diag.Pos) int { return cmp.Compare(fr.Pos(s.value), pos) })
	t := &table{site: fr.sites[index]}
	r.tables = append(r.tables, t)
	const countArg, kernelArgumentsArg = 2, 5
	var count *term
	var arrays [numArrays]*term
	switch {
	case kind == kernel && len(args) > kernelArgumentsArg:
		t.ident = args[0]
		count, arrays = r.kernelArguments(t, args[kernelArgumentsArg])
	case kind != kernel && len(args) > countArg+numArrays:
		t.ident, count, arrays = args[0], args[countArg], [numArrays]*term(args[countArg+1:])
	default:
		t.warnf("cannot recover the table: the call has too few arguments")
	}
	if count != nil {
		r.readRows(t, count, arrays)
	}
	if t.rows == nil || slices.Contains(arrays[:], nil) {
		r.escape(args...)
	}
	// The runtime keeps the addresses in the table, but not the arrays themselves.
	for _, array := range arrays[:sizes] {
		if array != nil {
			root, _ := r.locate(array)
			r.leak(root)
		}
	}
	r.clobber()
	if kind == dataBegin {
		r.returnDeviceAddresses(t, arrays[bases])
	}
}

// kernelArguments reads a __tgt_kernel_arguments: two i32, the arrays, and the trip count.
func (r *run) kernelArguments(t *table, address *term) (count *term, arrays [numArrays]*term) {
	version, why := r.slot(address, 0, 4)
	if why == "" {
		count, why = r.slot(address, 4, 4)
	}
	if why != "" {
		t.warnf("cannot recover the kernel's argument block: %s", why)
		return nil, arrays
	}
	if n, _ := version.value(); n < 1 || n > newestKernelArguments {
		t.warnf("cannot recover the table: the kernel's argument block has version %s, and only 1 to %d are known", version, newestKernelArguments)
		return nil, arrays
	}
	size := r.pointerSize()
	for i := range arrays {
		arrays[i], why = r.slot(address, 8+int64(i)*size, size)
		if why != "" {
			t.warnf("cannot recover the address of the %s array: %s", arrayNames[i], why)
		}
	}
	t.tripCount, why = r.slot(address, 8+numArrays*size, 8)
	if why != "" {
		t.warnf("cannot recover the trip count: %s", why)
	}
	return count, arrays
}

func (r *run) readRows(t *table, count *term, arrays [numArrays]*term) {
	n, ok := count.value()
	if !ok || n < 0 || n > maxRows {
		t.warnf("cannot recover the table: its number of entries is %s, not a constant from 0 to %d", count, maxRows)
		return
	}
	r.budget -= 16 * int(n)
	if r.budget <= 0 {
		return
	}
	t.rows = make([]row, n)
	for column, array := range arrays {
		if array == nil || column >= names && array.isZero() {
			continue
		}
		size := r.pointerSize()
		if column == sizes || column == mapTypes {
			size = 8
		}
		var missing []int
		var firstReason reason
		for i := range t.rows {
			value, why := r.slot(array, int64(i)*size, size)
			why = cmp.Or(r.outsideArray(array, int64(i+1)*size), why)
			if why == "" {
				why = r.unusable(column, value)
			}
			if why != "" {
				value, missing, firstReason = nil, append(missing, i), cmp.Or(firstReason, why)
			}
			t.rows[i].slots[column] = value
		}
		if len(missing) > 0 {
			t.warnf("cannot recover the %s of %s: %s", arrayNames[column], listEntries(missing), firstReason)
		}
	}
	for i := range t.rows {
		w := &t.rows[i]
		if w.slots[pointers] == nil {
			continue
		}
		if mapType, _ := w.mapType(); mapType&mapNonContig != 0 {
			r.readDims(t, i)
		} else if size, _ := w.slots[sizes].value(); mapType&mapLiteral == 0 && size > 0 && size <= 8 && w.slots[pointers].kind == object {
			w.contents, _ = r.slot(w.slots[pointers], 0, size)
		}
	}
}

// outsideArray objects if an array is null, or has fewer bytes than length.
func (r *run) outsideArray(array *term, length int64) reason {
	if array.isZero() {
		return "the array is null"
	}
	if root, offset := r.terms.split(array); root.size > 0 && (offset < 0 || offset > root.size-length) {
		return "it lies beyond the end of its array"
	}
	return ""
}

// unusable objects to a value that a column cannot show as an expression.
func (r *run) unusable(column int, value *term) reason {
	_, isConstant := value.value()
	switch {
	case column == mapTypes && !isConstant, column == mappers && !value.isZero() && value.global == nil:
		return "it is computed at run time"
	case column == names && !value.isZero():
		if _, ok := r.constants.text(value); !ok {
			return "it is not a constant string"
		}
	}
	return ""
}

func listEntries(indices []int) string {
	const most = 8
	if len(indices) == 1 {
		return "entry " + strconv.Itoa(indices[0])
	}
	var list []string
	for _, i := range indices[:min(len(indices), most)] {
		list = append(list, strconv.Itoa(i))
	}
	if len(indices) > most {
		list = append(list, "...")
	}
	return "entries " + strings.Join(list, ", ")
}

// readDims reads the descriptor of a non-contiguous entry. Its pointer slot
// has the descriptor's address, and its size slot the number of dimensions,
// except that Clang leaves a size in bytes there if a length is variable.
func (r *run) readDims(t *table, index int) {
	w := &t.rows[index]
	descriptor := w.slots[pointers]
	n, _ := w.slots[sizes].value()
	if descriptor.isDescriptor {
		n = descriptor.size / (3 * 8)
	}
	if n < 1 || n > maxDims {
		t.warnf("cannot recover the dimensions of entry %d: their number is not a constant from 1 to %d", index, maxDims)
		return
	}
	w.dims = make([][3]*term, n)
	var firstReason reason
	for i := range w.dims {
		for j := range w.dims[i] {
			var why reason
			w.dims[i][j], why = r.slot(descriptor, int64(8*(3*i+j)), 8)
			firstReason = cmp.Or(firstReason, why)
		}
	}
	if firstReason != "" {
		t.warnf("cannot recover the descriptor of entry %d: %s", index, firstReason)
	}
}

// returnDeviceAddresses marks the slots that use_device_ptr and use_device_addr
// have the runtime overwrite. A load from one is unknown; the call that ends
// the region shows it as the host filled it.
func (r *run) returnDeviceAddresses(t *table, array *term) {
	size := r.pointerSize()
	for i := range t.rows {
		if mapType, known := t.rows[i].mapType(); known && mapType&mapReturnParam == 0 {
			continue
		}
		root, start := r.locate(r.terms.offset(array, int64(i)*size))
		if base := t.rows[i].slots[bases]; base != nil {
			r.write(root, start, start+size, "", cell{start: start, end: start + size, value: base, replaced: true})
		} else {
			r.write(root, start, start+size, "")
		}
	}
}
