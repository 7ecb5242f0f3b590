package pipeline

import (
	"errors"
	"fmt"
	"slices"

	llir "github.com/llir/llvm/ir"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/llirconv"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Reader picks the front end.
type Reader uint8

// The front ends. AutoReader reads text natively.
const (
	AutoReader Reader = iota
	LlirReader
	NativeReader
)

var readerNames = []string{AutoReader: "auto", LlirReader: "llir", NativeReader: "native"}

func (r Reader) String() string { return readerNames[r] }

// ParseReader returns the front end of this name.
func ParseReader(name string) (Reader, error) {
	index := slices.Index(readerNames, name)
	if index < 0 {
		return 0, fmt.Errorf("unknown reader %q; the readers are auto, llir and native", name)
	}
	return Reader(index), nil
}

// An Input is a module whose top level has been read. It serves for one Run.
type Input struct {
	Module *ir.Module
	// Reader is the front end that read it.
	Reader Reader
	// NewBodyReader returns a reader of function bodies for one goroutine.
	NewBodyReader func() BodyReader
	// Warnings are about how the text was obtained. Run reports them.
	Warnings []*diag.Diagnostic

	// file is the top level, which both front ends read alike.
	file *reader.File
}

// A BodyReader reads the body of a defined function into f.
type BodyReader interface {
	Read(g *ir.Global, f *ir.Func) error
}

// Functions returns the defined functions in source order.
func (in *Input) Functions() []*ir.Global {
	var functions []*ir.Global
	for _, item := range in.Module.Items {
		if item.Global != nil && item.Global.IsDefinedFunction() {
			functions = append(functions, item.Global)
		}
	}
	return functions
}

// Load reads the top level of a module as config requires. The error is a *diag.Diagnostic.
func Load(source string, config *Config) (*Input, error) {
	file, err := reader.Read(source, config.readerOptions())
	if err != nil {
		return nil, err
	}
	if config.Reader == LlirReader {
		const advice = "; use the auto or the native reader"
		parsed, err := llirconv.Parse(file)
		if err != nil {
			return nil, asDiagnostic(err, advice)
		}
		return llirInput(file, parsed, advice), nil
	}
	return &Input{Module: file.Module, Reader: NativeReader, file: file, NewBodyReader: func() BodyReader { return file.NewBodyReader() }}, nil
}

// LoadModule is Load for what llirconv.Copy.Print returns. It never falls back on the
// text, in which a value of another function can pass for one of this.
func LoadModule(module *llir.Module, text string, config *Config) (*Input, error) {
	const advice = "; check that each operand belongs to its function, and is one of llir's own values"
	file, err := reader.Read(text, config.readerOptions())
	if err != nil {
		return nil, err
	}
	paired, err := llirconv.Pair(file, module)
	if err != nil {
		return nil, asDiagnostic(err, advice)
	}
	return llirInput(file, paired, advice), nil
}

type readFunc func(g *ir.Global, f *ir.Func) error

func (read readFunc) Read(g *ir.Global, f *ir.Func) error { return read(g, f) }

// llirInput reports what llir would alter as an error.
func llirInput(file *reader.File, module *llirconv.Module, advice string) *Input {
	return &Input{Module: file.Module, Reader: LlirReader, file: file, NewBodyReader: func() BodyReader {
		bodies := module.NewBodyReader()
		return readFunc(func(g *ir.Global, f *ir.Func) error { return asDiagnostic(bodies.Read(g, f), advice) })
	}}
}

func asDiagnostic(err error, advice string) error {
	if refusal, ok := errors.AsType[*llirconv.Refusal](err); ok {
		return diag.Errorf(refusal.Pos, "%s%s", refusal.Reason, advice)
	}
	return err
}
