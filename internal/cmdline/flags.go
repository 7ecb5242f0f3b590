package cmdline

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// The flags here are shared by subcommands. They fill in the options that the Go API fills in too.

// Configure completes the options from the flags of cmd, and builds them.
func Configure(ctx context.Context, cmd *cli.Command, options *pipeline.Options) (config pipeline.Config, err error) {
	options.Leaves, err = leafNames(ctx, cmd.StringSlice(leafFlag))
	if err != nil {
		return config, err
	}
	config, err = options.Build()
	if bad, isBad := errors.AsType[*pipeline.OptionError](err); isBad {
		return config, UsageErrorf("--%s: %w", bad.Flag, bad.Cause)
	}
	return config, err
}

// JobsFlag returns -j.
func JobsFlag(options *pipeline.Options) cli.Flag {
	return &cli.IntFlag{Name: "j", Aliases: []string{"jobs"}, Usage: "work on `N` functions at once", DefaultText: "all cores", Destination: &options.Jobs}
}

// NotNegative validates a flag's number.
func NotNegative(n int) error {
	if n < 0 {
		return errors.New("the number cannot be negative")
	}
	return nil
}

// GCFlag returns --gc.
func GCFlag(options *pipeline.Options) cli.Flag {
	return &cli.StringSliceFlag{
		Name: "gc", Usage: "declare a collector and the address spaces that it manages, as `NAME=1,2`",
		Action: func(_ context.Context, _ *cli.Command, declarations []string) error {
			options.Collectors = map[string][]uint32{}
			for _, declaration := range declarations {
				name, spaces, err := gc.ParseDeclaration(declaration)
				if err != nil {
					return UsageErrorf("--gc: %w", err)
				}
				options.Collectors[name] = spaces
			}
			return nil
		},
	}
}

// CollectorFlags returns the flags by which users state what a module cannot show of their collector.
func CollectorFlags(options *pipeline.Options) []cli.Flag {
	return []cli.Flag{
		GCFlag(options),
		&cli.BoolFlag{Name: "interior-pointers", Usage: "state that the collector finds an object from any pointer into it", Destination: &options.InteriorPointers},
		&cli.StringFlag{Name: "pointer-tag", Usage: "state that a GC-typed word is a small integer unless word & MASK == VALUE, as `MASK:VALUE`", Destination: &options.PointerTag},
	}
}

// ReaderFlag returns --reader.
func ReaderFlag(options *pipeline.Options) cli.Flag {
	return &cli.StringFlag{Name: "reader", Value: options.ReaderName, Usage: "read the input with `READER`: auto, llir or native", Destination: &options.ReaderName}
}

// TargetFlags returns the flags that replace the module's target.
func TargetFlags(options *pipeline.Options) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mtriple", Usage: "replace the module's target `TRIPLE`", Destination: &options.Triple},
		&cli.StringFlag{Name: "data-layout", Usage: "replace the module's data `LAYOUT`", Destination: &options.Layout},
	}
}

func statepointIDsFlag(options *pipeline.Options) cli.Flag {
	return &cli.StringFlag{
		Name: "statepoint-ids", Value: "default", Usage: "give statepoints that have no id of their own `IDS`: default (LLVM's one id for all) or unique",
		Action: func(_ context.Context, _ *cli.Command, ids string) error {
			options.UniqueIDs = ids == "unique"
			if !options.UniqueIDs && ids != "default" {
				return UsageErrorf("--statepoint-ids is default or unique, not %q", ids)
			}
			return nil
		},
	}
}

// RewriteFlags returns the flags that change what the rewrite does.
func RewriteFlags(options *pipeline.Options) []cli.Flag {
	return slices.Concat(CollectorFlags(options), []cli.Flag{
		statepointIDsFlag(options),
		&cli.BoolFlag{Name: "rs4gc-clobber-non-live", Usage: "set pointers that a statepoint does not relocate to null", Destination: &options.Rewrite.ClobberNonLive},
		&cli.BoolFlag{
			Name: "rs4gc-allow-statepoint-with-no-deopt-info", Value: true, DefaultText: "true", Usage: "rewrite calls that have no deopt bundle",
			Action: func(_ context.Context, _ *cli.Command, allow bool) error {
				options.Rewrite.RequireDeopt = !allow
				return nil
			},
		},
	}, rematFlags(options))
}
