package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// profiles has the files for Go's profiler.
type profiles struct{ cpu, memory string }

func (p *profiles) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "cpuprofile", TakesFile: true, Usage: "write a CPU profile to `FILE`", Destination: &p.cpu},
		&cli.StringFlag{Name: "memprofile", TakesFile: true, Usage: "write a profile of allocations to `FILE`", Destination: &p.memory},
	}
}

// around runs work, which reads the inputs and writes the output, under the profilers that were asked for.
func (p *profiles) around(ctx context.Context, inputs []string, output string, work func() error) error {
	cpuFile, memoryFile := p.cpu, p.memory
	if err := cmp.Or(cmdline.ProtectInputs(inputs, cpuFile, memoryFile), cmdline.KeepApart(output, cpuFile, memoryFile)); err != nil {
		return err
	}
	if memoryFile != "" {
		runtime.MemProfileRate = 64 << 10
	}
	var cpu bytes.Buffer
	if cpuFile != "" {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := work()
	if cpuFile != "" {
		pprof.StopCPUProfile()
		err = cmp.Or(err, files.ReplaceWithText(ctx, cpuFile, os.Stdout, func(out io.Writer) error {
			_, err := cpu.WriteTo(out)
			return err
		}))
	}
	if err != nil || memoryFile == "" {
		return err
	}
	runtime.GC() // the profile counts only up to the last collection
	return files.ReplaceWithText(ctx, memoryFile, os.Stdout, func(out io.Writer) error { return pprof.Lookup("allocs").WriteTo(out, 0) })
}
