package reader

import "strings"

// No other work can start until the bodies have been passed over. The bytes that matter
// there are rare, so each kind is found by its own search, which takes many bytes at a step.
const landmarkBytes = `{}"/`

// landmarks has, for each of landmarkBytes, an offset before which it does not occur again.
type landmarks [len(landmarkBytes)]int

// next returns the offset of the first of the bytes from i on, or the end of src.
func (l *landmarks) next(src string, i int) int {
	const window = 16 << 10 // lets the searches share the processor's cache
	for ; i < len(src); i += window {
		end := min(i+window, len(src))
		first := end
		for kind := range l {
			from := max(l[kind], i)
			if from < first && src[from] != landmarkBytes[kind] {
				found := strings.IndexByte(src[from:end], landmarkBytes[kind])
				from += found
				if found < 0 {
					from = end
				}
			}
			l[kind], first = from, min(first, from)
		}
		if first < end {
			return first
		}
	}
	return len(src)
}

// endsInComment reports whether the last line of code, which has no strings, has a comment.
func endsInComment(code string) bool {
	for i := len(code) - 1; i >= 0 && code[i] != '\n' && code[i] != '\r'; i-- {
		if code[i] == ';' {
			return true
		}
	}
	return false
}

// skipBody consumes a function's body by matching its braces.
func (p *parser) skipBody() {
	if p.tok != '{' {
		p.expected("'{' and the function's body")
	}
	for done, depth := p.start, 0; ; {
		i := p.top.landmarks.next(p.src, done)
		if i == len(p.src) {
			break
		}
		if endsInComment(p.src[done:i]) {
			done = p.lineEnd(i)
			continue
		}
		done = p.pastQuoted(i)
		switch p.src[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			p.seek(done)
			return
		}
	}
	p.end = len(p.src) // a lost quote anywhere below may be the cause
	p.fail("this function's body is never closed; a '}' is missing, or the file was cut short")
}
