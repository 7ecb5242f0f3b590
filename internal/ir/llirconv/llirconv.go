// Package llirconv is the front end for github.com/llir/llvm. It converts the
// functions of an llir module into the graph, instruction by instruction.
//
// An llir module always comes with its text: the user's, which llir parsed, or
// what llir printed of a module built in memory. The native reader supplies the
// top level of that text. It also reads each body, as a witness: llir drops some
// of what it parses without a word, and keeps no positions or spellings. A
// converted function is accepted only if it matches its witness, from which it
// then takes both.
//
//	screen.go     text that llir must not see
//	convert.go    functions and operands; instr.go and call.go, instructions
//	witness.go    the comparison, with spelling.go; losses.go, what it is known to find
//	copy.go       a private copy of a module built in memory; retype.go, its types
package llirconv

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/llir/ll"
	"github.com/llir/llvm/asm"
	llir "github.com/llir/llvm/ir"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Refusal says that llir cannot be trusted with text that the native reader accepts.
type Refusal struct {
	Pos    diag.Pos
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(pos diag.Pos, format string, args ...any) *Refusal {
	return &Refusal{pos, fmt.Sprintf(format, args...)}
}

// refuseOnPanic turns any panic into a Refusal at *pos. Panics are how llir reports most of what it lacks.
func refuseOnPanic(err *error, pos *diag.Pos) {
	if problem := recover(); problem != nil {
		*err = refuse(*pos, "llir cannot handle this: %s", firstLine(fmt.Sprint(problem)))
	}
}

func firstLine(message string) string {
	const longest = 300
	line, _, _ := strings.Cut(message, "\n")
	return line[:min(len(line), longest)]
}

// A Module is an llir module beside its text. It is safe for concurrent use.
type Module struct {
	file      *reader.File
	functions map[*ir.Global]*llir.Func
	// witnesses has the native readings that Parse had to make before llir could see the text.
	witnesses map[*ir.Global]*ir.Func
}

// Parse has llir parse the source of file. The error is a *Refusal, or a
// *diag.Diagnostic if the source is invalid.
func Parse(file *reader.File) (*Module, error) {
	witnesses, err := screen(file)
	if err != nil {
		return nil, err
	}
	parsed, err := parse(file.Module.Source)
	if err != nil {
		return nil, err
	}
	m, err := Pair(file, parsed)
	if err != nil {
		return nil, err
	}
	m.witnesses = witnesses
	return m, nil
}

func parse(source string) (parsed *llir.Module, err error) {
	defer refuseOnPanic(&err, new(diag.Pos))
	parsed, err = asm.ParseString("", source)
	if err == nil {
		return parsed, nil
	}
	var syntax ll.SyntaxError
	if errors.As(err, &syntax) {
		word := firstLine(source[syntax.Offset:])
		if end := strings.IndexAny(word, " \t\r,()"); end > 0 {
			word = word[:end]
		}
		return nil, refuse(diag.Pos(syntax.Offset), "llir does not expect '%s' here; it reads the syntax of LLVM 14, with typed pointers", word)
	}
	// Its other errors have no position, but most quote a name.
	message := err.Error()
	quoted, _ := strconv.QuotedPrefix(message[max(strings.IndexByte(message, '"'), 0):])
	name, _ := strconv.Unquote(quoted)
	return nil, refuse(diag.Pos(max(strings.Index(source, name), 0)), "llir refuses the module: %s", firstLine(message))
}

// Pair joins an llir module, which nothing else may use from now on, to the reading of its text.
func Pair(file *reader.File, parsed *llir.Module) (*Module, error) {
	m := &Module{file: file, functions: map[*ir.Global]*llir.Func{}}
	// Both keep functions in the order of the text.
	rest := parsed.Funcs
	for _, item := range file.Module.Items {
		g := item.Global
		if g == nil || !g.IsDefinedFunction() {
			continue
		}
		for len(rest) > 0 && len(rest[0].Blocks) == 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return nil, refuse(g.Pos, "llir loses function %s", g.Ref)
		}
		m.functions[g], rest = rest[0], rest[1:]
	}
	return m, nil
}

// A BodyReader converts the functions of one Module, one at a time.
type BodyReader struct {
	module    *Module
	native    *reader.BodyReader
	scratch   ir.Func
	converter converter
	witness   witness
}

// NewBodyReader returns a reader for use by one goroutine.
func (m *Module) NewBodyReader() *BodyReader {
	return &BodyReader{module: m, native: m.file.NewBodyReader(), converter: newConverter(m.file)}
}

// Read converts the defined function g into f. Errors are as for Parse.
func (r *BodyReader) Read(g *ir.Global, f *ir.Func) error {
	native := r.module.witnesses[g]
	if native == nil {
		native = &r.scratch
		if err := r.native.Read(g, native); err != nil {
			return err
		}
	}
	if err := screenFloats(native); err != nil {
		return err
	}
	f.Reset(r.module.file.Module, g)
	if err := r.converter.function(r.module.functions[g], f, native); err != nil {
		return err
	}
	return r.witness.confirm(native, f)
}
