package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

// profiles has the files for Go's profiler.
type profiles struct{ cpu, memory string }

func (p *profiles) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "cpuprofile", TakesFile: true, Usage: "write a CPU profile to `FILE`", Destination: &p.cpu},
		&cli.StringFlag{Name: "memprofile", TakesFile: true, Usage: "write a profile of allocations to `FILE`", Destination: &p.memory},
	}
}

// around runs work under the profilers that were asked for.
func (p *profiles) around(inputs []string, work func() error) (err error) {
	if err := cmdline.ProtectInputs(inputs, p.cpu, p.memory); err != nil {
		return err
	}
	if p.cpu != "" {
		file, createErr := os.Create(p.cpu)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if err := work(); err != nil || p.memory == "" {
		return err
	}
	file, err := os.Create(p.memory)
	if err != nil {
		return err
	}
	runtime.GC() // the profile counts only up to the last collection
	return errors.Join(pprof.Lookup("allocs").WriteTo(file, 0), file.Close())
}
