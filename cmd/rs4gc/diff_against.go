package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/irdiff"
)

// A fileOutcome is what came of giving one file to both rewriters.
type fileOutcome uint8

const (
	rewritesAgree fileOutcome = iota
	rewritesDiffer
	inputUnreadable
	bothFailed
	weFailed
	optFailed
	optInvalid
	numFileOutcomes
)

func (f fileOutcome) String() string {
	return [numFileOutcomes]string{
		"the same", "different", "unreadable", "rewritten by neither", "not rewritten by rs4gc", "not rewritten by opt", "invalid IR from opt",
	}[f]
}

// An optComparison is one run of diff --against.
type optComparison struct {
	*diffOptions
	config  pipeline.Config
	program string
	args    []string
	inputs  []string
	out     *bufio.Writer
	// kept has the names taken in the folder of --keep.
	kept map[string]bool
}

func (o *diffOptions) compareWithOpt(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() == 0 {
		return cmdline.UsageErrorf("name the files or folders to rewrite, as in: rs4gc diff --against opt-22 in.ll")
	}
	if o.timeout <= 0 {
		return cmdline.UsageErrorf("--timeout must be positive, such as 30s")
	}
	config, err := cmdline.Configure(ctx, cmd, &o.options)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(o.against)
	if err != nil {
		return cmdline.UsageErrorf("--against takes the name or path of a program, and --opt-arg its arguments: %w", err)
	}
	paths, err := expandInputs(cmdline.Arguments(cmd))
	if err != nil {
		return err
	}
	args := append([]string{"-passes=" + pipeline.RewriteStatepoints.String(), "-S"}, flagsSharedWithOpt(cmd)...)
	c := &optComparison{o, config, program, append(args, o.optArgs...), paths, bufio.NewWriter(os.Stdout), map[string]bool{}}
	var counts [numFileOutcomes]int
	for _, path := range paths {
		outcome, detail, err := c.compare(ctx, path)
		if err != nil {
			return err
		}
		counts[outcome]++
		fmt.Fprintln(c.out, diag.Printable(path+": "+detail))
		if err := c.out.Flush(); err != nil {
			return err
		}
	}
	fmt.Fprintf(c.out, "%d of %d %s", counts[rewritesAgree], len(paths), rewritesAgree)
	for outcome := rewritesDiffer; outcome < numFileOutcomes; outcome++ {
		if counts[outcome] > 0 {
			fmt.Fprintf(c.out, ", %d %s", counts[outcome], outcome)
		}
	}
	fmt.Fprintln(c.out)
	if err := c.out.Flush(); err != nil || counts[rewritesAgree] == len(paths) {
		return err
	}
	return cmdline.ErrReported
}

// flagsSharedWithOpt returns the flags that were given and that we spell as LLVM does.
func flagsSharedWithOpt(cmd *cli.Command) []string {
	var names []string
	for _, flag := range cmd.Flags {
		if name := flag.Names()[0]; strings.HasPrefix(name, "spp-") || strings.HasPrefix(name, "rs4gc-") {
			names = append(names, name)
		}
	}
	return cmdline.GivenFlags(cmd, names...)
}

// compare prints the differences in one file, and returns a line that sums it up.
// An error is not about the file, and ends the run.
func (c *optComparison) compare(ctx context.Context, path string) (outcome fileOutcome, detail string, err error) {
	failure := func(outcome fileOutcome, cause error) (fileOutcome, string, error) {
		return outcome, fmt.Sprintf("%s: %v", outcome, cause), ctx.Err()
	}
	module, err := files.Read(ctx, path, os.Stdin)
	if err != nil {
		return failure(inputUnreadable, err)
	}
	text := module.Text
	var theirs string
	var theirErr error
	var running sync.WaitGroup
	running.Go(func() { theirs, theirErr = c.runOpt(ctx, text) })
	var ours strings.Builder
	ourErr := runPipeline(ctx, text, &ours, c.config)
	running.Wait()
	switch {
	case ourErr != nil && theirErr != nil:
		return failure(bothFailed, fmt.Errorf("%w; opt: %w", ourErr, theirErr))
	case ourErr != nil:
		return failure(weFailed, ourErr)
	case errors.Is(theirErr, errBrokenOutput):
		return failure(optInvalid, theirErr)
	case theirErr != nil:
		return failure(optFailed, theirErr)
	}
	if err := runPipeline(ctx, theirs, nil, pipeline.Config{Passes: []pipeline.Pass{pipeline.Verify}, Jobs: c.config.Jobs, Reader: pipeline.NativeReader}); err != nil {
		return failure(optInvalid, err)
	}
	inputs := [2]irdiff.Input{{Name: "rs4gc", Text: ours.String()}, {Name: "opt", Text: theirs}}
	result, err := irdiff.Compare(inputs[0], inputs[1])
	if unreadable, ok := errors.AsType[*irdiff.ReadError](err); ok {
		return failure([...]fileOutcome{weFailed, optInvalid}[unreadable.Side], err)
	}
	if len(result.Groups) == 0 {
		return rewritesAgree, verdict(result), nil
	}
	sides, err := c.save(ctx, path, inputs)
	if err == nil {
		c.printGroups(c.out, result, sides)
	}
	return rewritesDiffer, verdict(result), err
}

