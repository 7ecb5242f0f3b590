// Package bench compares rematerialization heuristics. It takes each file through
// the real pipeline once for each variant, so its counts are those of the code that
// would be emitted. A file counts under every variant or under none.
package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// An Experiment says what to measure.
type Experiment struct {
	// Config has what all variants share.
	Config   pipeline.Config
	Variants []Variant
	// LLC, if set, measures machine code.
	LLC *LLC
	// Progress, if set, is told of each step as it starts, perhaps by several goroutines.
	Progress func(step string)
}

// A RewriteError says that a variant could not rewrite a file.
type RewriteError struct {
	Variant Variant
	Report  *pipeline.Report
	Cause   error
}

func (e *RewriteError) Error() string { return fmt.Sprintf("with %s: %v", e.Variant, e.Cause) }

func (e *RewriteError) Unwrap() error { return e.Cause }

// Measure measures one module. The error is a *diag.Diagnostic, a *RewriteError, or from llc or ctx.
func (e *Experiment) Measure(ctx context.Context, name, text string) (*File, error) {
	file := &File{Name: name, Totals: make([]Result, len(e.Variants))}
	functions := map[string]*Function{}
	for i, variant := range e.Variants {
		e.announce(variant.String())
		if err := e.count(ctx, text, i, file, functions); err != nil {
			return nil, err
		}
		if err := e.time(ctx, text, i, file, functions); err != nil {
			return nil, err
		}
	}
	file.Functions = slices.SortedFunc(maps.Values(functions), func(a, b *Function) int { return cmp.Compare(a.pos, b.pos) })
	for _, function := range file.Functions { // in order, so that the sums round alike in every run
		for i := range function.Results {
			file.Totals[i].Stats.Add(&function.Results[i].Stats)
		}
	}
	if e.LLC != nil {
		if err := e.compile(ctx, text, file); err != nil {
			return nil, err
		}
	}
	return file, nil
}

func (e *Experiment) announce(step string) {
	if e.Progress != nil {
		e.Progress(step)
	}
}

// load reads the module afresh, since an Input serves for one run.
func (e *Experiment) load(text string, variant Variant) (input *pipeline.Input, config pipeline.Config, err error) {
	config = e.Config
	config.Reader, config.Rewrite.Prune = pipeline.NativeReader, variant.Prune
	settings := remat.DefaultSettings()
	settings.Threshold = variant.Threshold
	if variant.usesSlots() {
		config.Rewrite.Roots = rewrite.Roots(variant.Heuristic)
	} else {
		config.Rewrite.Heuristic, err = remat.ByName(variant.Heuristic, settings)
	}
	if err != nil {
		return nil, config, err
	}
	input, err = pipeline.Load(text, &config)
	return input, config, err
}

func (e *Experiment) rewrite(ctx context.Context, text string, variant Variant, out io.Writer, observe func(*ir.Global, rewrite.Stats)) error {
	input, config, err := e.load(text, variant)
	if err != nil {
		return err
	}
	config.Rewrite.Observe = observe
	if report, err := pipeline.Run(ctx, input, out, &config); err != nil {
		return &RewriteError{variant, report, err}
	}
	return nil
}

func (e *Experiment) count(ctx context.Context, text string, variant int, file *File, functions map[string]*Function) error {
	var mu sync.Mutex
	return e.rewrite(ctx, text, e.Variants[variant], nil, func(g *ir.Global, stats rewrite.Stats) {
		mu.Lock()
		defer mu.Unlock()
		function := functions[g.Ref]
		if function == nil {
			function = newFunction(file.Name, g, len(e.Variants))
			functions[function.Ref] = function
		}
		function.Results[variant].Stats = stats
	})
}

// time takes runs of its own, because counting computes block frequencies that most heuristics
// do without. One pause would swamp a short run, so those are repeated, and each function's least time counts.
func (e *Experiment) time(ctx context.Context, text string, variant int, file *File, functions map[string]*Function) error {
	const maxRuns, longEnough = 5, 100 * time.Millisecond
	least := map[string]time.Duration{}
	for run, start := 0, time.Now(); run == 0 || run < maxRuns && time.Since(start) < longEnough; run++ {
		input, config, err := e.load(text, e.Variants[variant])
		if err != nil {
			return err
		}
		config.Timed, config.SkipVerify = true, true
		config.Only = func(g *ir.Global) bool { return g.GC != "" }
		config.EachTime = func(g *ir.Global, times *pipeline.Times) {
			if spent := times.Passes[pipeline.RewriteStatepoints]; run == 0 || spent < least[g.Ref] {
				least[g.Ref] = spent
			}
		}
		if _, err := pipeline.Run(ctx, input, nil, &config); err != nil {
			return err
		}
	}
	for ref, spent := range least {
		file.Totals[variant].Time += spent
		if function := functions[ref]; function != nil {
			function.Results[variant].Time = spent
		}
	}
	return nil
}

// compile runs llc once for each distinct output. Most thresholds give the same one.
func (e *Experiment) compile(ctx context.Context, text string, file *File) error {
	var mu sync.Mutex
	compilations := map[[sha256.Size]byte]func() (*machineCode, error){}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(e.Config.Jobs, runtime.GOMAXPROCS(0)))
	for i, variant := range e.Variants {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			e.announce("llc on " + variant.String())
			module := new(bytes.Buffer)
			if err := e.rewrite(ctx, text, variant, module, nil); err != nil {
				return err
			}
			key := sha256.Sum256(module.Bytes())
			mu.Lock()
			if compilations[key] == nil {
				compilations[key] = sync.OnceValues(func() (*machineCode, error) { return e.LLC.compile(ctx, module) })
			}
			compilation := compilations[key]
			mu.Unlock()
			code, err := compilation()
			if err != nil {
				return fmt.Errorf("with %s: %w", variant, err)
			}
			file.Totals[i].Sizes = &code.total
			for _, function := range file.Functions {
				function.Results[i].Sizes = code.sizesOf(function.Name)
			}
			return nil
		})
	}
	return group.Wait()
}
