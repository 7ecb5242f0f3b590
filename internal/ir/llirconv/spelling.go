package llirconv

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/mewmew/float/binary16"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// sameMeaning reports whether two texts differ at most in spaces and in how they
// spell numbers, strings and names. In doubt it says no.
func sameMeaning(a, b string) bool { return a == b || slices.Equal(plainTokens(a), plainTokens(b)) }

func plainTokens(text string) (tokens []string) {
	for _, token := range reader.Tokens(text) {
		tokens = append(tokens, plainToken(token))
	}
	return tokens
}

// plainToken returns one spelling for all tokens of the same meaning.
func plainToken(token string) string {
	switch quote := strings.IndexByte(token, '"'); {
	case token == "true":
		return "1"
	case token == "false":
		return "0"
	case quote == 1 && (token[0] == '@' || token[0] == '%'):
		return token[:1] + ir.Quote(ir.Unquote(token[1:]))
	case quote >= 0 && strings.HasSuffix(token, `"`):
		return token[:quote+1] + ir.Unquote(token[quote:])
	case isNumber(token):
		return plainNumber(token)
	}
	return token
}

func isNumber(token string) bool {
	return strings.IndexByte("+-0123456789", token[0]) >= 0 || strings.HasPrefix(token, "u0x") || strings.HasPrefix(token, "s0x")
}

func plainNumber(token string) string {
	double := func(x float64) string { return fmt.Sprintf("0X%X", math.Float64bits(x)) }
	if digits, ok := strings.CutPrefix(token, "0xH"); ok {
		if bits, err := strconv.ParseUint(digits, 16, 16); err == nil {
			if x, _ := binary16.NewFromBits(uint16(bits)).Float64(); !math.IsNaN(x) {
				return double(x)
			}
		}
	}
	if digits, ok := strings.CutPrefix(token, "0x"); ok {
		if bits, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return fmt.Sprintf("0X%X", bits)
		}
		return strings.ToUpper(token)
	}
	if x, err := strconv.ParseFloat(token, 64); err == nil && strings.Contains(token, ".") {
		return double(x)
	}
	digits, base := token, 10
	if hex, ok := strings.CutPrefix(token, "u0x"); ok {
		digits, base = hex, 16
	}
	if n, ok := new(big.Int).SetString(digits, base); ok {
		return n.String()
	}
	return token
}
