package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/wordtypes"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the words of native memory that are a GC pointer at one time and a number at another.

// suspectUnion takes an object from which a word that may be a number goes to the collector, whatever its tag.
func (j *judge) suspectUnion(s *subject) {
	isReadAsNumber := func(a escape.Access) bool {
		return a.Has(escape.ReadsNumber) && !a.Has(escape.InCallee|escape.Indirect) && a.Link == 0 && a.At.Stride == 0 && s.hasPointerIn(a.At.Start, a.At.Start+1)
	}
	if s.Kind == escape.StackSlot && s.IsRoot && !s.strategy.Tag.IsSet() && !j.module.IsAsserted && slices.ContainsFunc(s.Accesses, isReadAsNumber) {
		j.report(diag.NoObject, s.owner, s.Pos, "a word of %s that the collector takes for a GC pointer is read as a number, as in a union; %s, or use ptrtoint if an address is meant", s.name, unionAdvice)
		return
	}
	var offsets []int64
	for _, taken := range s.Accesses {
		if !taken.Has(escape.Shown) || !taken.Has(escape.Unguarded) || taken.Has(escape.Indirect) {
			continue
		}
		for _, a := range s.Accesses {
			isNumber := a.Has(escape.WritesNumber) && !a.Has(escape.Indirect) && a.At.Stride == taken.At.Stride
			if isNumber && isPointerAt(taken.Type, a.At.Start-taken.At.Start, s.strategy, s.layout) && !slices.Contains(offsets, a.At.Start) {
				offsets = append(offsets, a.At.Start)
			}
		}
	}
	if len(offsets) == 0 {
		return
	}
	j.suspect(s.Pos, func(types *wordtypes.Types) {
		if slices.ContainsFunc(offsets, func(offset int64) bool { return types.MayBeNumber(s.Pos, offset) }) {
			j.report(diag.NoObject, s.owner, s.Pos, "a number is written to %s and taken from it as a GC pointer, as when a union is passed by value, and the collector is shown that; %s", s.name, unionAdvice)
		}
	})
}

const unionAdvice = "give each a word of its own, or state --pointer-tag if the collector can tell them apart"

// indirectPointer returns where an access that may be meant for another object moves a GC pointer.
func (s *subject) indirectPointer(a escape.Access) (start int64, isOne bool) {
	if !a.Has(escape.Indirect) || !a.Has(escape.HoldsPointer) || a.Kind > escape.Write || a.At.Start < 0 {
		return 0, false
	}
	return a.At.Start + firstPointerIn(a.Type, s.strategy, s.layout), true
}

func (j *judge) findPointerFields(all []subject) {
	j.pointerFields = map[int64]bool{}
	for i := range all {
		s := &all[i]
		for _, a := range s.Accesses {
			if start, isOne := s.indirectPointer(a); isOne && a.Kind == escape.Write && (s.Kind == escape.Allocation || s.isSettled || s.hasPointerIn(start, start+1)) {
				j.pointerFields[start] = true
			}
		}
	}
}

// hasPointerInData reports a word that a slot's owner takes for data, and that other code both writes and reads as a GC pointer.
// That code may be meant for another type, so the word must be in a union, or else be no number and be explained by no other object.
func (j *judge) hasPointerInData(s *subject) bool {
	const isWritten, isRead, isNumber = 1, 2, 4
	words := map[int64]uint8{}
	for _, a := range s.Accesses {
		if start, isOne := s.indirectPointer(a); isOne && !s.hasPointerIn(start, start+1) {
			words[start] |= [...]uint8{escape.Read: isRead, escape.Write: isWritten}[a.Kind]
		} else if a.Has(escape.WritesNumber) {
			words[a.At.Start] |= isNumber
		}
	}
	for start, uses := range words {
		isUnexplained := uses&isNumber == 0 && s.IsUnused(start) && !j.pointerFields[start]
		if uses&^isNumber == isWritten|isRead && (isUnexplained || s.IsInUnion(start, s.layout)) {
			return true
		}
	}
	return false
}
