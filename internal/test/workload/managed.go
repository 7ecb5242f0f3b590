package workload

// Turns clang's IR into IR in which every data pointer is a GC pointer, line by
// line. It relies on the layout of LLVM's printer, and leaves it to opt to verify
// and renumber the result.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	identifier = `(?:"[^"]*"|[-\w.$]+)`
	leafAttr   = `"gc-leaf-function"`

	runtimeDeclarations = `declare ptr addrspace(1) @rt_alloc(i64, i64)
declare { i64, i32 } @rt_exception() "gc-leaf-function"
declare void @rt_rethrow({ i64, i32 })
`
)

type converter struct {
	functions map[string]bool
	closures  map[string]int // index into closed
	closed    []string       // the functions that are used as values

	storage, abiAttr, aggregate, globalField, pointerField, extract, insert *regexp.Regexp
	token, bodyStart, alloca, landingPad, resume, call                      *regexp.Regexp
}

func newConverter() *converter {
	re := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, "ID", identifier))
	}
	return &converter{
		functions: map[string]bool{},
		closures:  map[string]int{},

		storage:      re(` (?:global|constant) `),
		abiAttr:      re(` (?:returned([ ,)])|(?:byval|sret)\((?:"[^"]*"|[^)])*\))`),
		aggregate:    re(`\{ [^{}]* \}`),
		globalField:  re(`\bptr (@ID)`),
		pointerField: re(`([{,] )ptr\b`),
		extract:      re(`^  (\S+) = extractvalue \{ ([^{}]*) \} \S+, (\d+)`),
		insert:       re(`^(  \S+ = insertvalue .*), (ptr .*)(, \d+.*)`),
		token:        re(`personality ptr @ID|@ID\(?|[%!$]?ID:?`),
		bodyStart:    re(`(?: personality .*| !\w+ !\d.*)? \{$`),
		alloca:       re(`^  (\S+) = alloca (.*?)(?:, (i64 \S+))?, align \d+(.*)`),
		landingPad:   re(`^  (\S+) = landingpad \{ i64, i32 \}(.*)`),
		resume:       re(`^  resume (\{ i64, i32 \} [^,]+)(.*)`),
		call:         re(`^(  (\S+ = )?(?:\w+ call|call|invoke) .*? )([%@]ID)(\(.*\))(.*)`),
	}
}

func managed(ir string) string {
	c := newConverter()
	lines := logicalLines(ir)
	prototype := regexp.MustCompile(`^(?:define|declare) [^@]*(@` + identifier + `)\(`)
	for _, line := range lines {
		if m := prototype.FindStringSubmatch(line); m != nil {
			c.functions[m[1]] = true
		}
	}
	var out strings.Builder
	for n, line := range lines {
		out.WriteString(c.convert(line, id("%rt.", n)))
		out.WriteByte('\n')
	}
	for i, function := range c.closed {
		fmt.Fprintf(&out, "@closure.%d = private addrspace(1) constant ptr %s\n", i, function)
	}
	return out.String() + runtimeDeclarations
}

