// Command bench measures rs4gc beside LLVM's opt. Run it from the repository:
//
//	go run ./bench [compare] [flags] [WORKLOAD|FILE.ll]...
//	go run ./bench scale [flags] [WORKLOAD]...
//	go run ./bench truth [flags] [PROGRAM.ll]...
//	go run ./bench profile [flags] [WORKLOAD|FILE.ll]...
//	go run ./bench write [flags] FOLDER [WORKLOAD]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

type command struct {
	name, operands, summary string
	// setUp declares the command's flags, and returns what to run once they are parsed.
	setUp func(*flag.FlagSet) action
}

type action func(ctx context.Context, operands []string) error

// The first command is the default.
var commands = []command{
	{"compare", "[WORKLOAD|FILE.ll]...", "time and memory of rs4gc and opt", compareCommand},
	{"scale", "[WORKLOAD]...", "how both grow with the input, as a table and a chart", scaleCommand},
	{"truth", "[PROGRAM.ll]...", "instructions, code and map of running programs, for each way to rewrite", truthCommand},
	{"profile", "[WORKLOAD|FILE.ll]...", "renew the profile that guides the build of rs4gc", profileCommand},
	{"write", "FOLDER [WORKLOAD]...", "only write the workloads", writeCommand},
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "bench: error:", err)
	if errors.As(err, new(usageError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

func dispatch(ctx context.Context, args []string) error {
	chosen := commands[0]
	for _, c := range commands {
		if len(args) > 0 && args[0] == c.name {
			chosen, args = c, args[1:]
			break
		}
	}
	flags := flag.NewFlagSet(chosen.name, flag.ExitOnError)
	flags.Usage = func() {
		for _, c := range commands {
			fmt.Fprintf(flags.Output(), "go run ./bench %s [flags] %s\n    \t%s\n", c.name, c.operands, c.summary)
		}
		fmt.Fprintf(flags.Output(), "\nWorkloads: %s\nModes to measure, as in blocks:frame: %s\n\nFlags of %s:\n", knownWorkloads(), knownModes(), chosen.name)
		flags.PrintDefaults()
	}
	run := chosen.setUp(flags)
	var operands []string
	for { // Flags may follow operands.
		if err := flags.Parse(args); err != nil {
			return usageError{err}
		}
		if flags.NArg() == 0 {
			return run(ctx, operands)
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}
