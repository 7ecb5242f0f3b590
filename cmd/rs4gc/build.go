package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/build"
	"github.com/rs4gc/rs4gc/internal/tool/llc"
)

type buildOptions struct {
	*cmdline.Opt
	compiler build.Compiler
	// compiling is held while llc may be running.
	compiling sync.Mutex
}

func buildCommand(responseFiles cmdline.ResponseFiles) *cli.Command {
	o := &buildOptions{Opt: cmdline.NewOpt(os.Stderr, responseFiles), compiler: build.Compiler{Level: 2}}
	return cmdline.WithGroupedHelp(&cli.Command{
		Name:      "build",
		Usage:     "rewrite a module and compile it to an object for the runtime library",
		ArgsUsage: "[@FLAGS] FILE|-",
		Description: `The object lists its globals, and has a packed stack map or linked frames. Examples:
   rs4gc build in.ll -o out.o
   rs4gc build -O3 --llc=llc-19 --llc-arg=-function-sections in.ll`,
		Flags:  slices.Concat(o.ownFlags(), o.rewriteFlags()),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.Reporter.Reported(o.run(ctx, cmd)) },
	})
}

func (o *buildOptions) ownFlags() []cli.Flag {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "o", TakesFile: true, Usage: "write to `FILE`", DefaultText: "NAME.o for NAME.ll", Destination: &o.Output},
		&cli.StringFlag{
			Name: "llc", TakesFile: true, Usage: "compile with `PROGRAM`", Destination: &o.compiler.Path,
			DefaultText: fmt.Sprintf("the newest llc from %d to %d on PATH", llc.OldestVersion, llc.NewestVersion),
		},
		&cli.StringSliceFlag{Name: "llc-arg", Usage: "give `ARG` to llc; may be repeated", Destination: &o.compiler.Args},
	}
	for level, usage := range []string{"have llc optimize nothing", "have llc optimize a little", "have llc optimize as it does by default", "have llc optimize most"} {
		// Validators run in the order of the arguments, so the last level counts.
		flags = append(flags, &cli.BoolFlag{Name: fmt.Sprint("O", level), Usage: usage, Validator: func(bool) error {
			o.compiler.Level = level
			return nil
		}})
	}
	return flags
}

// rewriteFlags returns the flags of opt with the runtime library's defaults, less those that are about its output.
func (o *buildOptions) rewriteFlags() []cli.Flag {
	others := []string{"o", "S", "f", "disable-output", "verify-safepoint-ir", "safepoint-ir-verifier-print-only"}
	flags := slices.DeleteFunc(o.Flags(), func(flag cli.Flag) bool { return slices.Contains(others, flag.Names()[0]) })
	for _, flag := range flags {
		if roots, ok := flag.(*cli.StringFlag); ok && roots.Name == "roots" {
			roots.Value, roots.DefaultText = string(rewrite.FrameRoots), "frame on x86-64 and AArch64 Linux, and linked elsewhere"
		}
		if globals, ok := flag.(*cli.BoolFlag); ok && globals.Name == "global-roots" {
			globals.Value, globals.DefaultText = true, "true"
		}
	}
	return flags
}

func (o *buildOptions) run(ctx context.Context, cmd *cli.Command) error {
	if err := o.settle(ctx, cmd); err != nil {
		return err
	}
	start := time.Now()
	src, err := o.Reporter.ReadSource(ctx, o.Input, os.Stdin)
	if err != nil {
		return err
	}
	if err := o.chooseRoots(cmd, src); err != nil {
		return err
	}
	if o.compiler.Path == "" {
		if o.compiler.Path, err = llc.Find(ctx, src.ReadBy); err != nil {
			return err
		}
	}
	// After an interrupt, llc must not outlive us.
	ctx, stop := context.WithCancel(ctx)
	defer o.compiling.Lock()
	defer stop()
	return files.ReplaceWithText(ctx, o.Output, os.Stdout, func(out io.Writer) error {
		var module bytes.Buffer
		if err := o.Transform(ctx, src, start, func(produce func(io.Writer) error) error { return produce(&module) }); err != nil {
			return err
		}
		object, err := o.compile(ctx, src, module.Bytes())
		if err == nil {
			_, err = out.Write(object)
		}
		return err
	})
}

func (o *buildOptions) settle(ctx context.Context, cmd *cli.Command) (err error) {
	if err := o.Settle(ctx, cmd); err != nil {
		return err
	}
	switch {
	case cmd.NArg() == 0:
		return cmdline.UsageErrorf("name a module, or - for standard input, as in: rs4gc build in.ll -o out.o")
	case !slices.Contains(o.OurPasses(), pipeline.RewriteStatepoints):
		return cmdline.UsageErrorf("--passes must include %s", pipeline.RewriteStatepoints)
	case slices.ContainsFunc(o.compiler.Args, namesTarget):
		return cmdline.UsageErrorf("the rewrite depends on the target, so name it with --mtriple and not with --llc-arg")
	}
	if cmd.IsSet("llc") {
		if o.compiler.Path, err = exec.LookPath(o.compiler.Path); err != nil {
			return cmdline.UsageErrorf("--llc takes the name or path of a program, and --llc-arg its arguments: %w", err)
		}
	}
	if !cmd.IsSet("o") {
		o.Output = objectName(o.Input)
	}
	if len(o.Config.Strategies) > 0 {
		o.Config.EmitGC = cmp.Or(o.Config.EmitGC, build.Collector)
	}
	o.RunsLLC, o.compiler.Strategies = true, o.Config.Strategies
	return cmdline.ProtectInputs(slices.Concat([]string{o.Input}, cmdline.LeafLists(cmd), o.ResponseFiles.Paths), o.Output)
}

func namesTarget(llcArg string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(llcArg, "-"), "=")
	return name == "mtriple" || name == "march"
}

// objectName names the output in the working folder, as cc -c does.
func objectName(input string) string {
	if input == "-" {
		return input
	}
	return strings.TrimSuffix(filepath.Base(input), filepath.Ext(input)) + ".o"
}

// chooseRoots reads the top level of the module for its target.
func (o *buildOptions) chooseRoots(cmd *cli.Command, src *cmdline.Source) error {
	config := o.Config
	config.Reader = pipeline.NativeReader
	input, err := src.Load(&config)
	if err != nil {
		return err
	}
	if !cmd.IsSet("roots") {
		o.Config.Rewrite.Roots = build.RootsFor(input.Module.Triple)
	}
	o.compiler.Triple, o.compiler.Roots = input.Module.Triple, o.Config.Rewrite.Roots
	return build.CheckRoots(o.compiler.Roots, o.compiler.Triple)
}

// compile passes on what llc says, up to the stack dump of a crash.
func (o *buildOptions) compile(ctx context.Context, src *cmdline.Source, module []byte) ([]byte, error) {
	o.compiling.Lock()
	defer o.compiling.Unlock()
	object, messages, err := o.compiler.Compile(ctx, module)
	messages, _, _ = strings.Cut(messages, "PLEASE submit a bug report")
	for line := range strings.Lines(messages) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			src.Remark(filepath.Base(o.compiler.Path) + ": " + diag.Printable(line))
		}
	}
	return object, err
}
