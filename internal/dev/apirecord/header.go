package apirecord

import (
	"regexp"
	"strings"
)

var (
	// notDeclared matches comments, the preprocessor's lines, and what they guard for C++.
	notDeclared = regexp.MustCompile(`(?s)#ifdef __cplusplus.*?#endif|/\*.*?\*/|//[^\n]*|#[^\n]*`)
	// declaration matches up to a semicolon that is outside braces, which do not nest.
	declaration = regexp.MustCompile(`[^;{]*(?:\{([^}]*)\}[^;]*)?;`)
)

// Declarations returns a line for each declaration in a plain C header, and for each constant of an unnamed enum.
func Declarations(header string) (lines []string) {
	for _, match := range declaration.FindAllStringSubmatch(notDeclared.ReplaceAllString(header, ""), -1) {
		whole := strings.Join(strings.Fields(match[0]), " ")
		if !strings.HasPrefix(whole, "enum {") {
			lines = append(lines, whole)
			continue
		}
		for constant := range strings.SplitSeq(strings.TrimRight(match[1], ", \r\n"), ",") {
			lines = append(lines, "enum "+strings.TrimSpace(constant))
		}
	}
	return lines
}
