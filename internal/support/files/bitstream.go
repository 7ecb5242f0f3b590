package files

// As much of the bitcode format as it takes to count a file's modules and to learn what wrote it.

import "strings"

// The ids of blocks, and of the entries in a block.
const (
	moduleBlock         = 8
	identificationBlock = 13

	enterBlock         = 1
	defineAbbreviation = 2
	plainRecord        = 3
)

// A bitReader gives zeros past the end.
type bitReader struct {
	data string
	at   uint64
}

func (r *bitReader) fixed(width uint64) (n uint64) {
	for i := range min(width, 64) {
		if r.at/8 < uint64(len(r.data)) {
			n |= uint64(r.data[r.at/8]>>(r.at%8)&1) << i
		}
		r.at++
	}
	return n
}

// variable reads chunks whose top bit says that another follows.
func (r *bitReader) variable(width uint64) (n uint64) {
	for shift := uint64(0); shift < 64; shift += width - 1 {
		n |= r.fixed(width-1) << shift
		if r.fixed(1) == 0 {
			break
		}
	}
	return n
}

// surveyBitcode returns 0 for a version that it cannot tell. It leaves damage for LLVM to find.
func surveyBitcode(bitcode string) (modules, version int) {
	r := &bitReader{data: bitcode}
	if !strings.HasPrefix(bitcode, "BC") { // the third word of the wrapper says where the bitcode starts
		r.at = 64
		r.at = 8 * r.fixed(32)
	}
	r.at += 32
	for r.fixed(2) == enterBlock {
		id, entryWidth := r.variable(8), r.variable(4)
		r.at = (r.at + 31) &^ 31
		words := r.fixed(32)
		end := r.at + 32*words
		switch id {
		case moduleBlock:
			modules++
		case identificationBlock:
			version = leadingNumber(strings.TrimPrefix(r.producer(entryWidth), "LLVM"))
		}
		r.at = end
	}
	return modules, version
}

// producer reads the start of the string that opens an identification block, such as "LLVM16.0.6".
func (r *bitReader) producer(entryWidth uint64) string {
	const (
		alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
		// The definition has three operands: the literal 1, an array, and characters of 6 bits.
		definitionBits = 5 + 9 + 4 + 4
		enough         = 16
	)
	entry := r.fixed(entryWidth)
	if entry == defineAbbreviation {
		r.at += definitionBits
		entry = r.fixed(entryWidth)
	}
	next := func() byte { return alphabet[r.fixed(6)] }
	if entry == plainRecord { // as for a vendor's version, which has other characters
		r.variable(6)
		next = func() byte { return byte(r.variable(6)) }
	}
	text := make([]byte, min(r.variable(6), enough))
	for i := range text {
		text[i] = next()
	}
	return string(text)
}
