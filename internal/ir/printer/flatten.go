package printer

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// Flatten makes the writer print some address spaces as 0. It must come before the first body.
// Much of a module is kept only as text, so the finished text is edited.
func (w *Writer) Flatten(spaces []uint32) {
	w.flattener = &flattener{out: w.out, spaces: spaces}
	w.out = bufio.NewWriter(&w.flattener.text)
}

type flattener struct {
	out    *bufio.Writer
	spaces []uint32
	text   strings.Builder
	cuts   []cut
}

// A cut is a piece of the text to leave out, and what to put there.
type cut struct {
	start, end int
	with       string
}

// An openCast is an addrspacecast whose second type is still to be read.
type openCast struct {
	cut
	// depth is that of brackets at its "to".
	depth int
	// types counts the pointer types that have been read, and isWanted says that the next one counts.
	types    int
	isWanted bool
	// isFlat says that all of those are in space 0 now.
	isFlat bool
}

func (fl *flattener) finish() error {
	text := fl.text.String()
	fl.scan(text)
	slices.SortFunc(fl.cuts, func(a, b cut) int { return a.start - b.start })
	done := 0
	for _, c := range fl.cuts {
		_, _ = fl.out.WriteString(text[done:c.start]) // Flush returns the first error
		_, _ = fl.out.WriteString(c.with)
		done = c.end
	}
	_, _ = fl.out.WriteString(text[done:])
	return fl.out.Flush()
}

// scan cuts out each "addrspace(N)". A cast within space 0 must be a bitcast.
func (fl *flattener) scan(text string) {
	var casts []openCast
	var recent [4]string // the last tokens, the newest first
	var space cut
	depth, lastEnd, isInType := 0, 0, false
	for pos, token := range reader.Tokens(text) {
		start, end := int(pos), int(pos)+len(token)
		copy(recent[1:], recent[:])
		recent[0] = token
		isOfSpace := slices.Contains(recent[:], "addrspace")
		if isInType && !isOfSpace {
			casts, isInType = fl.endType(casts), false
		}
		cast := &openCast{}
		if len(casts) > 0 {
			cast = &casts[len(casts)-1]
		}
		switch token {
		case "addrspacecast":
			casts = append(casts, openCast{cut: cut{start, end, "bitcast"}, depth: depth, isWanted: true, isFlat: true})
		case "addrspace":
			space.start = lastEnd
		case "ptr":
			isInType, cast.isWanted = cast.isWanted, false
		case "to":
			cast.isWanted = depth == cast.depth
		case "(":
			if depth++; recent[1] == "addrspacecast" {
				cast.depth = depth
			}
		case ")":
			if depth--; recent[3] != "addrspace" {
				break
			}
			number, err := strconv.ParseUint(recent[1], 10, 32)
			if err == nil && slices.Contains(fl.spaces, uint32(number)) {
				fl.cuts = append(fl.cuts, cut{start: space.start, end: end})
			} else if isInType && recent[1] != "0" {
				cast.isFlat = false
			}
			recent = [4]string{}
		}
		lastEnd = end
	}
	if isInType {
		fl.endType(casts)
	}
}

func (fl *flattener) endType(casts []openCast) []openCast {
	cast := &casts[len(casts)-1]
	if cast.types++; cast.types < 2 {
		return casts
	}
	if cast.isFlat {
		fl.cuts = append(fl.cuts, cast.cut)
	}
	return casts[:len(casts)-1]
}
