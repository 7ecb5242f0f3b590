package cmdline

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Opt is what the flags of "rs4gc opt" say.
type Opt struct {
	Config   pipeline.Config
	Reporter Reporter
	// Input and Output name files, or are "-".
	Input, Output      string
	TextOnly, NoOutput bool
	ResponseFiles      ResponseFiles
	// RunsLLC says that the caller gives llc the flags that the result needs, so the user need not be told of them.
	RunsLLC bool

	options                 pipeline.Options
	given                   []string // the flags that were set
	passes                  string
	steps                   []pipeline.Step
	llvm                    llvmOpt
	verifySafepoints, stats bool
}

// NewOpt returns a run whose flags are still to be read.
func NewOpt(messages io.Writer, responseFiles ResponseFiles) *Opt {
	return &Opt{Reporter: Reporter{Out: messages}, ResponseFiles: responseFiles, options: pipeline.DefaultOptions()}
}

// WaiveErrors makes -Wno-error the default, for a command that makes no program. It goes just before Settle.
func (o *Opt) WaiveErrors() { o.options.ErrorsAreWaived = true }

// ParseOpt reads the arguments of "rs4gc opt". It is safe for concurrent use.
func ParseOpt(ctx context.Context, args []string, messages io.Writer) (*Opt, error) {
	args, responseFiles, err := ExpandResponseFiles(ctx, args)
	if err != nil {
		return nil, err
	}
	o := NewOpt(messages, responseFiles)
	cmd := &cli.Command{
		Name: "opt", Flags: o.Flags(), HideHelp: true, Writer: io.Discard, ErrWriter: io.Discard,
		Action: o.Settle,
	}
	err = Run(ctx, cmd, append([]string{cmd.Name}, args...))
	return o, o.Reporter.Reported(err)
}