// save gives both rewrites their names in reports, and writes them if --keep asks for that.
func (c *optComparison) save(ctx context.Context, path string, rewrites [2]irdiff.Input) (sides [2]*cmdline.Source, err error) {
	base := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	stem := base
	for n := 2; c.kept[strings.ToLower(stem)]; n++ {
		stem = fmt.Sprintf("%s-%d", base, n)
	}
	c.kept[strings.ToLower(stem)] = true
	for i, rewrite := range rewrites {
		sides[i] = plainReporter().Source(path+" by "+rewrite.Name, rewrite.Text)
		if c.keep == "" {
			continue
		}
		if err := os.MkdirAll(c.keep, 0o777); err != nil {
			return sides, err
		}
		sides[i].Name = filepath.Join(c.keep, stem+"."+rewrite.Name+".ll")
		if err := cmdline.ProtectInputs(c.inputs, sides[i].Name); err != nil {
			return sides, err
		}
		err := files.Replace(ctx, sides[i].Name, nil, func(out io.Writer) error {
			_, err := io.WriteString(out, rewrite.Text)
			return err
		})
		if err != nil {
			return sides, err
		}
	}
	return sides, nil
}

// runPipeline returns the first error in text, with its line.
func runPipeline(ctx context.Context, text string, out io.Writer, config pipeline.Config) error {
	input, err := pipeline.Load(text, &config)
	if err == nil {
		var report *pipeline.Report
		report, err = pipeline.Run(ctx, input, out, &config)
		for _, d := range report.Diagnostics {
			if d.Severity == diag.Error {
				err = d
				break
			}
		}
	}
	if located, ok := errors.AsType[*diag.Diagnostic](err); ok {
		locator := diag.Locator{Source: text}
		return fmt.Errorf("line %d: %w", locator.Locate(located.Pos).Line, err)
	}
	return err
}

var errBrokenOutput = errors.New("its own verifier refused its output")

func (c *optComparison) runOpt(ctx context.Context, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	output, complaints := &prefixWriter{limit: reader.MaxSourceSize + 1}, &prefixWriter{limit: 1 << 20}
	opt := exec.CommandContext(ctx, c.program, c.args...)
	opt.Stdin, opt.Stdout, opt.Stderr = strings.NewReader(text), output, complaints
	opt.WaitDelay = time.Second // a child of a wrapper script may hold the pipes open
	// Naming the frames of a crash takes LLVM longer than most rewrites.
	opt.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	err := opt.Run()
	firstLine, _, _ := strings.Cut(strings.TrimSpace(complaints.kept.String()), "\n")
	switch {
	case err == nil && output.kept.Len() == 0:
		return "", errors.New("it printed nothing")
	case err == nil:
		return output.kept.String(), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("it took longer than %s; see --timeout", c.timeout)
	case strings.Contains(complaints.kept.String(), "LLVM ERROR: Broken "):
		err = errBrokenOutput
	}
	return "", fmt.Errorf("%w: %s", err, abridged(cmp.Or(firstLine, "no message")))
}

// A prefixWriter keeps the start of what it is given.
type prefixWriter struct {
	kept  strings.Builder
	limit int
}

func (w *prefixWriter) Write(data []byte) (int, error) {
	w.kept.Write(data[:min(len(data), w.limit-w.kept.Len())])
	return len(data), nil
}
