// Package rs4gc rewrites LLVM IR for a moving garbage collector, as LLVM's pass
// rewrite-statepoints-for-gc does: each call that may collect becomes a statepoint,
// and each pointer that lives across it is relocated.
//
// [Rewrite] takes text, and [RewriteModule] a module built with github.com/llir/llvm.
// Both return text with opaque pointers, for LLVM 15 and later. [Check] finds faults in
// rewritten text, and [ConvertStackMaps] packs the maps of the object that LLVM makes of it.
// All are safe for concurrent use, change none of their arguments, and never print, panic or exit.
package rs4gc

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/llir/llvm/ir"

	"github.com/rs4gc/rs4gc/internal/ir/llirconv"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// A Result is a rewritten module.
type Result struct {
	// Text is LLVM IR. It does not depend on Options.Jobs or Options.Reader.
	Text []byte
	// Warnings has the first warnings, up to Options.MaxDiagnostics, in function order.
	Warnings []Diagnostic
}

// Rewrite rewrites the text of a module, which is in UTF-8 or, with a byte-order mark, UTF-16.
//
// On failure the result is nil. The error is an [*Error] if the module is at fault,
// that of ctx if it ended first, and some other error if the options are invalid.
func Rewrite(ctx context.Context, source []byte, options Options) (result *Result, err error) {
	defer diag.Catch(&err)
	return runOnText(ctx, source, &options, pipeline.Run)
}

func runOnText(ctx context.Context, source []byte, options *Options, drive driver) (*Result, error) {
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	text, err := files.Decode(string(source))
	return (&job{options.Filename, config, drive}).run(ctx, func() loaded {
		if err != nil {
			return loaded{err: err}
		}
		input, err := pipeline.Load(text, config)
		return loaded{input, text, err}
	})
}

// RewriteModule rewrites a module built in memory, and fails as [Rewrite] does.
//
// It only reads module, so several calls may share one. Nothing else may write to it
// meanwhile, and llir's own String and Type methods do write. Diagnostics point into
// the module as llir prints it.
//
// A global, function or alloca is in the address space that its field AddrSpace
// gives, and so is all that is derived from it, whatever type llir has cached.
// Types that the caller states, such as those of loads and aggregates, stand as given.
func RewriteModule(ctx context.Context, module *ir.Module, options Options) (result *Result, err error) {
	defer diag.Catch(&err)
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	private, err := llirconv.NewCopy(ctx, module)
	return (&job{options.Filename, config, pipeline.Run}).run(ctx, func() loaded {
		if err != nil {
			return loaded{err: err}
		}
		module, text, err := private.Print()
		if err != nil {
			return loaded{err: err}
		}
		input, err := pipeline.LoadModule(module, text, config)
		return loaded{input, text, err}
	})
}

// A job is one call of the API.
type job struct {
	filename string
	config   *pipeline.Config
	drive    driver
}

// A driver is pipeline.Run, or something that stands in for it.
type driver func(context.Context, *pipeline.Input, io.Writer, *pipeline.Config) (*pipeline.Report, error)

// loaded is a module whose top level has been read from text, or the reason why not.
type loaded struct {
	input *pipeline.Input
	text  string
	err   error
}

// run takes a load that touches nothing of the caller's. llir cannot be interrupted,
// so when ctx ends first, load is left to finish on its own.
func (j *job) run(ctx context.Context, load func() loaded) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	done := make(chan loaded, 1)
	go func() {
		var module loaded
		defer func() { done <- module }()
		defer diag.Catch(&module.err)
		module = load()
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case module := <-done:
		return j.transform(ctx, module)
	}
}

func (j *job) transform(ctx context.Context, module loaded) (*Result, error) {
	if located, ok := errors.AsType[*diag.Diagnostic](module.err); ok {
		return nil, &Error{locate(j.filename, module.text, located)}
	}
	if module.err != nil {
		return nil, &Error{[]Diagnostic{{File: j.filename, Message: module.err.Error()}}}
	}
	var out bytes.Buffer
	report, err := j.drive(ctx, module.input, &out, j.config)
	diagnostics := locate(j.filename, module.text, report.Diagnostics...)
	switch {
	case errors.Is(err, pipeline.ErrFailed):
		return nil, &Error{diagnostics}
	case err != nil:
		return nil, err
	}
	return &Result{out.Bytes(), diagnostics}, nil
}