// Flags returns the flags that fill o. Settle must follow them.
func (o *Opt) Flags() []cli.Flag {
	config := &o.options.Config
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`; a name that ends in .bc gets bitcode", Destination: &o.Output},
		&cli.BoolFlag{Name: "S", Usage: "write text, as is done anyway unless the output is named *.bc", Destination: &o.TextOnly},
		&cli.StringFlag{Name: "emit-gc", Usage: "rename the collectors of --gc to `NAME` in the output", Destination: &config.EmitGC},
		&cli.BoolFlag{Name: "f", Usage: "ignored"},
		&cli.BoolFlag{Name: "disable-output", Usage: "write no module", Destination: &o.NoOutput},
		&cli.BoolFlag{Name: "verify-safepoint-ir", Usage: "run verify<safepoint-ir> last; alone, run nothing else", Destination: &o.verifySafepoints},
		&cli.BoolFlag{Name: "safepoint-ir-verifier-print-only", Usage: "print stale uses and go on", Destination: &config.SafepointsPrintOnly},
		&cli.BoolFlag{Name: "stats", Usage: "print counts of what was done", Destination: &o.stats},
		&cli.BoolFlag{Name: "time-passes", Usage: "print the time spent in each phase", Destination: &config.Timed},
		&cli.BoolFlag{Name: "spp-print-liveset", Usage: "print what is live at each safepoint", Destination: &config.Print.LiveSets},
		&cli.BoolFlag{Name: "spp-print-liveset-size", Usage: "print the size of each live set", Destination: &config.Print.LiveSetSizes},
		&cli.BoolFlag{Name: "spp-print-base-pointers", Usage: "print the base of each live pointer", Destination: &config.Print.Bases},
		printAfterFlag(config),
	}, o.PipelineFlags())
}

// PipelineFlags returns those of the Flags that bear on the rewrite, which explain takes too.
func (o *Opt) PipelineFlags() []cli.Flag {
	options, config := &o.options, &o.options.Config
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Value: pipeline.RewriteStatepoints.String(), Destination: &o.passes, Usage: "run a `LIST` of " + strings.Join(pipeline.PassNames(), ", ")},
		&cli.StringFlag{Name: "llvm-opt", Sources: cli.EnvVars("RS4GC_OPT"), DefaultText: "RS4GC_OPT", TakesFile: true, Usage: "give any other pass to LLVM's opt, the program `OPT`", Destination: &o.llvm.program},
		&cli.BoolFlag{Name: "global-roots", Usage: "list the globals that hold GC pointers, for the runtime library", Destination: &config.GlobalRoots},
		&cli.BoolFlag{Name: "verify-each", Usage: "verify after every pass", Destination: &config.VerifyEach},
		&cli.BoolFlag{Name: "disable-verify", Usage: "verify only the input of managed functions", Destination: &config.SkipVerify},
		&cli.BoolFlag{Name: "upgrade", Usage: "print attributes and constants as LLVM 22 spells them", Destination: &config.Upgrade},
		JobsFlag(options), ReaderFlag(options),
	}, o.Reporter.Flags(options), TargetFlags(options), RewriteFlags(options), LeafFlags(options), PollFlags(options))
}

func printAfterFlag(config *pipeline.Config) cli.Flag {
	phases := strings.Join(rewrite.PhaseNames[:], ", ")
	return &cli.StringSliceFlag{
		Name: "print-after", Usage: "print each function after a `PHASE`: " + phases,
		Action: func(_ context.Context, _ *cli.Command, lists []string) error {
			for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
				point := slices.Index(rewrite.PhaseNames[:], name)
				if point < 0 {
					return UsageErrorf("unknown phase %q; the phases are %s", name, phases)
				}
				config.Print.After[point] = true
			}
			return nil
		},
	}
}

// Settle works out what depends on several flags, once cmd has read them all.
func (o *Opt) Settle(ctx context.Context, cmd *cli.Command) (err error) {
	paths := append(Arguments(cmd), "-")
	unexpanded := slices.IndexFunc(paths, func(path string) bool { return strings.HasPrefix(path, "@") && isMissing(path) })
	switch {
	case o.ResponseFiles.Failure != nil:
		return o.ResponseFiles.Failure
	case len(paths) > 2 && unexpanded >= 0:
		return UsageErrorf("the response file %s does not exist", diag.Printable(paths[unexpanded][1:]))
	case len(paths) > 2:
		return UsageErrorf("%s takes one input, but %d were given; name the output with -o", cmd.Name, len(paths)-1)
	}
	o.Input = paths[0]
	for _, flag := range cmd.Flags {
		if flag.IsSet() {
			o.given = append(o.given, flag.Names()[0])
		}
	}
	o.Config, err = Configure(ctx, cmd, &o.options)
	if err != nil {
		return err
	}
	o.steps, err = pipeline.ParseSteps(o.passes)
	if err != nil {
		return usageError{err}
	}
	if o.verifySafepoints && !cmd.IsSet("passes") {
		o.steps[0].Passes = nil
	}
	// What our flags ask for needs a step of ours, if only one with no pass.
	if o.verifySafepoints && o.steps[len(o.steps)-1].Foreign != "" || !slices.ContainsFunc(o.steps, isOurs) {
		o.steps = append(o.steps, pipeline.Step{})
	}
	if last := &o.steps[len(o.steps)-1]; o.verifySafepoints {
		last.Passes = append(last.Passes, pipeline.VerifySafepoints)
	}
	o.Config.Passes = o.steps[0].Passes
	for _, step := range o.steps {
		if !isOurs(step) {
			return o.llvm.find(cmd, step.FirstForeign)
		}
	}
	return nil
}

func isOurs(step pipeline.Step) bool { return step.Foreign == "" }
func rewrites(step pipeline.Step) bool {
	return slices.Contains(step.Passes, pipeline.RewriteStatepoints)
}
func placesPolls(step pipeline.Step) bool {
	return slices.Contains(step.Passes, pipeline.PlaceSafepoints)
}

// A Publisher takes the function that prints a result, and runs it.
type Publisher func(produce func(io.Writer) error) error

// Transform runs the pipeline on a module, whose reading began at start.
func (o *Opt) Transform(ctx context.Context, src *Source, start time.Time, publish Publisher) error {
	o.noteIneffectiveFlags()
	if o.NoOutput {
		publish = func(produce func(io.Writer) error) error { return produce(nil) }
	}
	last := len(o.steps) - 1
	input, err := o.runBefore(ctx, last, src)
	if err != nil {
		return err
	}
	if input != src {
		start = time.Now()
	}
	return o.runStep(ctx, last, input, start, publish)
}

// RunUpToRewrite runs the steps before the one that rewrites. It returns that step's input and configuration.
func (o *Opt) RunUpToRewrite(ctx context.Context, src *Source) (*Source, pipeline.Config, error) {
	o.noteIneffectiveFlags()
	i := max(slices.IndexFunc(o.steps, rewrites), 0)
	src, err := o.runBefore(ctx, i, src)
	return src, o.configOf(i), err
}

// OurPasses returns the passes of the pipeline, less LLVM's.
func (o *Opt) OurPasses() (passes []pipeline.Pass) {
	for _, step := range o.steps {
		passes = append(passes, step.Passes...)
	}
	return passes
}

func (o *Opt) runBefore(ctx context.Context, end int, src *Source) (*Source, error) {
	name := src.Name + " (after earlier passes)" // later messages point into a text that the user has never seen
	for i := range end {
		var text strings.Builder
		if err := o.runStep(ctx, i, src, time.Now(), func(produce func(io.Writer) error) error { return produce(&text) }); err != nil {
			return nil, err
		}
		next := o.Reporter.Source(name, text.String())
		if !isOurs(o.steps[i]) { // the first step of ours warns about versions
			next.WrittenBy, next.ReadBy = src.WrittenBy, src.ReadBy
		}
		src = next
	}
	return src, nil
}

// configOf leaves to a later step what other passes could make untrue.
func (o *Opt) configOf(i int) pipeline.Config {
	config, later := o.Config, o.steps[i+1:]
	config.Passes, config.Log = o.steps[i].Passes, relayWriter{o.Reporter}
	if slices.ContainsFunc(later, isOurs) {
		config.EmitGC, config.GlobalRoots = "", false
	}
	if slices.ContainsFunc(later, rewrites) || slices.ContainsFunc(later, placesPolls) {
		config.InferLeaves = false
	}
	return config
}

func (o *Opt) runStep(ctx context.Context, i int, src *Source, start time.Time, publish Publisher) error {
	if step := o.steps[i]; !isOurs(step) {
		return publish(func(out io.Writer) error { return o.llvm.run(ctx, step.Foreign, src, out) })
	}
	config := o.configOf(i)
	input, err := src.Load(&config)
	if err != nil {
		return err
	}
	loading := time.Since(start)
	var report *pipeline.Report
	err = publish(func(out io.Writer) (err error) {
		report, err = pipeline.Run(ctx, input, out, &config)
		return src.Conclude(report, err)
	})
	if err != nil {
		return err
	}
	if config.EmitGC != "" && !config.Strategies.FitBuiltIn() && !o.RunsLLC {
		src.Remark("LLVM's own collectors manage only address space 1, so give llc -disable-verify, and give check --gc " + config.EmitGC + "=SPACES")
	}
	var figures strings.Builder
	if o.stats {
		printStats(&figures, input.Reader, report)
	}
	if config.Timed {
		printTimes(&figures, config.Passes, &report.Times, loading, time.Since(start))
	}
	o.Reporter.relay(figures.String())
	return nil
}