// logicalLines joins continued instructions, and drops lifetime markers and
// LLVM's special globals, neither of which can hold a GC pointer.
func logicalLines(ir string) []string {
	for _, clause := range []string{"to ", "catch ", "cleanup", "filter "} {
		ir = strings.ReplaceAll(ir, "\n          "+clause, " "+clause)
	}
	dropped := regexp.MustCompile(`^(?:@llvm\.|(?:declare| +(?:tail )?call) void @llvm\.lifetime\.)`)
	var lines []string
	for line := range strings.SplitSeq(ir, "\n") {
		if !dropped.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// convert rewrites one line, perhaps to two; temp is a name that is free.
func (c *converter) convert(line, temp string) string {
	definition := strings.HasPrefix(line, "define")
	if strings.HasPrefix(line, "@") {
		line = insertBefore(line, c.storage, " addrspace(1)")
	} else if definition || strings.HasPrefix(line, "declare") || strings.HasPrefix(line, "  ") {
		line = c.unbox(c.abiAttr.ReplaceAllString(line, "$1"), temp)
	}
	if strings.Contains(line, "ptr") || strings.Contains(line, "@") {
		line = c.token.ReplaceAllStringFunc(line, c.convertToken)
	}
	if definition {
		return insertBefore(line, c.bodyStart, " "+gcClause)
	}
	return c.callRuntime(line, temp)
}

func insertBefore(line string, place *regexp.Regexp, text string) string {
	if at := place.FindStringIndex(line); at != nil {
		return line[:at[0]] + text + line[at[0]:]
	}
	return line
}

// unbox makes aggregates in registers carry their pointers as i64, since a GC
// pointer inside one cannot be relocated.
func (c *converter) unbox(line, temp string) string {
	extract := c.extract.FindStringSubmatch(line)
	line = c.aggregate.ReplaceAllStringFunc(line, func(text string) string {
		text = c.globalField.ReplaceAllString(text, "i64 ptrtoint (ptr $1 to i64)")
		return c.pointerField.ReplaceAllString(strings.ReplaceAll(text, "ptr null", "i64 0"), "${1}i64")
	})
	if extract != nil {
		fields := strings.Split(extract[2], ", ")
		if i, err := strconv.Atoi(extract[3]); err == nil && i < len(fields) && fields[i] == "ptr" {
			_, instruction, _ := strings.Cut(line, " = ")
			return fmt.Sprintf("  %s = %s\n  %s = inttoptr i64 %[1]s to ptr", temp, instruction, extract[1])
		}
	}
	if m := c.insert.FindStringSubmatch(line); m != nil {
		return fmt.Sprintf("  %s = ptrtoint %s to i64\n%s, i64 %[1]s%[4]s", temp, m[2], m[1], m[3])
	}
	return line
}

// convertToken moves pointers to the heap, and turns a function that is used as
// a value into a closure object.
func (c *converter) convertToken(token string) string {
	if token == "ptr" {
		return gcPointer
	}
	if !c.functions[token] {
		return token
	}
	i, known := c.closures[token]
	if !known {
		i = len(c.closed)
		c.closures[token], c.closed = i, append(c.closed, token)
	}
	return id("@closure.", i)
}

// callRuntime replaces the instructions that a managed language leaves to its runtime.
func (c *converter) callRuntime(line, temp string) string {
	if m := c.alloca.FindStringSubmatch(line); m != nil {
		if m[3] == "" {
			m[3] = "i64 1"
		}
		return fmt.Sprintf("  %s = call %s @rt_alloc(i64 ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i64), %s)%s",
			m[1], gcPointer, m[2], m[3], m[4])
	}
	if m := c.landingPad.FindStringSubmatch(line); m != nil {
		// A relocate on an unwind edge needs a landing pad of type token.
		return fmt.Sprintf("  %s = landingpad token%s\n  %s = call { i64, i32 } @rt_exception()", temp, m[2], m[1])
	}
	if m := c.resume.FindStringSubmatch(line); m != nil {
		return fmt.Sprintf("  call void @rt_rethrow(%s)%s\n  unreachable", m[1], m[2])
	}
	m := c.call.FindStringSubmatch(line)
	if m == nil {
		return line
	}
	head, result, callee, args, tail := m[1], m[2], m[3], m[4], m[5]
	if result != "" && strings.HasSuffix(head, "...) ") {
		// A statepoint cannot wrap a variadic call that returns a value.
		args += " " + leafAttr
	}
	if callee[0] == '%' {
		// An indirect call fetches the code's address from the closure.
		head = fmt.Sprintf("  %s = load ptr, %s %s\n%s", temp, gcPointer, callee, head)
		callee = temp
	}
	return head + callee + args + tail
}
