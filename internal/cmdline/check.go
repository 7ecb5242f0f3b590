package cmdline

import (
	"context"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// Check is what the flags of "rs4gc check" say.
type Check struct {
	Reporter Reporter

	options pipeline.Options
	config  pipeline.Config
}

// NewCheck returns a run whose flags are still to be read.
func NewCheck(messages io.Writer) *Check {
	return &Check{Reporter: Reporter{Out: messages}, options: pipeline.DefaultOptions()}
}

// Flags returns the flags that fill c. Settle must follow them.
func (c *Check) Flags() []cli.Flag {
	options := &c.options
	return slices.Concat(CollectorFlags(options), []cli.Flag{LeafFlag(), JobsFlag(options), ReaderFlag(options)}, c.Reporter.Flags(options), TargetFlags(options))
}

// Settle builds the options, once cmd has read all flags.
func (c *Check) Settle(ctx context.Context, cmd *cli.Command) (err error) {
	c.config, err = Configure(ctx, cmd, &c.options)
	return err
}

// File checks the module at path, or on stdin if path is "-".
func (c *Check) File(ctx context.Context, path string, stdin io.Reader) error {
	src, err := c.Reporter.ReadSource(ctx, path, stdin)
	if err != nil {
		return err
	}
	input, err := src.Load(&c.config)
	if err != nil {
		return err
	}
	report, err := pipeline.Check(ctx, input, &c.config, check.New)
	if err == nil && report.Managed == 0 {
		src.Remark("no function uses a statepoint collector, so there was nothing to check")
	}
	return src.Conclude(report, err)
}
