package pipeline

import (
	"github.com/rs4gc/rs4gc/internal/reader"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// Reader picks the front end.
type Reader uint8

// The front ends.
const (
	AutoReader Reader = iota
	LlirReader
	NativeReader
)

func (r Reader) String() string { return [...]string{"auto", "llir", "native"}[r] }

// An Input is a module whose top level has been read. It serves for one Run.
type Input struct {
	Module *ssa.Module
	// Reader is the front end that read it.
	Reader Reader
	// NewBodyReader returns a reader of function bodies for one goroutine.
	NewBodyReader func() BodyReader
}

// A BodyReader reads the body of a defined function into f.
type BodyReader interface {
	Read(g *ssa.Global, f *ssa.Func) error
}

// Functions returns the defined functions in source order.
func (in *Input) Functions() []*ssa.Global {
	var functions []*ssa.Global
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
	return &Input{file.Module, NativeReader, func() BodyReader { return file.NewBodyReader() }}, nil
}
