package pipeline

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/workload"
)

func runOn(ctx context.Context, t *testing.T, source string, out io.Writer, config Config) (*Report, error) {
	t.Helper()
	input, err := Load(source, &config)
	if err != nil {
		t.Fatal(err)
	}
	return Run(ctx, input, out, &config)
}

func rewritten(t *testing.T, source string, config Config) string {
	t.Helper()
	var out strings.Builder
	if report, err := runOn(t.Context(), t, source, &out, config); err != nil {
		t.Fatal(err, report.Diagnostics)
	}
	return out.String()
}

func synthetic(t *testing.T, name string, scale float64) string {
	t.Helper()
	source, err := workload.Synthetic(name, scale, 1)
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func generatedPrograms(t *testing.T) string {
	t.Helper()
	var all progen.Features
	if err := all.Set("all"); err != nil {
		t.Fatal(err)
	}
	return progen.Module([]uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, progen.Options{Features: all})
}

func TestOutputDoesNotDependOnJobs(t *testing.T) {
	for _, source := range []string{generatedPrograms(t), synthetic(t, "functions", 0.05)} {
		config := DefaultConfig()
		config.Jobs, config.Upgrade, config.CheckGraph = 1, true, true
		want := rewritten(t, source, config)
		for _, config.Jobs = range []int{2, 16} {
			if rewritten(t, source, config) != want {
				t.Errorf("%d jobs give other bytes than one", config.Jobs)
			}
		}
	}
}

func TestRewritingTwiceChangesNothing(t *testing.T) {
	once := rewritten(t, generatedPrograms(t), DefaultConfig())
	if !strings.Contains(once, "gc.relocate") || rewritten(t, once, DefaultConfig()) != once {
		t.Error("the second run changed the module, or the first did not")
	}
}

const unmanagedThenManaged = `declare void @poll()
define void @native(ptr noalias %p) {
  ret void
}
define void @quiet() gc "statepoint-example" {
  ret void
}
define ptr addrspace(1) @last(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @poll()
  ret ptr addrspace(1) %p
}
`

func TestStrippingWaitsToSeeIfAnyFunctionChanges(t *testing.T) {
	if out := rewritten(t, unmanagedThenManaged, DefaultConfig()); strings.Contains(out, "noalias") {
		t.Errorf("a function above the rewritten one kept noalias:\n%s", out)
	}
	nothingToDo := strings.Replace(unmanagedThenManaged, "  call void @poll()\n", "", 1)
	if out := rewritten(t, nothingToDo, DefaultConfig()); !strings.Contains(out, "noalias") {
		t.Errorf("noalias went though no function changed:\n%s", out)
	}
}

func TestOurOwnFaultsAreInternalErrors(t *testing.T) {
	for name, fault := range map[string]func(*rewrite.Analysis){
		"panic": func(*rewrite.Analysis) { panic("planted") },
		"invalid output": func(a *rewrite.Analysis) {
			a.Func.SetArg(a.Func.Last(a.Func.Entry()), 0, a.Func.Int(ir.I8, 1))
		},
	} {
		config := DefaultConfig()
		config.Rewrite.Trace = func(point rewrite.TracePoint, a *rewrite.Analysis) {
			if point == rewrite.LiveSetsFound {
				fault(a)
			}
		}
		report, err := runOn(t.Context(), t, unmanagedThenManaged, io.Discard, config)
		if !errors.Is(err, ErrFailed) || len(report.Diagnostics) != 1 || !strings.HasPrefix(report.Diagnostics[0].Message, "internal error in function @last") {
			t.Errorf("%s: got %v and %v", name, err, report.Diagnostics)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestRunStopsOnWriteErrorOrCancellation(t *testing.T) {
	source := synthetic(t, "functions", 0.2)
	if report, err := runOn(t.Context(), t, source, fullDisk{}, DefaultConfig()); !errors.Is(err, errFull) || report.Functions > 1000 {
		t.Errorf("got %v after %d functions", err, report.Functions)
	}
	ctx, cancel := context.WithCancel(t.Context())
	config := DefaultConfig()
	config.Rewrite.Trace = func(rewrite.TracePoint, *rewrite.Analysis) { cancel() }
	if report, err := runOn(ctx, t, source, io.Discard, config); !errors.Is(err, context.Canceled) || report.Functions > 1000 {
		t.Errorf("got %v after %d functions", err, report.Functions)
	}
}

type countingWriter struct{ bytes int }

func (w *countingWriter) Write(text []byte) (int, error) {
	w.bytes += len(text)
	return len(text), nil
}

// cost returns the bytes that a rewrite allocates and the bytes that it writes.
func cost(t *testing.T, source string) (allocated, written float64) {
	t.Helper()
	config := DefaultConfig()
	config.Jobs = 1
	var before, after runtime.MemStats
	var out countingWriter
	config.Diagnostics.TreatAll(diag.Ignored) // some workloads let slots escape
	runtime.ReadMemStats(&before)
	if report, err := runOn(t.Context(), t, source, &out, config); err != nil {
		t.Fatal(err, report.Diagnostics)
	}
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), float64(out.bytes)
}

func TestMemoryAndOutputGrowLinearly(t *testing.T) {
	// Slices double, so a linear cost can be off by a factor of two. A quadratic one would be 64 times.
	const growth, allowed = 8, 16
	for _, name := range workload.SyntheticNames() {
		scale := 0.125
		if name == "dense" {
			scale = 0.005
		}
		smallMemory, smallOutput := cost(t, synthetic(t, name, scale))
		largeMemory, largeOutput := cost(t, synthetic(t, name, growth*scale))
		if ratios := []float64{largeMemory / smallMemory, largeOutput / smallOutput}; slices.Max(ratios) > allowed {
			t.Errorf("%s: %d times the input takes %.1f times the memory and gives %.1f times the output", name, growth, ratios[0], ratios[1])
		}
	}
}

func TestManyFunctionsAreStreamed(t *testing.T) {
	source := synthetic(t, "functions", 1)
	// Only a summary of each function is kept, which is smaller than its text.
	if allocated, written := cost(t, source); allocated > written+float64(len(source)) {
		t.Errorf("allocated %.0f bytes to read %d and write %.0f", allocated, len(source), written)
	}
}
