package ir

import (
	"strconv"
	"strings"
)

// nameBytes has a bit for each ASCII character that a name may have without quotes: [-$.0-9A-Z_a-z].
var nameBytes = [4]uint64{0x03FF6010_00000000, 0x07FFFFFE_87FFFFFE}

// isNameByte reports whether c may be part of a name without quotes.
func isNameByte(c byte) bool { return nameBytes[c>>6]>>(c&63)&1 != 0 }

func hasOnlyNameBytes(text string) bool {
	for i := range len(text) {
		if !isNameByte(text[i]) {
			return false
		}
	}
	return true
}

func needsQuotes(name string) bool { return name == "" || isDigit(name[0]) || !hasOnlyNameBytes(name) }

// Quote returns a name as it is spelled after its sigil.
func Quote(name string) string {
	if needsQuotes(name) {
		return QuoteString(name)
	}
	return name
}

// QuoteString returns text as a string literal.
func QuoteString(text string) string { return string(AppendQuoted(nil, text)) }

// AppendQuoted appends text as a string literal.
func AppendQuoted(quoted []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	quoted = append(quoted, '"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = append(quoted, '\\', hex[c>>4], hex[c&15])
		} else {
			quoted = append(quoted, c)
		}
	}
	return append(quoted, '"')
}

// Unquote returns the bytes of a string literal. Text without quotes is returned as it is.
func Unquote(spelled string) string {
	if len(spelled) < 2 || spelled[0] != '"' {
		return spelled
	}
	text := spelled[1 : len(spelled)-1]
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}
