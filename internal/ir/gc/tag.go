package gc

import (
	"fmt"
	"strconv"
	"strings"
)

// A PointerTag tells pointers from small integers among the words of GC pointer type:
// a word is a pointer only if word&Mask == Value. Under the zero tag every word is one.
type PointerTag struct{ Mask, Value uint64 }

// ParsePointerTag reads "MASK:VALUE", with the numbers as C or Go spell them. No text gives the zero tag.
func ParsePointerTag(text string) (PointerTag, error) {
	if text == "" {
		return PointerTag{}, nil
	}
	maskText, valueText, _ := strings.Cut(text, ":")
	mask, maskErr := strconv.ParseUint(maskText, 0, 64)
	value, valueErr := strconv.ParseUint(valueText, 0, 64)
	switch {
	case maskErr != nil || valueErr != nil:
		return PointerTag{}, fmt.Errorf("expected MASK:VALUE, such as 1:0 or 0x7:0x1, not %q", text)
	case mask == 0:
		return PointerTag{}, fmt.Errorf("the mask of %q is 0, so it tells no word from another", text)
	case value&^mask != 0:
		return PointerTag{}, fmt.Errorf("the value of %q has bits outside its mask, so no word would be a pointer", text)
	}
	return PointerTag{mask, value}, nil
}

// IsSet reports whether the collector has small integers.
func (t PointerTag) IsSet() bool { return t.Mask != 0 }

// IsInteger reports whether a word is a small integer, which the collector leaves alone.
func (t PointerTag) IsInteger(word uint64) bool { return word&t.Mask != t.Value }

// MustBeInteger reports whether every word with these bits clear and those set is a small integer.
func (t PointerTag) MustBeInteger(zeros, ones uint64) bool {
	return (zeros&t.Value|ones&^t.Value)&t.Mask != 0
}
