package cmdline

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// llvmOpt runs the passes that only LLVM has.
type llvmOpt struct {
	program string
	// args are those of our flags that it must be given too.
	args []string
}

// calledVariable is set for the program that we call. If that leads back to rs4gc, by a copy or a script, it ends the cycle.
const calledVariable = "RS4GC_CALLED_AS_LLVM_OPT"

// find settles the program, which is needed for a pass.
func (l *llvmOpt) find(cmd *cli.Command, pass string) error {
	const isUs = "RS4GC_OPT or --llvm-opt leads back to rs4gc; name LLVM's own opt"
	switch {
	case os.Getenv(calledVariable) != "":
		return UsageErrorf(isUs)
	case l.program == "":
		return UsageErrorf("%w. For any other, name LLVM's opt with RS4GC_OPT or --llvm-opt", pipeline.UnknownPass(pass))
	}
	path, err := exec.LookPath(l.program)
	if err != nil {
		return UsageErrorf("RS4GC_OPT or --llvm-opt must name a program: %w", err)
	}
	if self, err := os.Executable(); err == nil && isSameFile(self, path) {
		return UsageErrorf(isUs)
	}
	l.program = path
	l.args = GivenFlags(cmd, "mtriple", "data-layout", "verify-each", "disable-verify", "disable-simplify-libcalls", "disable-builtin")
	return nil
}

// run passes on whatever the program says.
func (l *llvmOpt) run(ctx context.Context, passes string, src *Source, out io.Writer) error {
	module, said, err := l.call(ctx, src.Source, passes, "-S")
	if err != nil {
		if nested := l.renest(ctx, passes); nested != passes {
			passes = nested
			module, said, err = l.call(ctx, src.Source, passes, "-S")
		}
	}
	src.reporter.relay(strings.ReplaceAll(said, "<stdin>:", src.Name+":"))
	switch {
	case err != nil:
		return fmt.Errorf("%s failed on %s with the passes %s: %w", l.program, src.Name, passes, err)
	case module == "": // which would pass for an empty module
		return fmt.Errorf("%s printed no module; RS4GC_OPT or --llvm-opt must name LLVM's opt", l.program)
	case out != nil:
		_, err = io.WriteString(out, module)
	}
	return err
}

func (l *llvmOpt) call(ctx context.Context, input, passes, mode string) (printed, said string, err error) {
	var stdout, stderr strings.Builder
	opt := exec.CommandContext(ctx, l.program, append([]string{"-passes=" + passes, mode}, l.args...)...)
	opt.Stdin, opt.Stdout, opt.Stderr = strings.NewReader(input), &stdout, &stderr
	opt.Env = append(os.Environ(), calledVariable+"=1")
	opt.WaitDelay = time.Second // a child of a wrapper script may hold the pipes open
	err = opt.Run()
	return stdout.String(), stderr.String(), err
}

// renest finds the level at which opt takes the later part of a pipeline. The whole has the level
// of its first pass, which only opt knows, so that part was taken for one of modules.
func (l *llvmOpt) renest(ctx context.Context, passes string) string {
	inner, isWrapped := strings.CutPrefix(passes, "module(")
	if !isWrapped {
		return passes
	}
	for _, level := range [...]string{"module(", "cgscc(", "function("} {
		if _, _, err := l.call(ctx, "", level+inner, "-disable-output"); err == nil {
			return level + inner
		}
	}
	return passes
}

// GivenFlags spells, as LLVM's tools take them, those of the named flags that were given.
func GivenFlags(cmd *cli.Command, names ...string) (args []string) {
	for _, name := range names {
		if !cmd.IsSet(name) {
			continue
		}
		values, isList := cmd.Value(name).([]string)
		if !isList {
			values = []string{fmt.Sprint(cmd.Value(name))}
		}
		for _, value := range values {
			args = append(args, "-"+name+"="+value)
		}
	}
	return args
}
