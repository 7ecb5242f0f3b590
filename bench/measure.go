package main

// Whole-process measurements. Both sides read a file, verify it, rewrite it and
// write a file. They run in turn, so that a change in the machine's load falls on
// both, and each figure is the median of its runs.

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cost is what one side spends on a workload. A figure of 0 was not measured.
type cost struct {
	wall, cpu float64 // seconds
	memory    float64 // peak resident bytes
	timedOut  bool    // the figures are lower bounds
}

type measurement struct {
	name       string
	scale      float64
	inputBytes float64
	ours, opt  cost
	copyOutput float64 // seconds to copy our output: no rewriter can be faster
}

// harness runs both sides in a scratch folder.
type harness struct {
	generator
	rs4gc    string
	runs     int
	timeout  time.Duration
	noOpt    bool
	markdown bool
	scratch  string
	// buildFlags are for go build, unless rs4gc is given.
	buildFlags []string
}

func (h *harness) declareFlags(flags *flag.FlagSet) {
	h.generator.declareFlags(flags)
	flags.StringVar(&h.rs4gc, "rs4gc", "", "the rs4gc `program` to measure (default: build this checkout's)")
	flags.IntVar(&h.runs, "runs", 3, "runs of each side")
	flags.DurationVar(&h.timeout, "timeout", 2*time.Minute, "limit on one run of opt; its figures then become lower bounds")
	flags.BoolVar(&h.noOpt, "no-opt", false, "measure rs4gc alone")
	flags.BoolVar(&h.markdown, "markdown", false, "print a Markdown table")
}

// withScratch runs body with the scratch folder and rs4gc in place.
func (h *harness) withScratch(ctx context.Context, body func() error) (err error) {
	if h.runs < 1 || h.timeout <= 0 {
		return usagef("-runs and -timeout must be positive")
	}
	if _, err := exec.LookPath(h.tools.Opt); err != nil && !h.noOpt {
		return fmt.Errorf("%w: install LLVM 22, or pass -opt or -no-opt", err)
	}
	h.scratch, err = os.MkdirTemp("", "rs4gc-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(h.scratch)
	if h.rs4gc == "" {
		h.rs4gc = filepath.Join(h.scratch, "rs4gc.exe") // Windows needs the suffix; others ignore it.
		build := slices.Concat([]string{"build", "-o", h.rs4gc}, h.buildFlags, []string{"github.com/rs4gc/rs4gc/cmd/rs4gc"})
		if err := runTool(ctx, "go", build...); err != nil {
			return fmt.Errorf("building rs4gc (run from the repository, or pass -rs4gc): %w", err)
		}
	}
	return body()
}

func runTool(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// input returns the path of a workload. Another process generates it, because
// Linux counts a parent's peak memory towards that of each child that it starts.
func (h *harness) input(ctx context.Context, name string, scale float64) (string, error) {
	if isFile(name) {
		return filepath.Abs(name)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if err := runTool(ctx, self, "write", "-scale", fmt.Sprint(scale), "-seed", fmt.Sprint(h.seed),
		"-clang", h.tools.Clang, "-opt", h.tools.Opt, h.scratch, name); err != nil {
		return "", fmt.Errorf("generating %s: %w", name, err)
	}
	return filepath.Join(h.scratch, name+".ll"), nil
}

func (h *harness) measure(ctx context.Context, name string, scale float64, withOpt bool) (measurement, error) {
	m := measurement{name: strings.Replace(filepath.Base(name), ".ll", "", 1), scale: scale}
	workloadName, modeName := splitMode(name)
	mode := modes[modeName]
	withOpt = withOpt && mode.optArgs != nil
	output := filepath.Join(h.scratch, "output")
	input, err := h.input(ctx, workloadName, scale)
	switch {
	case err != nil:
	case mode.readsAssembly:
		input, err = h.assemble(ctx, input)
	case mode.usesBitcode:
		bitcode := filepath.Join(h.scratch, "input.bc")
		err = runTool(ctx, h.tools.Opt, input, "-o", bitcode)
		input, output = bitcode, output+".bc"
	}
	if err != nil {
		return m, err
	}
	info, err := os.Stat(input)
	if err != nil {
		return m, err
	}
	m.inputBytes = float64(info.Size())
	fmt.Fprintf(os.Stderr, "measuring %s (%s)\n", m.name, formatBytes(m.inputBytes))
	var ours, opt []cost
	var copies []float64
	for range h.runs {
		if withOpt {
			limited, cancel := context.WithTimeout(ctx, h.timeout)
			c, err := rewriteOnce(limited, input, output, h.tools.Opt, mode.optArgs...)
			cancel()
			switch {
			case ctx.Err() != nil:
				return m, ctx.Err()
			case err != nil: // opt crashes on some large inputs; our figures still count.
				fmt.Fprintln(os.Stderr, "bench: warning:", err)
				withOpt = false
			case c.timedOut:
				opt, withOpt = append(opt, c), false
			default:
				opt = append(opt, c)
			}
		}
		c, err := rewriteOnce(ctx, input, output, h.rs4gc, mode.args...)
		if err != nil {
			return m, err
		}
		seconds, err := timeCopy(output)
		if err != nil {
			return m, fmt.Errorf("copying the output of %s: %w", h.rs4gc, err)
		}
		ours, copies = append(ours, c), append(copies, seconds)
	}
	m.ours, m.opt, m.copyOutput = medianCost(ours), medianCost(opt), median(copies)
	return m, nil
}

func rewriteOnce(ctx context.Context, input, output, program string, args ...string) (cost, error) {
	// An earlier run's file must neither pass for this one's nor cost it time.
	if err := os.RemoveAll(output); err != nil {
		return cost{}, err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, slices.Concat(args, []string{input, "-o", output})...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	start := time.Now()
	err := cmd.Run()
	c := cost{wall: time.Since(start).Seconds(), timedOut: err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded)}
	if err != nil && !c.timedOut {
		return cost{}, fmt.Errorf("%s failed on %s: %w\n%.2000s", program, filepath.Base(input), err, stderr.String())
	}
	if state := cmd.ProcessState; state != nil {
		c.cpu, c.memory = (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)
	}
	return c, nil
}

func timeCopy(path string) (seconds float64, err error) {
	defer os.Remove(path + ".copy")
	start := time.Now()
	from, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	to, err := os.Create(path + ".copy")
	if err != nil {
		return 0, err
	}
	// The wrappers keep the kernel from sharing blocks in place of copying them.
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 256<<10))
	err = errors.Join(err, to.Close())
	return time.Since(start).Seconds(), err
}

func medianCost(runs []cost) cost {
	var wall, cpu, memory []float64
	timedOut := false
	for _, c := range runs {
		wall, cpu, memory = append(wall, c.wall), append(cpu, c.cpu), append(memory, c.memory)
		timedOut = timedOut || c.timedOut
	}
	return cost{median(wall), median(cpu), median(memory), timedOut}
}

func median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}
