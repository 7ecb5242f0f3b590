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
)

// Opt is what the flags of "rs4gc opt" say.
type Opt struct {
	Config   pipeline.Config
	Reporter Reporter
	// Input and Output name files, or are "-".
	Input, Output      string
	TextOnly, NoOutput bool

	passes                  string
	verifySafepoints, stats bool
}

// ParseOpt reads the arguments of "rs4gc opt". It is safe for concurrent use.
func ParseOpt(ctx context.Context, args []string) (*Opt, error) {
	o := &Opt{Config: pipeline.DefaultConfig()}
	cmd := &cli.Command{
		Name: "opt", Flags: o.Flags(), HideHelp: true, Writer: io.Discard, ErrWriter: io.Discard,
		Action: func(_ context.Context, cmd *cli.Command) error { return o.Settle(cmd) },
	}
	return o, Run(ctx, cmd, append([]string{cmd.Name}, args...))
}

// Flags returns the flags that fill o. Settle must follow them.
func (o *Opt) Flags() []cli.Flag {
	config := &o.Config
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`; a name that ends in .bc gets bitcode", Destination: &o.Output},
		&cli.BoolFlag{Name: "S", Usage: "write text, as is done anyway unless the output is named *.bc", Destination: &o.TextOnly},
		&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Value: pipeline.RewriteStatepoints.String(), Destination: &o.passes,
			Usage: "run a `LIST` of " + strings.Join(pipeline.PassNames(), ", ")},
		&cli.BoolFlag{Name: "disable-output", Usage: "write no module", Destination: &o.NoOutput},
		&cli.BoolFlag{Name: "disable-verify", Usage: "verify only the input of managed functions", Destination: &config.SkipVerify},
		&cli.BoolFlag{Name: "verify-safepoint-ir", Usage: "run verify<safepoint-ir> last; alone, run nothing else", Destination: &o.verifySafepoints},
		&cli.BoolFlag{Name: "safepoint-ir-verifier-print-only", Usage: "print stale uses and go on", Destination: &config.SafepointsPrintOnly},
		&cli.BoolFlag{Name: "upgrade", Usage: "print attributes and constants as LLVM 22 spells them", Destination: &config.Upgrade},
		&cli.BoolFlag{Name: "global-roots", Usage: "list the globals that hold GC pointers, for the runtime library", Destination: &config.GlobalRoots},
		&cli.BoolFlag{Name: "stats", Usage: "print counts of what was done", Destination: &o.stats},
		&cli.BoolFlag{Name: "time-passes", Usage: "print the time spent in each phase", Destination: &config.Timed},
		&cli.BoolFlag{Name: "spp-print-liveset", Usage: "print what is live at each safepoint", Destination: &config.Print.LiveSets},
		&cli.BoolFlag{Name: "spp-print-liveset-size", Usage: "print the size of each live set", Destination: &config.Print.LiveSetSizes},
		&cli.BoolFlag{Name: "spp-print-base-pointers", Usage: "print the base of each live pointer", Destination: &config.Print.Bases},
		printAfterFlag(config), JobsFlag(config), ReaderFlag(config),
	}, o.Reporter.Flags(&config.Diagnostics), RewriteFlags(config), PollFlags(config))
}

func printAfterFlag(config *pipeline.Config) cli.Flag {
	phases := strings.Join(rewrite.PhaseNames[:], ", ")
	return &cli.StringSliceFlag{
		Name: "print-after", Usage: "print each function after a `PHASE`: " + phases,
		Action: func(_ context.Context, _ *cli.Command, lists []string) error {
			for name := range strings.SplitSeq(strings.Join(lists, ","), ",") {
				point := slices.Index(rewrite.PhaseNames[:], name)
				if point < 0 {
					return UsageErrorf("unknown phase %q; the phases are %s", RestoreDash(name), phases)
				}
				config.Print.After[point] = true
			}
			return nil
		},
	}
}

// Settle works out what depends on several flags, once cmd has read them all.
func (o *Opt) Settle(cmd *cli.Command) (err error) {
	paths := append(Arguments(cmd), "-")
	if len(paths) > 2 {
		return UsageErrorf("opt takes one input, but %d were given; name the output with -o", len(paths)-1)
	}
	o.Input, o.Output = paths[0], RestoreDash(o.Output)
	if o.Config.Passes, err = pipeline.ParsePasses(o.passes); err != nil {
		return usageError{err}
	}
	if o.verifySafepoints {
		if !cmd.IsSet("passes") {
			o.Config.Passes = nil
		}
		o.Config.Passes = append(o.Config.Passes, pipeline.VerifySafepoints)
	}
	return nil
}

// Transform runs the passes on the module that read returns. It hands publish the
// function that prints the result, which it runs by itself if no output is wanted.
func (o *Opt) Transform(ctx context.Context, read func() (*Source, error), publish func(produce func(io.Writer) error) error) error {
	start := time.Now()
	src, err := read()
	if err != nil {
		return err
	}
	input, err := src.Load(&o.Config)
	if err != nil {
		return err
	}
	loading := time.Since(start)

	o.Config.Log = o.Reporter.Out
	var report *pipeline.Report
	produce := func(out io.Writer) (err error) {
		report, err = pipeline.Run(ctx, input, out, &o.Config)
		return src.Conclude(report, err)
	}
	if o.NoOutput {
		err = produce(nil)
	} else {
		err = publish(produce)
	}
	if err != nil {
		return err
	}
	if o.stats {
		printStats(o.Reporter.Out, input.Reader, report)
	}
	if o.Config.Timed {
		printTimes(o.Reporter.Out, o.Config.Passes, &report.Times, loading, time.Since(start))
	}
	return nil
}
