package cmdline

import (
	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// PollFlags returns the flags that change where place-safepoints polls.
func PollFlags(options *pipeline.Options) []cli.Flag {
	o := &options.Polls
	return []cli.Flag{
		&cli.BoolFlag{Name: "spp-no-entry", Usage: "place no poll at function entry", Destination: &o.NoEntry},
		&cli.BoolFlag{Name: "spp-no-backedge", Usage: "place no polls in loops", Destination: &o.NoBackedge},
		&cli.BoolFlag{Name: "spp-no-call", Usage: "poll even in loops that always call", Destination: &o.NoCall},
		&cli.BoolFlag{Name: "spp-all-backedges", Usage: "poll in every loop", Destination: &o.AllBackedges},
		&cli.BoolFlag{Name: "spp-split-backedge", Usage: "poll on the back edge, not before the branch that may take it", Destination: &o.SplitBackedge},
		&cli.IntFlag{Name: "spp-counted-loop-trip-width", Usage: "place no poll in a loop that repeats fewer than 2^`BITS` times",
			Value: o.TripWidth, Destination: &o.TripWidth, Validator: NotNegative},
	}
}
