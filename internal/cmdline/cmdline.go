// Package cmdline is the language of the command line: its flags, messages and exit codes.
// The command, the C interface and the golden tests all read their flags here.
// It writes only to the writers that it is given, and never exits.
package cmdline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The exit codes.
const (
	exitSuccess  = 0
	exitBadInput = 1 // or a finding
	exitBadUsage = 2
)

// ErrReported makes the program exit with exitBadInput and say no more.
var ErrReported = errors.New("already reported")

// A usageError makes the program exit with exitBadUsage.
type usageError struct{ error }

// UsageErrorf returns an error in the way that a command was called.
func UsageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// cliUnknownTopic is the exit code that the library gives to help on a command that does not exist.
const cliUnknownTopic = 3

// ExitCode says what is still to be said of a command's error, and returns the code to exit with.
func ExitCode(err error, messages io.Writer) int {
	var usage usageError
	var unknownTopic cli.ExitCoder
	switch {
	case err == nil:
		return exitSuccess
	case errors.As(err, &usage), errors.As(err, &unknownTopic) && unknownTopic.ExitCode() == cliUnknownTopic:
		fmt.Fprintf(messages, "rs4gc: error: %s\nRun 'rs4gc --help' or 'rs4gc COMMAND --help' for usage.\n", diag.Printable(err.Error()))
		return exitBadUsage
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(messages, "rs4gc: error: %s\n", diag.Printable(err.Error()))
	}
	return exitBadInput
}

// Run runs root, or one of its commands, on args. The first of those is the program's name.
func Run(ctx context.Context, root *cli.Command, args []string) error {
	root.ExitErrHandler = func(context.Context, *cli.Command, error) {}
	for _, cmd := range append([]*cli.Command{root}, root.Commands...) {
		cmd.OnUsageError = func(_ context.Context, _ *cli.Command, err error, _ bool) error { return usageError{err} }
		cmd.DisableSliceFlagSeparator = true
		cmd.HideHelpCommand = cmd != root // a file may be called "help"
	}
	return root.Run(ctx, respell(args))
}

// respell turns arguments that people write into ones that the library reads rightly.
func respell(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		isValue := i > 0 && (flagName(args[i-1]) == "o" || strings.HasSuffix(flagName(args[i-1]), "-arg"))
		if strings.HasPrefix(arg, "-") && !isValue {
			args[i] = respellFlag(arg)
		}
	}
	return args
}

func respellFlag(arg string) string {
	if jobs, found := strings.CutPrefix(arg, "-j"); found && jobs != "" && strings.Trim(jobs, "0123456789") == "" {
		return "-j=" + jobs // as make takes it
	}
	return respellWarning(arg)
}

// Arguments returns the arguments of cmd that are not flags.
func Arguments(cmd *cli.Command) []string { return slices.Clone(cmd.Args().Slice()) }
